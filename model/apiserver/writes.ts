/** Creates, updates and deletes: through the size limits, Raft and the disks, to a new revision. */
import { persist } from '../etcd/disk.ts';
import { attachToLease, needsNewLease, renewLease } from '../etcd/expiry.ts';
import { proposalTimeout, unseatsLeader } from '../etcd/raft.ts';
import { exceedsQuota, sizeLimitBroken } from '../etcd/space.ts';
import { runShort } from '../kernel/processor.ts';
import { MIB, type Micros } from '../kernel/units.ts';
import { exists, type Selection } from '../objects/catalog.ts';
import { anyObject, newObject } from '../objects/history.ts';
import { NONE, type ReplyFields } from '../protocol.ts';
import type { ResourceSetup } from '../setup.ts';
import { after, type World } from '../world.ts';
import { answer, answerAfter } from './answers.ts';
import { announce, commitUntold } from './commit.ts';
import { amountFor, costsOf, HAND_OFFS, ROUND_TRIP, STORE_COST } from './costs.ts';
import { continueAfter, selectionOf, waitFor, type Exchange } from './exchange.ts';
import { spendOn } from './memory.ts';
import { retransmitDelay } from './network.ts';
import type { Server } from './server.ts';
import { conversionFails } from './conversion.ts';
import { isLinked, readLatency, sourceOf, storeFreeAt } from './store-link.ts';
import { raiseAlarm } from './store-upkeep.ts';

const BODY_LIMIT = 3 * MIB;
/** What validation allows in a ConfigMap or a Secret. */
const DATA_LIMIT = MIB;

export function serveWrite(world: World, server: Server, exchange: Exchange): void {
  const { request } = exchange;
  const selection = selectionOf(world, exchange);
  const resource = world.setup.resources[selection.resource];
  const bytes = bytesOf(exchange, resource);
  const price = request.verb === 'patch' ? costsOf(resource).patch : costsOf(resource).update;
  const refusal = refusalOf(world, selection, resource, bytes);
  if (refusal !== null) {
    answerAfter(world, exchange, spendOn(world, exchange, price, 0, 1), refusal);
    return;
  }
  if (!isLinked(world, server, selection.resource)) {
    waitFor(world, exchange, 'waiting-for-store');
    return;
  }
  const store = world.stores[resource.store];
  store.requests += exchange.count;
  exchange.term = store.term;
  if (world.conditions.stores[resource.store].withoutQuorum || world.now < store.leaderlessUntil) {
    loseWrite(world, exchange, resource.store);
    return;
  }
  const work = spendOn(world, exchange, price, bytes || resource.objectBytes, 1);
  const inServer =
    runShort(server.processor, world.now, work, HAND_OFFS.serverWrite, exchange.count) +
    resource.conversionTime;
  const inStore = request.unchanged
    ? readLatency(world, resource.store)
    : propose(world, resource.store, bytes, exchange.count);
  continueAfter(world, exchange, ROUND_TRIP + inServer + inStore + retransmitDelay(world), 'write-commits');
}

function bytesOf({ request }: Exchange, resource: ResourceSetup): number {
  if (request.verb === 'delete') return 0;
  return request.bytes > 0 ? request.bytes : resource.objectBytes;
}

function refusalOf(
  world: World,
  selection: Selection,
  resource: ResourceSetup,
  bytes: number,
): ReplyFields | null {
  if (conversionFails(world, selection.resource)) return { status: 500, cause: 'conversion' };
  if (bytes > BODY_LIMIT) return { status: 413, cause: 'body-limit' };
  if (bytes > DATA_LIMIT && (resource.name === 'configmaps' || resource.name === 'secrets'))
    return { status: 422 };
  const cause = sizeLimitBroken(world.setup.stores[resource.store], bytes);
  if (cause === '') return null;
  const source = cause === 'grpc-send-limit' ? 'none' : sourceOf(world, resource.store);
  return { status: 500, cause, source };
}

