import type { Micros } from '../../model/kernel/units.ts';
import type { Caller, Cause } from '../../model/protocol.ts';
import type { Property } from '../property.ts';
import { cutsOff, Faults, storeHit, type Touches } from '../shared/faults.ts';
import { judgeHeldSeats } from '../shared/held-seats.ts';
import { Ledger } from '../shared/ledger.ts';
import { CORE_STORE } from '../shared/wording.ts';
import { spillover } from './spillover.ts';

const SITUATIONS = ['an event storm', 'a failure of the events store'] as const;
const [STORM, STORE_FAILURE] = SITUATIONS;
const EVENTS = ['events', 'events.events.k8s.io'];
const TIMEOUTS: readonly Cause[] = ['etcd-timeout', 'deadline', 'client-timeout'];

const isStorm: Touches = ({ type }) => type === 'event-storm';

export const eventsIsolated: Property = {
  name: 'events-isolated',
  severity: 'should',
  statement: "Event storms and the events store's failures fail no core request or probe.",
  needs: ['resource', 'fault', 'response'],
  situations: SITUATIONS,
  monitor(budgets) {
    const ledger = new Ledger<(typeof SITUATIONS)[number]>();
    const faults = new Faults(budgets);
    const report = spillover(ledger);
    let filledByStorm = false;

    const eventsStore = (): string => faults.storeOf('events');
    const hitsEventsStore: Touches = (fault) =>
      eventsStore() !== CORE_STORE && storeHit(fault) === eventsStore();
    const isTrouble: Touches = (fault) => isStorm(fault) || hitsEventsStore(fault);
    const isCore = ({ resource }: Caller): boolean =>
      !EVENTS.includes(resource) && faults.resources.get(resource)?.servedBy !== 'aggregated';
    const troubleAt = (at: Micros): string =>
      faults.any(at, isStorm) ? 'in an event storm' : 'while the events store was failing';
    /** A timeout does not say what caused it, so a list flood at the same time takes the blame. */
    const flooded = (at: Micros): boolean => faults.any(at, ({ type }) => type === 'list-flood');
    const touched = (caller: Caller, server: number, at: Micros): boolean =>
      isCore(caller) && faults.any(at, isTrouble) && !faults.excuse(caller, server, at);

    return {
      on: {
        resource: faults.on.resource,
        fault(seen) {
          faults.on.fault(seen);
          if (isTrouble(seen.command)) ledger.reach(isStorm(seen.command) ? STORM : STORE_FAILURE);
        },
        alarm({ store, at }) {
          filledByStorm ||= store === eventsStore() && faults.any(at, isStorm);
        },
        response(reply) {
          const { cause, request, server } = reply;
          if (cause === '') return;
          if (cause === 'no-space') {
            const sharesStore =
              isCore(request.caller) && faults.storeOf(request.caller.resource) === eventsStore();
            if (filledByStorm && sharesStore)
              report(reply, 'after an event storm had filled the etcd that it shares');
          } else if (
            TIMEOUTS.includes(cause) &&
            touched(request.caller, server, request.at) &&
            !flooded(request.at)
          ) {
            report(reply, troubleAt(request.at));
          }
        },
        'seat-wait'(wait) {
          const { heldForEvents: held, request, server } = wait;
          if (held === 0 || !touched(request.caller, server, request.at)) return;
          judgeHeldSeats(ledger, wait, {
            held,
            holders: 'requests for events',
            budget: budgets.heldSeatShare,
          });
        },
        'probe-failed'(probe) {
          const { server, stores, at } = probe;
          if (!faults.any(at, isTrouble) || !stores.includes(eventsStore())) return;
          const otherCause = faults.any(at, (fault) => cutsOff(fault, server, CORE_STORE)) || flooded(at);
          if (!otherCause || !stores.includes(CORE_STORE)) report(probe, troubleAt(at));
        },
      },
      finish: () => ledger.finding(),
    };
  },
};
