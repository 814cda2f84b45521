/** What happens to a store apart from serving requests: elections, compaction, expiry and its alarm. */
import { runCompactors, type Reach } from '../etcd/compaction.ts';
import { expireDue, restartLeases } from '../etcd/expiry.ts';
import { largestIn, outlookOf } from '../etcd/outlook.ts';
import { beginElection, unseatsLeader } from '../etcd/raft.ts';
import { countIdleWork, waitForCores } from '../kernel/processor.ts';
import { SECOND, type Micros } from '../kernel/units.ts';
import { exists } from '../objects/catalog.ts';
import { forgetThrough } from '../objects/history.ts';
import { oldestResumable } from '../cache/ring.ts';
import type { Election } from '../observations.ts';
import type { World } from '../world.ts';
import { commit } from './commit.ts';
import { STORE_COST, STORE_MEMORY, STORE_RESTART } from './costs.ts';
import { takeProgress } from './etcd-watch.ts';
import { lossAt, retransmitDelay } from './network.ts';
import { storeAnswers } from './store-link.ts';

/** Called once a second. */
export function maintainStore(world: World, index: number): void {
  const { dead, withoutQuorum } = world.conditions.stores[index];
  if (dead || withoutQuorum) return;
  const reachOf = (server: number): Reach => {
    if (world.servers[server].phase === 'down') return 'down';
    return storeAnswers(world, world.servers[server], index) ? 'linked' : 'cut-off';
  };
  if (runCompactors(world.stores[index], world.now, reachOf)) forgetHistory(world, index);
  const notifies = world.now % world.setup.stores[index].progressNotifyInterval < SECOND;
  world.setup.resources.forEach(({ store, timeToLive }, resource) => {
    if (store !== index) return;
    if (timeToLive > 0) expireObjects(world, resource);
    for (const server of notifies ? world.servers : []) {
      const cache = server.caches[resource];
      if (cache !== null && server.phase !== 'down') takeProgress(world, server, resource, cache);
    }
  });
  countIdleWork(world.stores[index].processor, STORE_COST.idleSecond * world.setup.stores[index].members);
  watchHeartbeats(world, index);
  watchMemory(world, index);
}

/** The members are alike and share the reads, so they die together. Ranges that were cut are sent again. */
function watchMemory(world: World, index: number): void {
  const store = world.stores[index];
  const { role, memoryBytes } = world.setup.stores[index];
  store.memberBytes = STORE_MEMORY.idle + store.rangePeak * STORE_MEMORY.growth;
  store.rangePeak = store.processor.bytes / world.setup.stores[index].members;
  if (store.memberBytes > memoryBytes && role !== 'aggregated' && world.now >= store.leaderlessUntil)
    elect(world, index, 'out-of-memory', STORE_RESTART);
}

function expireObjects(world: World, resource: number): void {
  expireDue(world.expiries[resource], world.now, (object) => {
    if (exists(world.catalog.collections[resource], object)) commit(world, resource, object, 0, true);
  });
}

/** Drops from the log what neither the store nor any server can still show. */
function forgetHistory(world: World, index: number): void {
  world.setup.resources.forEach(({ store }, resource) => {
    if (store !== index) return;
    const stillShown = world.servers.flatMap(({ caches }) => {
      const cache = caches[resource];
      return cache?.ready ? [oldestResumable(cache.ring)] : [];
    });
    const oldest = Math.min(world.stores[index].compacted - 1, ...stillShown);
    forgetThrough(world.catalog.collections[resource], oldest);
  });
}

/** A leader also falls silent when it gets no processor time, or when its packets are lost. */
function watchHeartbeats(world: World, index: number): void {
  const store = world.stores[index];
  const setup = world.setup.stores[index];
  if (setup.role === 'aggregated' || world.now < store.leaderlessUntil) return;
  const starved = waitForCores(store.processor, world.now, 1);
  if (unseatsLeader(store, setup, starved)) {
    elect(world, index, 'starved', starved);
    return;
  }
  if (lossAt(world, world.now) === 0) return;
  for (let sent = 0; sent < SECOND; sent += setup.heartbeatInterval) {
    // Pre-vote: a follower that alone hears nothing cannot unseat the leader.
    const silence = Math.min(retransmitDelay(world), retransmitDelay(world));
    if (!unseatsLeader(store, setup, silence)) continue;
    elect(world, index, 'lost-packets', silence);
    return;
  }
}

export function elect(world: World, index: number, reason: Election['reason'], silence: Micros): void {
  const store = world.stores[index];
  const setup = world.setup.stores[index];
  // Votes are synced to the WAL, by the candidate and then by the voters.
  const voting = 2 * Math.max((setup.walDisk ?? setup.disk).fsync, world.conditions.stores[index].fsync);
  const stopped = reason === 'leader-stopped' || reason === 'out-of-memory';
  beginElection(store, setup, world.now, voting + (stopped ? silence : 0));
  world.setup.resources.forEach(({ store: own, timeToLive }, resource) => {
    if (own === index) restartLeases(world.expiries[resource], world.now, timeToLive, setup.electionTimeout);
  });
  const { name, electionTimeout } = setup;
  world.observations.push({
    kind: 'election',
    at: world.now,
    store: name,
    reason,
    silence: Math.ceil(silence),
    electionTimeout,
  });
}

export function raiseAlarm(world: World, index: number): void {
  const store = world.stores[index];
  if (store.alarm) return;
  store.alarm = true;
  reportAlarm(world, index);
}

export function reportAlarm(world: World, index: number): void {
  const { name, quotaBytes } = world.setup.stores[index];
  const { fileBytes } = world.stores[index];
  world.observations.push({ kind: 'alarm', at: world.now, store: name, fileBytes, quotaBytes });
}

export function reportSizes(world: World): void {
  world.setup.stores.forEach(({ name, quotaBytes }, index) => {
    const { fileBytes, liveBytes } = world.stores[index];
    const outlook = outlookOf(world.setup, index, liveBytes);
    world.observations.push({
      kind: 'store-size',
      at: world.now,
      store: name,
      quotaBytes,
      fileBytes,
      ...outlook,
      largest: largestIn(world.setup, index),
    });
  });
}
