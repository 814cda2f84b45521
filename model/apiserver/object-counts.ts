/**
 * What the work estimator knows of each resource. A process begins by knowing nothing, and polls
 * (`Store.startObservingCount`, 1.30–1.37). Once it has a figure, the model keeps that figure current.
 */
import { UNCOUNTED, canKnowSize, type WorkRequest } from '../apf/work.ts';
import { between } from '../kernel/random.ts';
import { MINUTE, NEVER, SECOND, type Micros } from '../kernel/units.ts';
import { changesAfter } from '../objects/history.ts';
import type { World } from '../world.ts';
import { setupOf, type Server } from './server.ts';
import { answersFor } from './store-link.ts';

export interface ObjectCount {
  known: 'nothing' | 'count' | 'all';
  /** When the poll in progress began, or the next one does. */
  pollAt: Micros;
  /** etcd has answered a list of the resource, which tells the size of each object. */
  listed: boolean;
}

const POLL_PERIOD = MINUTE;
const POLL_JITTER = 1.2;
/** `WaitUntilFreshAndGetKeys`, 1.34–1.37. */
const WAIT_FOR_CACHE = 3 * SECOND;

export function objectsKnown(world: World, server: Server, resource: number): WorkRequest['objects'] {
  const isProxied = world.setup.resources[resource].servedBy === 'aggregated';
  if (isProxied || server.counts[resource].known === 'nothing') return UNCOUNTED;
  return world.catalog.collections[resource].count;
}

export function sizeKnown(world: World, server: Server, resource: number): WorkRequest['objectBytes'] {
  const { cached, objectBytes } = world.setup.resources[resource];
  const isKnown =
    server.counts[resource].known === 'all' && canKnowSize(setupOf(world, server).behavior, cached);
  return isKnown ? objectBytes : 0;
}

/** Called whenever a poll could end: once a second, at the start, and when a cache turns warm. */
export function pollCount(world: World, server: Server, resource: number): void {
  const count = server.counts[resource];
  if (world.now < count.pollAt) return;
  if (!answersFor(world, server, resource)) {
    count.pollAt = world.now;
    return;
  }
  const { gates, streamsFills } = setupOf(world, server).behavior;
  const cache = gates.SizeBasedListCostEstimate ? server.caches[resource] : null;
  if (cache === null) count.known = 'all';
  else if (world.now <= count.pollAt + WAIT_FOR_CACHE) {
    if (!cache.ready) return;
    // A fill that streams records no sizes. Writes and lists that etcd serves do.
    const isSized =
      !streamsFills ||
      count.listed ||
      changesAfter(world.catalog.collections[resource], cache.fillingAt).some(
        ({ type }) => type !== 'deleted',
      );
    count.known = isSized ? 'all' : 'count';
  }
  const pause = between(server.random, POLL_PERIOD, POLL_PERIOD * (1 + POLL_JITTER));
  count.pollAt = count.known === 'all' ? NEVER : world.now + pause;
}
