/** A server's link to a store: whether it answers, and how soon. */
import { pagedInBy, persistedBy, RANGE_MEMORY_FACTOR } from '../etcd/disk.ts';
import { waitForCores } from '../kernel/processor.ts';
import type { Micros } from '../kernel/units.ts';
import type { ApiRequest } from '../protocol.ts';
import type { World } from '../world.ts';
import { HAND_OFFS, STORE_COST } from './costs.ts';
import type { Task } from './exchange.ts';
import { delayFromStore } from './network.ts';
import type { Server } from './server.ts';

export function storeOf(world: World, resource: number): number {
  return world.setup.resources[resource].store;
}

/** Whether the server could connect to a member. Aggregated servers are not reached through etcd's network. */
export function isReachable(world: World, server: Server, store: number): boolean {
  const { stores, cutServers } = world.conditions;
  if (stores[store].dead) return false;
  return !cutServers[server.index] || world.setup.stores[store].role === 'aggregated';
}

/** Whether the store would answer a read from a server that is connected. */
export function storeAnswers(world: World, server: Server, store: number): boolean {
  return isReachable(world, server, store) && !world.conditions.stores[store].withoutQuorum;
}

/** Whether the resource's own connection to its store works. */
export function isLinked(world: World, server: Server, resource: number): boolean {
  return server.redials[resource] === null && isReachable(world, server, storeOf(world, resource));
}

/** Whether a read of the resource would be answered. One that would not hangs until it is. */
export function answersFor(world: World, server: Server, resource: number): boolean {
  return server.redials[resource] === null && storeAnswers(world, server, storeOf(world, resource));
}

/** When an election or a defragmentation is over, and a slow backend has had its time. */
export function storeFreeAt(world: World, store: number): Micros {
  const { leaderlessUntil, defragmentingUntil } = world.stores[store];
  return Math.max(world.now, leaderlessUntil, defragmentingUntil) + world.conditions.stores[store].delay;
}

/** The store's work on a read of `bytes` of values, after walking `keys` keys. */
export function readTask(
  world: World,
  index: number,
  bytes: number,
  keys: number,
  bytesAtOnce = bytes,
  count = 1,
): Task {
  const store = world.stores[index];
  store.requests += count;
  const setup = world.setup.stores[index];
  const held = bytesAtOnce * RANGE_MEMORY_FACTOR;
  // One member serves a range, and the members take turns.
  store.rangePeak = Math.max(store.rangePeak, held, (store.processor.bytes + count * held) / setup.members);
  const pagedIn = bytes > 0 ? pagedInBy(store, setup, world.now, count * bytes) : 0;
  return {
    processor: store.processor,
    work: STORE_COST.read + bytes * STORE_COST.readByte + keys * STORE_COST.walkKey,
    handOffs: HAND_OFFS.storeRead,
    bytes: held,
    notBefore: Math.max(storeFreeAt(world, index), pagedIn) + delayFromStore(world, bytes),
  };
}

/** How long a read of one key would take, without sending one. */
export function readLatency(world: World, store: number): Micros {
  const waiting = waitForCores(world.stores[store].processor, world.now, HAND_OFFS.storeRead);
  return Math.ceil(storeFreeAt(world, store) - world.now + waiting + STORE_COST.read);
}

/** How long a small write would take, without sending one. */
export function writeLatency(world: World, index: number): Micros {
  const store = world.stores[index];
  const { fsync } = world.conditions.stores[index];
  const durable = persistedBy(store, world.setup.stores[index], world.now, fsync);
  const waiting = waitForCores(store.processor, world.now, HAND_OFFS.storeWrite);
  return Math.ceil(Math.max(durable, storeFreeAt(world, index)) - world.now + waiting);
}

export function reportScan(
  world: World,
  server: Server,
  resource: number,
  objects: number,
  request: ApiRequest | null,
): void {
  world.observations.push({
    kind: 'scan',
    at: world.now,
    store: world.setup.stores[storeOf(world, resource)].name,
    server: server.index,
    resource: world.setup.resources[resource].name,
    objects,
    collection: world.catalog.collections[resource].count,
    request,
  });
}

export function sourceOf(world: World, store: number): 'etcd' | 'backend' {
  return world.setup.stores[store].role === 'aggregated' ? 'backend' : 'etcd';
}
