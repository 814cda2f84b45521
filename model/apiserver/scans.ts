/** How a server reads a range of keys from its store: in batches, which may be too large, or as a stream. */
import { exceedsReply, inChunks, pageOf, wholeRange, type Page } from '../etcd/range.ts';
import type { World } from '../world.ts';
import { setupOf, type Server } from './server.ts';

export interface Scan extends Page {
  /** It ends at a batch that etcd cannot send, and returns nothing. */
  readonly tooLarge: boolean;
}

/** Of a list. A filtered page has no limit that etcd could keep, and never streams (`shouldStream`, 1.37–1.38). */
export function scanPage(
  world: World,
  server: Server,
  resource: number,
  page: Page,
  isFilteredPage: boolean,
): Scan {
  const { objectBytes, store } = world.setup.resources[resource];
  const { role, maxRequestBytes } = world.setup.stores[store];
  if (role === 'aggregated') return scanOf(page, false);
  if (setupOf(world, server).behavior.streamsRanges && !isFilteredPage)
    return scanOf(inChunks(page, objectBytes, maxRequestBytes), false);
  if (!exceedsReply(page, objectBytes)) return scanOf(page, false);
  return scanOf({ ...page, items: 0, scanned: page.largestBatch }, true);
}

/** Of a fill, or the initial events of a watch that the store serves. */
export function scanAll(world: World, server: Server, resource: number, keys: number): Scan {
  const page = setupOf(world, server).behavior.streamsRanges ? pageOf(keys, keys, 0, 0) : wholeRange(keys);
  return scanPage(world, server, resource, page, false);
}

function scanOf({ items, scanned, walked, largestBatch }: Page, tooLarge: boolean): Scan {
  return { items, scanned, walked, largestBatch, tooLarge };
}
