import { SECOND, type Micros } from '../../model/kernel/units.ts';
import type { Outage, ProbeFailed, Scan } from '../../model/observations.ts';
import type { Caller, Cause, Change, Reply } from '../../model/protocol.ts';
import { size } from '../../text/words.ts';
import type { Property } from '../property.ts';
import { Faults, STORE_CHECK_TIMEOUT } from '../shared/faults.ts';
import { judgeHeldSeats } from '../shared/held-seats.ts';
import { Ledger } from '../shared/ledger.ts';
import { CORE_STORE, etcdName } from '../shared/wording.ts';
import { spillover, strays, weightOf } from './spillover.ts';

const SITUATIONS = ['an event storm', 'a failure of the events store'] as const;
const [STORM, STORE_FAILURE] = SITUATIONS;
const EVENTS = ['events', 'events.events.k8s.io'];
const TIMEOUTS: readonly Cause[] = ['etcd-timeout', 'deadline', 'client-timeout'];

/** The share of its time limit that a list has to take without the storm, for the storm not to be the cause. */
const AS_SLOW = 0.9;

interface Failures {
  readonly first: Reply | ProbeFailed;
  readonly trouble: string;
  count: number;
}

/** Lists that were sent in the same stretch of this length, or in the next or the last, are compared. */
const STRETCH = 5 * SECOND;

/** A list can also time out for its length alone, as it does under packet loss. */
function listOf({ request: { verb, caller, at } }: Reply, later = 0): string | undefined {
  return verb === 'list'
    ? `${caller.client} ${caller.resource} ${Math.floor(at / STRETCH) + later}`
    : undefined;
}

export const eventsIsolated: Property = {
  name: 'events-isolated',
  severity: 'should',
  statement: "Events, their storms and their store's failures fail no core request or probe.",
  needs: ['resource', 'fault', 'response'],
  situations: SITUATIONS,
  monitor(budgets) {
    const ledger = new Ledger<(typeof SITUATIONS)[number]>();
    const faults = new Faults(budgets);
    /** In the order of their first. A storm's timeouts are kept by their list, and all else together. */
    const failures = new Map<string | undefined, Failures>();
    const calm = new Faults(budgets);
    /** By list: the longest that it took with no storm, and no outage. */
    const tookAnyway = new Map<string | undefined, Micros>();
    const reportStray = strays(ledger, 'they have a store of their own');
    let filledByStorm = false;

    const eventsStore = (): string => faults.storeOf('events');
    const hitsEventsStore = (outage: Outage | null): boolean =>
      eventsStore() !== CORE_STORE && outage?.of === 'store' && outage.store === eventsStore();
    const inStorm = (at: Micros): boolean => faults.sendersAt(at, 'events').length > 0;
    const inTrouble = (at: Micros): boolean => inStorm(at) || faults.any(at, hitsEventsStore);
    const isCore = ({ resource }: Caller): boolean =>
      !EVENTS.includes(resource) && faults.resources.get(resource)?.servedBy !== 'aggregated';
    const troubleAt = (at: Micros): string =>
      inStorm(at) ? 'in an event storm' : 'while the events store was failing';
    /** A flood slows everything, events included, so a list flood at the same time takes the blame. */
    const flooded = (at: Micros): boolean => faults.sendersAt(at, 'lists').length > 0;
    const touched = (caller: Caller, server: number, at: Micros): boolean =>
      isCore(caller) && inTrouble(at) && !faults.excuse(caller, server, at, budgets.fairQueueWait);
    const access = (seen: Change | Scan): void => {
      if (seen.resource === 'events' && eventsStore() !== CORE_STORE) reportStray(seen);
    };

    function report(failure: Reply | ProbeFailed, trouble: string, list?: string): void {
      const known = failures.get(list) ?? { first: failure, trouble, count: 0 };
      known.count += weightOf(failure);
      failures.set(list, known);
    }

    function isAsSlowAnyway(failure: Reply | ProbeFailed, list?: string): boolean {
      if (list === undefined || failure.kind !== 'response') return false;
      return (tookAnyway.get(list) ?? 0) > AS_SLOW * (failure.at - failure.request.at);
    }

    return {
      on: {
        resource: faults.on.resource,
        election: faults.on.election,
        fault(seen) {
          faults.on.fault(seen);
          if (seen.load?.of === 'events') ledger.reach(STORM);
          else if (hitsEventsStore(seen.outage)) ledger.reach(STORE_FAILURE);
        },
        'store-size'({ at, store, quotaBytes, steadyBytes, largest }) {
          if (store !== CORE_STORE || quotaBytes === 0 || !largest || !EVENTS.includes(largest.resource))
            return;
          if (steadyBytes <= quotaBytes || steadyBytes - largest.bytes > quotaBytes) return;
          ledger.report(
            { at, offender: etcdName(store), measured: 1, budget: 0, unit: 'failures' },
            () =>
              `at their declared rate, events take ${size(largest.bytes)} in the etcd that also holds the cluster's ` +
              `state, which would otherwise fit its quota of ${size(quotaBytes)}`,
          );
        },
        commit: access,
        scan: access,
        alarm({ store, at }) {
          filledByStorm ||= store === eventsStore() && inStorm(at);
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
            report(
              reply,
              troubleAt(request.at),
              faults.any(request.at, hitsEventsStore) ? undefined : listOf(reply),
            );
          }
        },
        'seat-wait'(wait) {
          const { heldForEvents: held, request, server } = wait;
          if (held === 0 || !touched(request.caller, server, request.at) || flooded(wait.at)) return;
          judgeHeldSeats(ledger, wait, {
            held,
            holders: 'requests for events',
            budget: budgets.heldSeatShare,
          });
        },
        'probe-failed'(probe) {
          const { server, stores, at } = probe;
          if (!inTrouble(at) || !stores.includes(eventsStore())) return;
          const otherCause = faults.hinders(CORE_STORE, server, at, STORE_CHECK_TIMEOUT) || flooded(at);
          if (!otherCause || !stores.includes(CORE_STORE)) report(probe, troubleAt(at));
        },
      },
      withoutLoad: {
        ...calm.on,
        response(reply) {
          const { verb, caller, at } = reply.request;
          if (
            verb !== 'list' ||
            calm.excuse(caller, reply.server, at, budgets.fairQueueWait) ||
            calm.any(at, hitsEventsStore)
          )
            return;
          for (const list of [-1, 0, 1].map((later) => listOf(reply, later)))
            tookAnyway.set(list, Math.max(tookAnyway.get(list) ?? 0, reply.at - at));
        },
      },
      finish() {
        const final = ledger.copy();
        const spill = spillover(final);
        for (const [list, { first, trouble, count }] of failures)
          if (!isAsSlowAnyway(first, list)) spill(first, trouble, count);
        return final.finding();
      },
    };
  },
};
