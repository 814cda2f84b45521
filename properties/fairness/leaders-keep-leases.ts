import type { Micros } from '../../model/kernel/units.ts';
import { isWrite, NONE, succeeded, type Caller } from '../../model/protocol.ts';
import type { Property } from '../property.ts';
import { Dense } from '../shared/dense.ts';
import { Faults } from '../shared/faults.ts';
import { Ledger } from '../shared/ledger.ts';
import { addShare, type Shares } from '../shared/shares.ts';
import { replicaOf, span } from '../shared/wording.ts';

const SITUATIONS = ["an outage fails a renewal of the lease of one of the user's own leaders"] as const;

/** Their deadlines are Kubernetes' own, so what becomes of them is only told. */
const STOCK_LEADERS = ['system:kube-scheduler', 'system:kube-controller-manager'];

interface Loss {
  readonly at: Micros;
  readonly caller: Caller;
  readonly renewedAt: Micros;
}

export const leadersKeepLeases: Property = {
  name: 'leaders-keep-leases',
  severity: 'should',
  statement: "The user's own leaders ride out a short absence of the API, such as a restart.",
  needs: ['leadership', 'response', 'fault'],
  situations: SITUATIONS,
  monitor(budgets) {
    const { leaderRidesOut } = budgets;
    const ledger = new Ledger<(typeof SITUATIONS)[number]>();
    const faults = new Faults({ ...budgets, outageExcuse: 0 });
    const renewals = new Dense<Micros>();
    const met = new Dense<true>();
    /** In order. Whether the absence was short is known only when `leaderRidesOut` has passed. */
    const losses: Loss[] = [];
    const lost: Shares = new Map();

    function judge({ at, caller, renewedAt }: Loss, now: Micros): void {
      if (faults.stops(NONE, now) || faults.excuse(caller, NONE, now, 0)) return;
      const measured = addShare(lost, caller.client, 1);
      ledger.report(
        { at, offender: caller.client, measured, budget: 0, unit: 'leases lost' },
        () =>
          `${replicaOf(caller)} gave up its lease at ${span(at)}, ${span(at - renewedAt)} after its last renewal, in an ` +
          `outage that was over within ${span(leaderRidesOut)}; a longer renewDeadline would have saved it`,
      );
    }

    return {
      on: {
        ...faults.on,
        response(reply) {
          const { at, request } = reply;
          const { caller } = request;
          while (losses.length > 0 && at >= losses[0].renewedAt + leaderRidesOut)
            judge(losses.splice(0, 1)[0], at);
          if (caller.purpose !== 'leader-lease' || STOCK_LEADERS.includes(caller.user)) return;
          if (succeeded(reply) && isWrite(request.verb)) {
            renewals.set(caller.id, at);
            met.delete(caller.id);
          } else if (isWrite(request.verb) && faults.explains(reply)) {
            met.set(caller.id, true);
            ledger.reach(SITUATIONS[0]);
          }
        },
        leadership({ at, caller, state }) {
          const renewedAt = renewals.get(caller.id) ?? 0;
          if (state === 'lost' && met.get(caller.id) && at < renewedAt + leaderRidesOut)
            losses.push({ at, caller, renewedAt });
        },
      },
      finish: () => ledger.finding(),
    };
  },
};
