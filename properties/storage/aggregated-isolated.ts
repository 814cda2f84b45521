import type { Outage, Scan } from '../../model/observations.ts';
import type { Change } from '../../model/protocol.ts';
import type { Property } from '../property.ts';
import { Faults } from '../shared/faults.ts';
import { judgeHeldSeats } from '../shared/held-seats.ts';
import { Ledger } from '../shared/ledger.ts';
import { CORE_STORE } from '../shared/wording.ts';
import { spillover, strays } from './spillover.ts';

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
    const reportStray = strays(ledger, 'an aggregated server serves them');

    const hitsBackend = (outage: Outage | null): boolean =>
      outage?.of === 'store' && backends.has(outage.store);

    function access(seen: Change | Scan): void {
      if (aggregated.size === 0 || !aggregated.has(seen.resource)) return;
      ledger.reach(OBJECTS_USED);
      reportStray(seen);
    }

    return {
      on: {
        ...faults.on,
        resource(seen) {
          faults.on.resource(seen);
          if (seen.servedBy !== 'aggregated') return;
          aggregated.add(seen.resource);
          if (seen.store !== CORE_STORE) backends.add(seen.store);
        },
        fault(seen) {
          faults.on.fault(seen);
          if (hitsBackend(seen.outage)) ledger.reach(BACKEND_FAILS);
        },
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
          if (faults.excuse(request.caller, server, request.at, budgets.fairQueueWait)) return;
          const holders = "requests that only waited for an aggregated API's backend";
          judgeHeldSeats(ledger, wait, { held, holders, budget: budgets.heldSeatShare });
        },
      },
      finish: () => ledger.finding(),
    };
  },
};
