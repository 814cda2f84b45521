/**
 * A server has a connection to etcd for each resource, and one for each store's health check.
 * Each that is refused dials again on gRPC's backoff (`backoff.DefaultConfig`), whatever the others do.
 */
import { between } from '../kernel/random.ts';
import { SECOND, type Micros } from '../kernel/units.ts';
import type { World } from '../world.ts';
import { reopenEtcdWatches } from './etcd-watch.ts';
import { exchangesWhere, selectionOf, wake } from './exchange.ts';
import { beginFill } from './fill.ts';
import type { Server } from './server.ts';
import { answersFor } from './store-link.ts';

export interface Redial {
  at: Micros;
  /** The wait that led to `at`, before its jitter. */
  backoff: Micros;
}

const FIRST_BACKOFF = SECOND;
const LONGEST_BACKOFF = 120 * SECOND;
const BACKOFF_FACTOR = 1.6;
const BACKOFF_JITTER = 0.2;

/** Called once a second. */
export function redial(world: World, server: Server): void {
  const { resources, stores } = world.setup;
  const back = new Set<number>();
  resources.forEach(({ store }, resource) => {
    if (dial(world, server, server.redials, resource, store)) back.add(resource);
  });
  stores.forEach((_, store) => dial(world, server, server.probeRedials, store, store));
  if (back.size > 0) resume(world, server, (resource) => back.has(resource));
}

/** Returns whether the connection has just come back. */
function dial(world: World, server: Server, all: (Redial | null)[], place: number, store: number): boolean {
  const refused = world.conditions.stores[store].dead && world.setup.stores[store].role !== 'aggregated';
  // It broke since the last second, so its first backoff is about over.
  if (refused) all[place] ??= { at: world.now, backoff: FIRST_BACKOFF };
  const next = all[place];
  if (next === null || world.now < next.at) return false;
  if (!refused) {
    all[place] = null;
    return true;
  }
  const backoff = Math.min(LONGEST_BACKOFF, next.backoff * BACKOFF_FACTOR);
  next.at += between(server.random, backoff * (1 - BACKOFF_JITTER), backoff * (1 + BACKOFF_JITTER));
  next.backoff = backoff;
  return false;
}

/** Goes on with the watches, fills and requests of those of these resources that their store now answers for. */
export function resume(world: World, server: Server, isAmong: (resource: number) => boolean): void {
  const isBack = (resource: number): boolean => isAmong(resource) && answersFor(world, server, resource);
  server.caches.forEach((cache, resource) => {
    if (!isBack(resource)) return;
    reopenEtcdWatches(world, server, resource);
    if (cache?.fillBlocked) beginFill(world, server, resource, cache);
  });
  const hung = exchangesWhere(
    world,
    (exchange) =>
      exchange.server === server.index &&
      exchange.stage === 'waiting-for-store' &&
      isBack(selectionOf(world, exchange).resource),
  );
  for (const exchange of hung) wake(world, exchange);
}
