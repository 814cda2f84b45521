import { count } from '../../text/words.ts';
import type { Property } from '../property.ts';
import { Faults } from '../shared/faults.ts';
import { Ledger } from '../shared/ledger.ts';
import { addShare, type Shares } from '../shared/shares.ts';
import { etcdName, span } from '../shared/wording.ts';

const SITUATIONS = ['etcd is under added load'] as const;

const CAUSES = {
  'slow-wal': 'its WAL syncs waited for a busy disk',
  starved: 'it was starved of CPU',
  'lost-packets': 'its heartbeats were lost',
  'out-of-memory': 'the ranges in flight took more memory than it has',
  'leader-stopped': 'it had stopped',
};

export const etcdLeaderStable: Property = {
  name: 'etcd-leader-stable',
  severity: 'must',
  statement: 'Load alone causes no election.',
  needs: ['election', 'fault'],
  situations: SITUATIONS,
  monitor(budgets) {
    const ledger = new Ledger<(typeof SITUATIONS)[number]>();
    const faults = new Faults(budgets);
    const elections: Shares = new Map();
    return {
      on: {
        fault(seen) {
          faults.on.fault(seen);
          if (seen.load !== null) ledger.reach(SITUATIONS[0]);
        },
        election(election) {
          if (faults.causes(election)) return;
          const { at, store, reason, silence, electionTimeout } = election;
          const measured = addShare(elections, store, 1);
          const offender = etcdName(store);
          ledger.report(
            { at, offender, measured, budget: 0, unit: 'elections' },
            () =>
              `${offender} held an election at ${span(at)}: the leader was silent for ${span(silence)} because ` +
              `${CAUSES[reason]}, and the election timeout is ${span(electionTimeout)}; load caused ` +
              `${count(measured, 'election')}, and may cause none`,
          );
        },
      },
      finish: () => ledger.finding(),
    };
  },
};
