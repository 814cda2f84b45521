/** Who answers a read: the whole routing table of the watch cache. */
import { UNSET, type ApiRequest, type ReadVerb } from '../protocol.ts';
import type { Behavior } from '../versions.ts';

export interface Read extends Pick<ApiRequest, 'resourceVersion' | 'match' | 'limit' | 'sendInitialEvents'> {
  readonly verb: ReadVerb;
  /** The revision in its continue token; 0 without one. */
  readonly continueAt: number;
  /** It has a label or field selector. */
  readonly filtered: boolean;
  /** It selects one `metadata.name` within a namespace. */
  readonly singleObject: boolean;
}

interface CacheCondition {
  /** False for a resource with no watch cache. */
  readonly cached: boolean;
  readonly ready: boolean;
  /** 0 for a cache that has never filled. */
  readonly revision: number;
  /** A snapshot at or below the read's exact revision survives. */
  readonly hasSnapshot: boolean;
}

/** `invalid` is 422, `bad-request` 400 and `throttled` 429; `blocked` waits for the cache to be ready. */
export type Route = 'invalid' | 'bad-request' | 'cache' | 'etcd' | 'throttled' | 'blocked';

export function routeRead(behavior: Behavior, read: Read, cache: CacheCondition): Route {
  const refusal = validate(behavior, read);
  if (refusal) return refusal;
  if (!cache.cached) return 'etcd';
  switch (read.verb) {
    case 'get':
      return routeGet(behavior, read, cache);
    case 'list':
      if (!meantForCache(behavior, read, cache)) return 'etcd';
      return cache.ready ? 'cache' : routeWarmingList(behavior, read);
    case 'watch':
      return routeWatch(behavior, read, cache);
  }
}

/** The revision that a list must show, or 0 when a newer one will do. */
export function exactRevision(read: Read): number {
  // A limit makes a version exact only for a range of keys, though it keeps both from the cache.
  return read.match === '' && readsOneKey(read) ? 0 : pinnedRevision(read);
}

/** With a continue token, even a list of one name reads a range. */
function readsOneKey({ singleObject, continueAt }: Read): boolean {
  return singleObject && continueAt === 0;
}

function pinnedRevision({ verb, continueAt, match, limit, resourceVersion }: Read): number {
  if (verb !== 'list') return 0;
  if (continueAt > 0) return continueAt;
  return resourceVersion > 0 && (match === 'Exact' || (match === '' && limit > 0)) ? resourceVersion : 0;
}

/** With WatchList on, a plain watch from the current state streams too (`SetListOptionsDefaults`, 1.30–1.37). */
export function isStreamingList(
  { gates }: Behavior,
  read: Pick<Read, 'sendInitialEvents' | 'resourceVersion'>,
): boolean {
  return read.sendInitialEvents || (gates.WatchList && read.resourceVersion <= 0);
}

/** `ValidateListOptions` in apimachinery, 1.30–1.37. */
function validate({ gates }: Behavior, read: Read): Route | undefined {
  const { verb, resourceVersion, sendInitialEvents, continueAt } = read;
  if (verb === 'watch') {
    const valid = sendInitialEvents ? gates.WatchList && read.match === 'NotOlderThan' : read.match === '';
    return valid ? undefined : 'invalid';
  }
  if (verb === 'get') return undefined;
  const matchAllowed =
    resourceVersion !== UNSET && continueAt === 0 && !(read.match === 'Exact' && resourceVersion === 0);
  if (sendInitialEvents || (read.match !== '' && !matchAllowed)) return 'invalid';
  return continueAt > 0 && resourceVersion > 0 ? 'bad-request' : undefined;
}

/** `Cacher.Get`; from 1.33 `CacheDelegator.Get`. */
function routeGet(
  { gates, consistentLists }: Behavior,
  { resourceVersion }: Read,
  { ready }: CacheCondition,
): Route {
  if (resourceVersion === UNSET && !(gates.ConsistentGetFromCache && consistentLists)) return 'etcd';
  if (ready) return 'cache';
  return gates.ResilientWatchCacheInitialization || resourceVersion === 0 ? 'etcd' : 'blocked';
}

/** The opposite of `shouldDelegateList`; from 1.33 of `ShouldDelegateList`. */
function meantForCache(behavior: Behavior, read: Read, cache: CacheCondition): boolean {
  const { gates, release, consistentLists } = behavior;
  const exact = pinnedRevision(read);
  if (exact > 0) {
    if (!gates.ListFromCacheSnapshot || readsOneKey(read)) return false;
    return exact > cache.revision ? consistentLists : cache.hasSnapshot;
  }
  if (read.resourceVersion === 0) return true;
  if (read.limit > 0 && !release.cacheServesLimits) return false;
  return read.resourceVersion !== UNSET || consistentLists;
}

/** Only a page with no selector is cheap enough for etcd (`shouldDelegateListOnNotReadyCache`, 1.31–1.37). */
function routeWarmingList({ gates }: Behavior, { limit, filtered, resourceVersion }: Read): Route {
  if (gates.ResilientWatchCacheInitialization) return limit > 0 && !filtered ? 'etcd' : 'throttled';
  return resourceVersion > 0 ? 'blocked' : 'etcd';
}

/** `Cacher.Watch`, behind `CacheDelegator.Watch` from 1.33. */
function routeWatch({ gates }: Behavior, { resourceVersion }: Read, { ready }: CacheCondition): Route {
  if (gates.WatchFromStorageWithoutResourceVersion && !gates.WatchList && resourceVersion === UNSET)
    return 'etcd';
  if (ready) return 'cache';
  return gates.ResilientWatchCacheInitialization ? 'throttled' : 'blocked';
}
