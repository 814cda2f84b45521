import type { Micros } from '../../model/kernel/units.ts';
import type { Property } from '../property.ts';
import { Ledger } from '../shared/ledger.ts';
import { span } from '../shared/wording.ts';
import { Scanned } from './scanned.ts';

const UNIT = 'copies';
const SITUATIONS = [
  'a client reads a resource whose cache is warming',
  'a client lists just after a cache has warmed',
  'etcd serves a read in place of a warming cache',
] as const;
const [READ_WHILE_WARMING, LIST_AFTER_WARMING, SERVED_BY_ETCD] = SITUATIONS;

interface WarmUp {
  readonly server: number;
  readonly coldAt: Micros;
  warmAt: Micros;
  readonly scanned: Scanned;
}

export const boundedEtcdLoad: Property = {
  name: 'bounded-etcd-load',
  severity: 'must',
  statement:
    'While a watch cache warms, and for a minute after, etcd scans only a few copies of its collection, however many clients there are.',
  unit: UNIT,
  needs: ['cache', 'scan'],
  situations: SITUATIONS,
  monitor({ etcdCopies, smallestCollection, warmUpTail }) {
    const ledger = new Ledger<(typeof SITUATIONS)[number]>(UNIT);
    const warmUps = new Map<string, WarmUp[]>();
    const covers = (warmUp: WarmUp, at: Micros): boolean => at <= warmUp.warmAt + warmUpTail;

    const judge = (
      into: Ledger<string>,
      resource: string,
      { server, coldAt, warmAt, scanned }: WarmUp,
    ): void =>
      scanned.judge(into, () => {
        const until = warmAt === Infinity ? 'on' : `to ${span(warmAt)}, and in the ${span(warmUpTail)} after`;
        return `${resource} while the cache of apiserver ${server} was warming (from ${span(coldAt)} ${until})`;
      });

    return {
      on: {
        cache({ server, resource, state, at }) {
          const known = warmUps.get(resource) ?? [];
          const warming = known.find((warmUp) => warmUp.server === server && warmUp.warmAt === Infinity);
          if (warming !== undefined && state === 'warm') warming.warmAt = at;
          if (warming !== undefined || state === 'warm') return;
          for (const warmUp of known) if (!covers(warmUp, at)) judge(ledger, resource, warmUp);
          const scanned = new Scanned(etcdCopies, smallestCollection);
          const open = known.filter((warmUp) => covers(warmUp, at));
          warmUps.set(resource, [...open, { server, coldAt: at, warmAt: Infinity, scanned }]);
        },
        scan(scan) {
          if (scan.request === null) return;
          for (const warmUp of warmUps.get(scan.resource) ?? []) {
            if (warmUp.server !== scan.server || !covers(warmUp, scan.at)) continue;
            warmUp.scanned.add(scan, scan.request);
            if (warmUp.warmAt === Infinity) ledger.reach(SERVED_BY_ETCD);
          }
        },
        response({ request, server, status }) {
          if ((request.verb !== 'list' && request.verb !== 'watch') || status === 0) return;
          for (const warmUp of warmUps.get(request.caller.resource) ?? []) {
            if (warmUp.server !== server || !covers(warmUp, request.at)) continue;
            if (request.at < warmUp.warmAt) ledger.reach(READ_WHILE_WARMING);
            else if (request.verb === 'list' || request.sendInitialEvents) ledger.reach(LIST_AFTER_WARMING);
          }
        },
      },
      finish() {
        const final = ledger.copy();
        for (const [resource, open] of warmUps) for (const warmUp of open) judge(final, resource, warmUp);
        return final.finding();
      },
    };
  },
};
