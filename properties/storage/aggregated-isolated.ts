import type { Scan } from '../../model/observations.ts';
import type { Change } from '../../model/protocol.ts';
import type { Property } from '../property.ts';
import { Faults, storeHit, type Touches } from '../shared/faults.ts';
import { judgeHeldSeats } from '../shared/held-seats.ts';
import { Ledger } from '../shared/ledger.ts';
import { APISERVER, CORE_STORE, counted, span } from '../shared/wording.ts';
import { spillover } from './spillover.ts';

const SITUATIONS = [
  "an aggregated API's objects are read or written",
  "an aggregated API's backend fails",
] as const;
const [OBJECTS_USED, BACKEND_FAILS] = SITUATIONS;

export const aggregatedIsolated: Property = {
  name: 'aggregated-isolated',
  severity: 'should',
  statement:
    "An aggregated API's objects never reach core etcd, and its backend's failures fail no core request.",
  needs: ['resource', 'fault', 'response'],
  situations: SITUATIONS,
  monitor(budgets) {
    const ledger = new Ledger<(typeof SITUATIONS)[number]>();
    const faults = new Faults(budgets);
    const report = spillover(ledger);
    const aggregated = new Set<string>();
    const backends = new Set<string | undefined>();
    let strays = 0;

    const hitsBackend: Touches = (fault) => backends.has(storeHit(fault));

    function access({ kind, at, store, resource }: Change | Scan): void {
      if (aggregated.size === 0 || !aggregated.has(resource)) return;
      ledger.reach(OBJECTS_USED);
      if (store !== CORE_STORE) return;
      const measured = ++strays;
      ledger.report(
        { at, offender: APISERVER, measured, budget: 0, unit: 'reads and writes' },
        () =>
          `core etcd ${kind === 'scan' ? 'read' : 'stored'} ${resource} at ${span(at)}, although an aggregated ` +
          `server serves them; ${counted(measured, 'read or write', 'reads or writes')} reached it, and none may`,
      );
    }

    return {
      on: {
        resource(seen) {
          faults.on.resource(seen);
          if (seen.servedBy !== 'aggregated') return;
          aggregated.add(seen.resource);
          if (seen.store !== CORE_STORE) backends.add(seen.store);
        },
        fault(seen) {
          faults.on.fault(seen);
          if (hitsBackend(seen.command)) ledger.reach(BACKEND_FAILS);
        },
        server: faults.on.server,
        commit: access,
        scan: access,
        response(reply) {
          if (reply.cause === 'backend-unavailable' && !aggregated.has(reply.request.caller.resource)) {
            report(reply, "because an aggregated API's backend was failing");
          }
        },
        'seat-wait'(wait) {
          const { heldForBackend: held, request, server } = wait;
          if (held === 0 || aggregated.has(request.caller.resource) || !faults.any(request.at, hitsBackend))
            return;
          if (faults.excuse(request.caller, server, request.at)) return;
          const holders = "requests that only waited for an aggregated API's backend";
          judgeHeldSeats(ledger, wait, { held, holders, budget: budgets.heldSeatShare });
        },
      },
      finish: () => ledger.finding(),
    };
  },
};