/** Sends a write through Raft, and says how long until it is applied. */
function propose(world: World, index: number, bytes: number, count: number): Micros {
  const { now } = world;
  const store = world.stores[index];
  const setup = world.setup.stores[index];
  const previousSync = store.syncStartsAt;
  const durable = persist(store, setup, now, bytes, world.conditions.stores[index].fsync, count);
  // The loop that waits for the WAL is the one that sends heartbeats.
  const syncTime = store.syncEndsAt - store.syncStartsAt;
  if (store.syncStartsAt !== previousSync && unseatsLeader(store, setup, syncTime)) {
    after(world, store.syncStartsAt + store.patience - now, 'wal-stalled', index, store.term);
  }
  const work = amountFor(STORE_COST.write, bytes) * setup.members;
  const computing = runShort(store.processor, now, work, HAND_OFFS.storeWrite, count);
  return Math.max(durable, storeFreeAt(world, index)) - now + computing;
}

/** etcd's client does not repeat a write that may have been sent, so a lost one hangs until etcd gives up. */
function loseWrite(world: World, exchange: Exchange, store: number): void {
  exchange.answer = { status: 500, cause: 'etcd-timeout', source: 'etcd' };
  const hangsUntil = exchange.request.at + proposalTimeout(world.setup.stores[store]);
  continueAfter(world, exchange, Math.max(0, hangsUntil - world.now), 'answer-ready');
}

export function onWriteCommits(world: World, exchange: Exchange): void {
  const selection = selectionOf(world, exchange);
  const resource = world.setup.resources[selection.resource];
  const { dead, withoutQuorum } = world.conditions.stores[resource.store];
  if (dead && resource.servedBy === 'aggregated') {
    answer(world, exchange, { status: 503, cause: 'backend-unavailable' });
  } else if (dead || withoutQuorum || exchange.term !== world.stores[resource.store].term) {
    loseWrite(world, exchange, resource.store);
  } else {
    const { first, count } = exchange;
    const before = world.stores[resource.store].revision;
    const outcome = applyWrite(world, exchange, selection, resource, first);
    for (let member = first + 1; member < first + count; member++)
      applyWrite(world, exchange, selection, resource, member);
    announce(world, selection.resource, world.stores[resource.store].revision - before);
    answer(world, exchange, outcome);
  }
}

/** `member` is which of the writes that a weighted one stands for. */
function applyWrite(
  world: World,
  exchange: Exchange,
  selection: Selection,
  resource: ResourceSetup,
  member: number,
): ReplyFields {
  const { verb, unchanged, caller } = exchange.request;
  const store = world.stores[resource.store];
  const source = sourceOf(world, resource.store);
  if (unchanged) return { status: 200, source };
  const bytes = bytesOf(exchange, resource);
  const expiry = resource.timeToLive > 0 && verb !== 'delete' ? world.expiries[selection.resource] : null;
  if (verb !== 'delete') {
    // An update has read its key by the time that it asks for a lease.
    const failsAtLease =
      store.alarm && verb === 'create' && expiry !== null && needsNewLease(expiry, world.now);
    if (exceedsQuota(store, world.setup.stores[resource.store], bytes)) raiseAlarm(world, resource.store);
    if (store.alarm) return { status: 500, cause: 'no-space', source: failsAtLease ? 'none' : source };
  }
  const own = objectOf(world, exchange, selection);
  // Each replica has the next node, and that node's objects follow the last one's.
  const isOwnNode = selection.node !== NONE || (resource.perNode && selection.object >= 0);
  const object = isOwnNode && own !== NONE ? own + member : own;
  const mustExist = verb === 'delete' || (verb !== 'create' && selection.object === NONE);
  if (mustExist && !exists(world.catalog.collections[selection.resource], object))
    return { status: 404, source };
  if (expiry !== null)
    (verb === 'create' ? attachToLease : renewLease)(expiry, world.now, resource.timeToLive, object);
  const revision = commitUntold(world, selection.resource, object, bytes, caller.purpose !== 'reconcile');
  return { status: verb === 'create' ? 201 : 200, source, revision };
}

function objectOf(world: World, { request }: Exchange, selection: Selection): number {
  if (request.object !== NONE) return request.object;
  if (request.verb === 'create') return newObject(world.catalog.collections[selection.resource], selection);
  return anyObject(world.catalog, selection, world.random);
}
