import { MINUTE, type Micros } from '../../model/kernel/units.ts';
import type { ApiRequest } from '../../model/protocol.ts';
import type { Property } from '../property.ts';
import { Faults } from '../shared/faults.ts';
import { readsEverything } from '../shared/informer-failures.ts';
import { Ledger } from '../shared/ledger.ts';
import { span } from '../shared/wording.ts';
import { ColdCaches, FRESHNESS_WAIT } from './cold-caches.ts';
import { Scanned } from './scanned.ts';

const UNIT = 'copies';
const SITUATIONS = ['a client lists a resource whose cache is warm'] as const;

interface Minute {
  readonly from: Micros;
  readonly scanned: Scanned;
}

export const readsHitTheCache: Property = {
  name: 'reads-hit-the-cache',
  severity: 'should',
  statement: "With warm caches, etcd's scanning does not grow with the number of listing clients.",
  unit: UNIT,
  needs: ['resource', 'cache', 'scan'],
  situations: SITUATIONS,
  monitor(budgets) {
    const ledger = new Ledger<(typeof SITUATIONS)[number]>(UNIT);
    const faults = new Faults(budgets);
    const caches = new ColdCaches();
    const minutes = new Map<string, Minute>();

    /** A warm-up and its tail are left to bounded-etcd-load. */
    const meetsWarmCache = (request: ApiRequest, server: number): boolean =>
      readsEverything(request) &&
      faults.resources.get(request.caller.resource)?.cached === true &&
      !caches.coldAfter(server, request.caller.resource, request.at - budgets.warmUpTail) &&
      !faults.excuse(request.caller, server, request.at, FRESHNESS_WAIT);

    const judge = (into: Ledger<string>, resource: string, { from, scanned }: Minute): void =>
      scanned.judge(
        into,
        () => `${resource} in the minute from ${span(from)}, although the watch cache was warm`,
      );

    return {
      on: {
        ...faults.on,
        cache: caches.note,
        response({ request, server, status }) {
          if (status === 200 && meetsWarmCache(request, server)) ledger.reach(SITUATIONS[0]);
        },
        scan(scan) {
          const { request, resource, server, at } = scan;
          if (request === null || !meetsWarmCache(request, server)) return;
          ledger.reach(SITUATIONS[0]);
          let minute = minutes.get(resource);
          if (minute === undefined || at >= minute.from + MINUTE) {
            if (minute !== undefined) judge(ledger, resource, minute);
            minute = {
              from: at,
              scanned: new Scanned(budgets.warmCopiesPerMinute, budgets.smallestCollection),
            };
            minutes.set(resource, minute);
          }
          minute.scanned.add(scan, request);
        },
      },
      finish() {
        const final = ledger.copy();
        final.exceeds(0, budgets.warmCopiesPerMinute);
        for (const [resource, minute] of minutes) judge(final, resource, minute);
        return final.finding();
      },
    };
  },
};
