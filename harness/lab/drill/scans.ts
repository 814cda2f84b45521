/** The tap's ranges as scans. etcd is not told whom a range is for, so each is matched to a read by its time. */
import type { Micros } from '../../../model/kernel/units.ts';
import type { Scan } from '../../../model/observations.ts';
import { loopbackList, type ApiRequest } from '../../../model/protocol.ts';
import type { EtcdCall } from '../servers/etcd-calls.ts';

export interface Read {
  readonly request: ApiRequest;
  readonly namespace: string;
  readonly until: Micros;
}

export type Range = Pick<EtcdCall, 'key' | 'reads' | 'limit' | 'keys'> & { readonly at: Micros };

export interface Scanned extends Pick<Scan, 'store' | 'resource' | 'collection'> {
  readonly prefix: string;
}

/** The audit log's times are rounded to this. */
const SLACK = 1000;

/** Only who is named for a range is inferred. One that fits no read is the apiserver's own, and counts too. */
export function scansOf(
  { prefix, ...scanned }: Scanned,
  ranges: readonly Range[],
  reads: readonly Read[],
): Scan[] {
  const own = reads.filter(({ request }) => request.caller.resource === scanned.resource);
  const keysRead = new Map<Read, number>();
  const readerOf = (range: Range): ApiRequest => {
    const [read] = own
      .filter((candidate) => fits(candidate, range, prefix))
      .sort((one, other) => (keysRead.get(one) ?? 0) - (keysRead.get(other) ?? 0));
    if (read === undefined) return loopbackList(range.at, scanned.resource);
    keysRead.set(read, (keysRead.get(read) ?? 0) + range.keys);
    return read.request;
  };
  return ranges
    .filter(
      ({ key, reads: what, keys }) =>
        key.startsWith(prefix) && keys > 0 && (what === 'many' || what === 'fill'),
    )
    .map((range) => ({
      kind: 'scan',
      at: range.at,
      server: 0,
      ...scanned,
      objects: range.keys,
      request: range.reads === 'fill' ? null : readerOf(range),
    }));
}

function fits({ request, namespace, until }: Read, { at, key, limit }: Range, prefix: string): boolean {
  return (
    request.at - SLACK <= at &&
    at <= until + SLACK &&
    key.startsWith(namespace === '' ? prefix : `${prefix}${namespace}/`) &&
    // The batches of a filtered page double.
    (request.limit === 0 ? limit === 0 : limit >= request.limit)
  );
}
