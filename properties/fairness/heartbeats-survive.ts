import { SECOND, type Micros } from '../../model/kernel/units.ts';
import { isWrite, NONE, succeeded, type Reply } from '../../model/protocol.ts';
import { figureOver } from '../../text/words.ts';
import { NARROW_ESCAPE, type Property } from '../property.ts';
import { Dense } from '../shared/dense.ts';
import { Faults, SHORTEST_TIMEOUT } from '../shared/faults.ts';
import { KeptOut } from '../shared/kept-out.ts';
import { Ledger } from '../shared/ledger.ts';
import { Restarts } from '../shared/restarts.ts';
import { APISERVER, failureOf, replicaOf, span } from '../shared/wording.ts';

const UNIT = 'seconds';
const SITUATIONS = ['a lease is renewed under load', 'a renewal fails with no outage to excuse it'] as const;
const [RENEWED_UNDER_LOAD, RENEWAL_FAILED] = SITUATIONS;

interface Lease {
  /** Its last renewal, or the last failure that an outage excuses. */
  since: Micros;
  excused: boolean;
  /** The latest failure since the last renewal that nothing excuses. */
  failure: Reply | null;
}

export const heartbeatsSurvive: Property = {
  name: 'heartbeats-survive',
  severity: 'must',
  statement: 'Load never makes a node miss its grace period or a leader lose its lease.',
  unit: UNIT,
  needs: ['response', 'fault'],
  situations: SITUATIONS,
  monitor(budgets) {
    const ledger = new Ledger<(typeof SITUATIONS)[number]>(UNIT);
    const faults = new Faults(budgets);
    const restarts = new Restarts();
    const keptOut = new KeptOut();
    const leases = new Dense<Lease>();
    const budget = budgets.nodeGracePeriod / SECOND;
    let loadBegan = false;
    let leadersLost = 0;
    let lastOfFlood = { sender: APISERVER, at: 0 };

    /** A flood goes on holding seats until its last list is answered. */
    function offenderSince(since: Micros): string {
      return (
        faults.sendersAt(since, 'lists').at(0) ?? (lastOfFlood.at >= since ? lastOfFlood.sender : APISERVER)
      );
    }

    function noteFlood({ at, request }: Reply): void {
      const sender = request.caller.client;
      if (request.verb === 'list' && faults.sendersAt(request.at, 'lists').includes(sender))
        lastOfFlood = { sender, at };
    }

    /** A renewal needs no cache, so a restart does not explain that the balancer waits for one. */
    function isExcused(reply: Reply): boolean {
      const { caller, at } = reply.request;
      const isKeptOut = caller.purpose === 'node-lease' && reply.server === NONE && keptOut.isAny;
      return isKeptOut
        ? faults.excuse(caller, NONE, at, SHORTEST_TIMEOUT) || faults.failsProbes(NONE, at)
        : faults.explains(reply);
    }

    function judgeNode({ at, request: { caller } }: Reply, { since, failure }: Lease): void {
      const from = Math.max(since, restarts.latest(caller));
      const measured = (at - from) / SECOND;
      // Where attempts on a closed port cannot be seen, an outage leaves a gap with no failure in it.
      const unseen = (): boolean =>
        faults.stops(NONE, from) || faults.excuse(caller, NONE, from, budgets.nodeGracePeriod);
      if (measured > budget && failure === null && unseen()) return;
      if (!ledger.exceeds(measured, budget)) return;
      ledger.report(
        { at, offender: offenderSince(from), measured, budget, unit: UNIT },
        () =>
          `${caller.user} could not renew its lease for ${figureOver(measured)} s from ${span(from)}, with no outage to ` +
          `explain it${failure === null ? '' : `; its last attempt ended in ${failureOf(failure)}`}; the grace ` +
          `period is ${span(budgets.nodeGracePeriod)}`,
      );
    }

    return {
      on: {
        ...faults.on,
        fault(seen) {
          faults.on.fault(seen);
          keptOut.on.fault(seen);
          loadBegan ||= seen.load !== null || seen.outage?.of === 'webhook';
        },
        server(seen) {
          faults.on.server(seen);
          keptOut.on.server(seen);
          // Every client comes back to a server that has restarted.
          loadBegan ||= seen.state === 'up';
        },
        process: restarts.note,
        response(reply) {
          const { at, request } = reply;
          const { caller } = request;
          noteFlood(reply);
          if (
            (caller.purpose !== 'node-lease' && caller.purpose !== 'leader-lease') ||
            reply.cause === 'hung-up'
          )
            return;
          const lease =
            leases.get(caller.id) ??
            leases.set(caller.id, { since: request.at, excused: false, failure: null });
          const failed = !succeeded(reply);
          if (failed && isExcused(reply)) {
            lease.since = at;
            lease.excused = true;
            return;
          }
          if (failed) {
            lease.failure = reply;
            ledger.reach(RENEWAL_FAILED);
            // Whether a leader's next attempts fail too is mostly a matter of timing.
            if (caller.purpose === 'leader-lease' && !lease.excused)
              ledger.exceeds(NARROW_ESCAPE, 1, 'leases lost');
          }
          if (caller.purpose === 'node-lease') judgeNode(reply, lease);
          if (failed || !isWrite(request.verb)) return;
          lease.since = at;
          lease.excused = false;
          lease.failure = null;
          if (loadBegan) ledger.reach(RENEWED_UNDER_LOAD);
          loadBegan = false;
        },
        leadership({ caller, state, at }) {
          const lease = leases.get(caller.id);
          if (state !== 'lost' || lease === undefined || lease.failure === null || lease.excused) return;
          const { since, failure } = lease;
          ledger.report(
            { at, offender: offenderSince(since), measured: ++leadersLost, budget: 0, unit: 'leases lost' },
            () =>
              `${replicaOf(caller)} lost its leader lease at ${span(at)}, ${span(at - since)} after its last renewal, ` +
              `with no outage to explain it; its last attempt ended in ${failureOf(failure)}`,
          );
        },
      },
      finish: () => ledger.finding(),
    };
  },
};
