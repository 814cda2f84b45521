/** A server's etcd watches: they carry each change to its caches, and on to the clients' watches. */
import { takeChange, type Cache } from '../cache/cache.ts';
import { runShort } from '../kernel/processor.ts';
import { missedAfter } from '../objects/history.ts';
import { writesIn, type Change } from '../protocol.ts';
import { after, type World } from '../world.ts';
import { costsOf } from './costs.ts';
import { reinitialize } from './fill.ts';
import { askForProgress, wakeWaiting } from './freshness.ts';
import { spend } from './memory.ts';
import { delayFromStore } from './network.ts';
import { cacheId, type Server } from './server.ts';
import { answersFor, isLinked, storeOf } from './store-link.ts';
import { dispatch, endStreams } from './streams.ts';

export function hearChange(world: World, server: Server, resource: number, change: Change): void {
  if (server.phase === 'down' || !isLinked(world, server, resource)) return;
  const direct = server.storeWatches[resource];
  direct.revision = change.revision;
  if (direct.watchers.count > 0) dispatch(world, server, direct.watchers, change);

  const cache = server.caches[resource];
  if (cache === null || !cache.ready || cache.etcdWatchStalled) return;
  // etcd sends the object's previous value too (`WithPrevKV`, 1.30–1.37).
  if (!isHeldUp(world, server, resource, cache, 2 * change.bytes))
    takeAndDispatch(world, server, resource, cache, change);
}

/** Under loss, a message holds up all that follow it until the whole of it has come. */
function isHeldUp(world: World, server: Server, resource: number, cache: Cache, bytes = 0): boolean {
  const late = delayFromStore(world, bytes);
  if (late === 0) return false;
  cache.etcdWatchStalled = true;
  after(world, late, 'etcd-watch-resumes', cacheId(world, server, resource), cache.fillToken);
  return true;
}

function takeAndDispatch(world: World, server: Server, resource: number, cache: Cache, change: Change): void {
  takeChange(cache, change);
  const { decode } = costsOf(world.setup.resources[resource]);
  runShort(server.processor, world.now, spend(world, server, decode, change.bytes, writesIn(change)), 0);
  if (cache.watchers.count > 0) dispatch(world, server, cache.watchers, change);
  wakeWaiting(world, cache);
}

/** Whether a cache hears of each change as it is made. */
function hearsChanges(world: World, server: Server, resource: number, cache: Cache): boolean {
  return cache.ready && !cache.etcdWatchStalled && answersFor(world, server, resource);
}

/** Delivers what an etcd watch that was held up has missed. */
export function catchUp(world: World, server: Server, resource: number, cache: Cache): void {
  if (!hearsChanges(world, server, resource, cache)) return;
  for (const change of missedAfter(world.catalog, resource, cache.revision)) {
    takeAndDispatch(world, server, resource, cache, change);
  }
}

/** Opens a resource's etcd watches again after a broken connection. They cannot resume from a compacted revision. */
export function reopenEtcdWatches(world: World, server: Server, resource: number): void {
  const { compacted } = world.stores[storeOf(world, resource)];
  const direct = server.storeWatches[resource];
  if (direct.revision + 1 < compacted) endStreams(world, direct.watchers, 'error', 410, 'expired');
  for (const change of missedAfter(world.catalog, resource, direct.revision)) {
    direct.revision = change.revision;
    dispatch(world, server, direct.watchers, change);
  }
  const cache = server.caches[resource];
  if (!cache?.ready) return;
  cache.etcdWatchStalled = false;
  if (cache.revision + 1 < compacted) reinitialize(world, server, resource, 0);
  else catchUp(world, server, resource, cache);
}

/** etcd's word of its progress moves a quiet resource's cache on (`UpdateResourceVersion`, 1.30–1.37). */
export function takeProgress(world: World, server: Server, resource: number, cache: Cache): void {
  if (hearsChanges(world, server, resource, cache) && !isHeldUp(world, server, resource, cache))
    cache.revision = world.stores[storeOf(world, resource)].revision;
  if (!cache.ready) return;
  wakeWaiting(world, cache);
  if (cache.waiting.length > 0) askForProgress(world, server, resource, cache);
}
