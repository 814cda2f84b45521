import type { Property } from '../property.ts';
import { Faults } from '../shared/faults.ts';
import { judgeHeldSeats } from '../shared/held-seats.ts';
import { Ledger } from '../shared/ledger.ts';
import { ColdCaches } from './cold-caches.ts';

const UNIT = 'of the seats in use';
const SITUATIONS = [
  'a read meets a warming cache',
  'a request queues behind reads that wait for a cache',
] as const;
const [READ_WHILE_WARMING, QUEUED_BEHIND] = SITUATIONS;

export const noSeatStarvation: Property = {
  name: 'no-seat-starvation',
  severity: 'must',
  statement:
    "No request is refused because its level's seats are held by requests that only wait for a cache.",
  unit: UNIT,
  needs: ['seat-wait'],
  situations: SITUATIONS,
  monitor(budgets) {
    const ledger = new Ledger<(typeof SITUATIONS)[number]>(UNIT);
    const faults = new Faults(budgets);
    const caches = new ColdCaches();
    return {
      on: {
        ...faults.on,
        cache: caches.note,
        response({ request, server, status }) {
          if ((request.verb !== 'list' && request.verb !== 'watch') || status === 0) return;
          if (caches.coldAfter(server, request.caller.resource, request.at)) ledger.reach(READ_WHILE_WARMING);
        },
        'seat-wait'(wait) {
          const { heldForCache: held, request, server, at } = wait;
          if (held === 0 || faults.excuse(request.caller, server, at, budgets.fairQueueWait)) return;
          ledger.reach(QUEUED_BEHIND);
          const holders = 'requests that only waited for a watch cache';
          judgeHeldSeats(ledger, wait, { held, holders, budget: budgets.heldSeatShare });
        },
      },
      finish: () => ledger.finding(),
    };
  },
};
