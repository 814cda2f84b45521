/** What a list costs etcd, which knows nothing of selectors. */
import { GIB } from '../kernel/units.ts';

/** The most keys that an apiserver asks for at once (`store.GetList`, 1.30–1.37). */
export const LARGEST_BATCH = 10_000;

export interface Page {
  /** The selected objects that it returns. */
  readonly items: number;
  /** The values that etcd reads for it. */
  readonly scanned: number;
  /** The keys whose index entries etcd walks, since every reply carries a total. */
  readonly walked: number;
  /** The most values in one reply from etcd. */
  readonly largestBatch: number;
}

/**
 * One page of a list whose `matches` objects lie evenly among `keys` keys, after `offset` of them were
 * returned. With a limit, the apiserver reads batches that double until the page is full.
 */
export function pageOf(keys: number, matches: number, offset: number, limit: number): Page {
  const placeOf = (match: number): number => (match === 0 ? 0 : Math.ceil((match * keys) / matches));
  const keysLeft = keys - placeOf(offset);
  const matchesLeft = matches - offset;
  if (limit === 0) return { items: matchesLeft, scanned: keysLeft, walked: keysLeft, largestBatch: keysLeft };

  const needed = matchesLeft < limit ? keysLeft : placeOf(offset + limit) - placeOf(offset);
  let [scanned, walked, largestBatch] = [0, 0, 0];
  for (let batch = limit; scanned < needed; batch = Math.max(batch, Math.min(2 * batch, LARGEST_BATCH))) {
    const read = Math.min(batch, keysLeft - scanned);
    walked += keysLeft - scanned;
    scanned += read;
    largestBatch = Math.max(largestBatch, read);
  }
  return { items: Math.min(limit, matchesLeft), scanned, walked, largestBatch };
}

/** Every key, in batches: a fill, or the initial events of a watch (`watchChan.sync`, 1.30–1.38). */
export function wholeRange(keys: number): Page {
  const walked = (keys * (Math.ceil(keys / LARGEST_BATCH) + 1)) / 2;
  return { items: keys, scanned: keys, walked, largestBatch: Math.min(keys, LARGEST_BATCH) };
}

/** Whether etcd would read a batch, and then refuse to send it (`v3rpc.Server`, etcd 3.5–3.7). */
export function exceedsReply({ largestBatch }: Page, objectBytes: number): boolean {
  return largestBatch * objectBytes >= 2 * GIB;
}

/** The same page through RangeStream, in chunks of about `chunkBytes` (`EtcdServer.rangeStream`, etcd 3.7). */
export function inChunks(page: Page, objectBytes: number, chunkBytes: number): Page {
  return { ...page, largestBatch: Math.min(page.largestBatch, Math.ceil(chunkBytes / objectBytes)) };
}
