import { SECOND } from '../../model/kernel/units.ts';
import { succeeded } from '../../model/protocol.ts';
import { count } from '../../text/words.ts';
import type { Property } from '../property.ts';
import { Dense } from '../shared/dense.ts';
import { Faults } from '../shared/faults.ts';
import type { Failure } from '../shared/informer-failures.ts';
import { Ledger } from '../shared/ledger.ts';
import { addShare, type Shares } from '../shared/shares.ts';
import { failureOf, requestOf, span } from '../shared/wording.ts';

const SITUATIONS = ['a client is refused, or its watch fails, with no outage to excuse it'] as const;
/** A process that ends this soon after a failure ends because of it. */
const AT_ONCE = 5 * SECOND;

export const clientsStayUp: Property = {
  name: 'clients-stay-up',
  severity: 'must',
  statement: 'No client crashes on what a running control plane may answer, such as 429 or 410.',
  needs: ['process', 'response', 'fault'],
  situations: SITUATIONS,
  monitor(budgets) {
    const ledger = new Ledger<(typeof SITUATIONS)[number]>();
    const faults = new Faults(budgets);
    /** By process: its latest failure, and since it started, whether an outage has kept it from anything. */
    const latest = new Dense<{ failure: Failure; excused: boolean }>();
    const hindered = new Dense<true>();
    const steppedDown = new Dense<true>();
    const exits: Shares = new Map();

    function fail(failure: Failure, excused: boolean): void {
      const { process: owner } = failure.request.caller;
      latest.set(owner, { failure, excused });
      if (excused) hindered.set(owner, true);
      else ledger.reach(SITUATIONS[0]);
    }

    return {
      on: {
        ...faults.on,
        response(reply) {
          if (succeeded(reply) || reply.cause === 'hung-up' || reply.request.caller.purpose !== 'informer')
            return;
          fail(reply, faults.explains(reply));
        },
        'watch-end'(end) {
          if (end.how !== 'closed' && end.how !== 'hung-up') fail(end, faults.explains(end));
        },
        // A leader that gives up exits by design, and the properties of leases judge that.
        leadership: ({ caller, state }) => state === 'lost' && steppedDown.set(caller.process, true),
        process({ at, client, process: owner, state }) {
          const last = latest.get(owner);
          const isSudden = last !== undefined && at - last.failure.at <= AT_ONCE;
          const excused = steppedDown.get(owner) ?? (isSudden ? last.excused : hindered.get(owner));
          for (const table of [latest, hindered, steppedDown]) table.delete(owner);
          if (state !== 'exited' || excused) return;
          const measured = addShare(exits, client, 1);
          ledger.report({ at, offender: client, measured, budget: 0, unit: 'exits' }, () => {
            const after =
              last &&
              `, after ${requestOf(last.failure.request)} got ${failureOf(last.failure)} at ${span(last.failure.at)}`;
            return `${client} exited at ${span(at)}${after ?? ''}; it did so ${count(measured, 'time')} with no outage to explain it`;
          });
        },
      },
      finish: () => ledger.finding(),
    };
  },
};
