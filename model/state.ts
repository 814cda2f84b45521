/** A cluster in its steady state, built directly: warm caches, open watches, staggered timers. */
import { availableBackend } from './apiserver/aggregation.ts';
import { recordOf } from './apiserver/callers.ts';
import { connect } from './apiserver/connections.ts';
import { planChecks } from './apiserver/consistency-check.ts';
import { deadlineOf } from './apiserver/deadlines.ts';
import { openExchange, selectionOf } from './apiserver/exchange.ts';
import { settleMemory } from './apiserver/memory.ts';
import { runningServer, type Server } from './apiserver/server.ts';
import { reportAlarm, reportSizes } from './apiserver/store-upkeep.ts';
import { startStream } from './apiserver/streams.ts';
import { STORE_WATCH_QUEUE } from './apiserver/watches.ts';
import { markFilled } from './cache/cache.ts';
import { emptyRing } from './cache/ring.ts';
import { queueLength } from './cache/watchers.ts';
import { emptyFleet, reportSteadyRate, startSteady } from './clients/index.ts';
import { steadyExpiry } from './etcd/expiry.ts';
import { declaredRates } from './etcd/outlook.ts';
import { FIRST_REVISION, steadyStore } from './etcd/store.ts';
import { calmConditions } from './faults/conditions.ts';
import { emptyAgenda } from './kernel/agenda.ts';
import { present } from './kernel/invariant.ts';
import { between, randomStream } from './kernel/random.ts';
import { MINUTE, SECOND } from './kernel/units.ts';
import { createCatalog } from './objects/catalog.ts';
import type { ApiRequest } from './protocol.ts';
import type { Setup } from './setup.ts';
import { after, type World } from './world.ts';

export type State = World;

export function initialState(setup: Setup, seed: number, { samples = false, isFast = false } = {}): State {
  const random = randomStream(seed, 'servers');
  const world: World = {
    setup,
    seed,
    isFast,
    now: 0,
    agenda: emptyAgenda(),
    events: 0,
    fullestMemory: 0,
    sampling: samples,
    random,
    observations: [],
    outbox: [],
    catalog: createCatalog(setup),
    fleet: emptyFleet(),
    stores: setup.stores.map((_, index) => steadyStore(setup, index, seed)),
    expiries: setup.resources.map(steadyExpiry),
    servers: Array.from({ length: setup.serverCount }, (_, index) => warmServer(setup, index, seed)),
    backends: setup.stores.map(({ role }) =>
      role === 'aggregated' ? availableBackend(between(random, 0, 30 * SECOND)) : null,
    ),
    servicesWithoutPods: [],
    webhookMatches: [],
    exchanges: [],
    freeSlots: [],
    callers: [],
    users: {},
    userCount: 0,
    connections: [],
    balanced: 0,
    faults: [],
    faultsStarted: 0,
    losses: [],
    conditions: calmConditions(setup),
  };
  for (const { name, servedBy, cached, store } of setup.resources) {
    world.observations.push({
      kind: 'resource',
      at: 0,
      resource: name,
      servedBy,
      cached,
      store: setup.stores[store].name,
    });
  }
  reportSizes(world);
  world.stores.forEach(({ alarm }, index) => {
    if (alarm) reportAlarm(world, index);
  });
  for (const server of world.servers) settleMemory(world, server);
  const revisions = setup.resources.map(() => FIRST_REVISION);
  for (const watch of startSteady(world, revisions)) adopt(world, watch);
  reportSteadyRate(world);
  for (const server of world.servers) {
    // The handshakes of the connections that were just placed happened long ago.
    server.intakeFreeAt = 0;
    server.processor.accepted = 0;
    settleMemory(world, server);
    planChecks(world, server, 'steady');
  }
  after(world, SECOND, 'tick', 0, 0);
  return world;
}

function warmServer(setup: Setup, index: number, seed: number): Server {
  const server = runningServer(setup, index, seed);
  server.caches.forEach((cache, resource) => {
    server.storeWatches[resource].revision = FIRST_REVISION;
    if (cache === null) return;
    const { updates, creates, deletes } = declaredRates(setup, resource);
    cache.ring = emptyRing(setup.server, updates + creates + deletes);
    markFilled(cache, FIRST_REVISION);
    if (updates + deletes > 0) cache.ring.earlier = cache.ring.capacity;
  });
  return server;
}

function adopt(world: World, request: ApiRequest): void {
  const exchange = openExchange(world, request);
  const server = present(connect(world, request), 'a steady cluster has a ready server');
  const selection = selectionOf(world, exchange);
  const cache = server.caches[selection.resource];
  const queue =
    cache === null ? STORE_WATCH_QUEUE : queueLength(cache.ring, selection, request.caller.resource);
  recordOf(world, request.caller).slot = exchange.slot;
  exchange.server = server.index;
  exchange.deadline = deadlineOf(world, server, request);
  startStream(world, exchange, cache !== null, FIRST_REVISION, queue, between(world.random, 1, MINUTE));
  world.observations.push({
    kind: 'watch-adopted',
    at: 0,
    request,
    server: server.index,
    revision: FIRST_REVISION,
  });
}
