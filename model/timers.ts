/** What each of the control plane's timers does. */
import { answer } from './apiserver/answers.ts';
import { arrive } from './apiserver/connections.ts';
import { onPingTimeout } from './apiserver/cut-off.ts';
import { decodeCheck } from './apiserver/consistency-check.ts';
import { onDeadline } from './apiserver/deadlines.ts';
import { answerOf, liveExchange, selectionOf, streamOf, type Exchange } from './apiserver/exchange.ts';
import { catchUp, takeProgress } from './apiserver/etcd-watch.ts';
import { beginFill, completeFill, decodeFill } from './apiserver/fill.ts';
import { onInitialEventsWritten } from './apiserver/initial-events.ts';
import { crash, listen, start, stop, writeOwnLease } from './apiserver/lifecycle.ts';
import { decodeOwnList, exitUnlessRepaired, sendOwnList } from './apiserver/own-lists.ts';
import { releaseLingering, timeOutInQueue } from './apiserver/seats.ts';
import { serve } from './apiserver/serve.ts';
import type { Server } from './apiserver/server.ts';
import { drain, exit, followShutdown } from './apiserver/shutdown.ts';
import { storeOf } from './apiserver/store-link.ts';
import { onRangeRead } from './apiserver/store-reads.ts';
import { elect } from './apiserver/store-upkeep.ts';
import { endStream, endStreams, onWatchDue, onWatchRead } from './apiserver/streams.ts';
import { onWriteCommits } from './apiserver/writes.ts';
import type { Cache } from './cache/cache.ts';
import { endFault } from './faults/active.ts';
import { onProcessorTimer } from './kernel/processor.ts';
import { takeSample, tick } from './tick.ts';
import type { World } from './world.ts';

type Fire = (world: World, id: number, token: number) => void;

/** Its `id` is the exchange's slot, and its `token` the request's id. */
function ofExchange(fire: (world: World, exchange: Exchange) => void, evenIfAnswered = false): Fire {
  return (world, slot, request) => {
    const exchange = liveExchange(world, slot, request);
    if (exchange !== null && (evenIfAnswered || exchange.stage !== 'answered')) fire(world, exchange);
  };
}

/** Its `id` is a `cacheId`, and its `token` the cache's `fillToken`. */
function ofCache(fire: (world: World, server: Server, resource: number, cache: Cache) => void): Fire {
  return (world, id, token) => {
    const resources = world.setup.resources.length;
    const server = world.servers[Math.floor(id / resources)];
    const cache = server.caches[id % resources];
    if (cache?.fillToken === token && server.phase !== 'down') fire(world, server, id % resources, cache);
  };
}

/** Its `id` is the server, and its `token` the server's `epoch`. */
function ofServer(fire: (world: World, server: Server) => void): Fire {
  return (world, index, epoch) => {
    if (world.servers[index].epoch === epoch) fire(world, world.servers[index]);
  };
}

/** Its `id` is a `listId`, and its `token` the server's `epoch`. */
function ofOwnList(fire: (world: World, server: Server, place: number) => void): Fire {
  return (world, id, epoch) => {
    const server = world.servers[id % world.servers.length];
    if (server.epoch === epoch) fire(world, server, Math.floor(id / world.servers.length));
  };
}

const EXCHANGE_TIMERS = {
  'request-arrives': ofExchange(arrive),
  'request-resumes': ofExchange(serve),
  'queue-timeout': ofExchange((world, exchange) => {
    if (exchange.stage === 'queued') answer(world, exchange, timeOutInQueue(world, exchange));
  }),
  deadline: ofExchange(onDeadline),
  'revision-read': ofExchange((world, exchange) => {
    exchange.needs = world.stores[storeOf(world, selectionOf(world, exchange).resource)].revision;
    serve(world, exchange);
  }),
  'freshness-timeout': ofExchange((world, exchange) => {
    if (exchange.stage === 'waiting-for-cache') serve(world, exchange);
  }),
  'range-read': ofExchange(onRangeRead),
  'write-commits': ofExchange(onWriteCommits),
  'answer-ready': ofExchange((world, exchange) => answer(world, exchange, answerOf(exchange), exchange.tail)),
  'answer-arrives': ofExchange((world, exchange) => answer(world, exchange, answerOf(exchange)), true),
  'initial-events-written': ofExchange((world, exchange) =>
    onInitialEventsWritten(world, exchange, streamOf(exchange)),
  ),
  'watch-due': ofExchange((world, exchange) => onWatchDue(world, exchange, streamOf(exchange))),
  'watch-read': ofExchange((world, exchange) => onWatchRead(world, exchange, streamOf(exchange))),
  'watch-drained': ofExchange((world, exchange) => endStream(world, exchange, 'closed')),
  'watch-lost': ofExchange(onPingTimeout, true),
};

const OTHER_TIMERS = {
  'watchers-closed': ofCache((world, _server, _resource, cache) =>
    endStreams(world, cache.watchers, 'closed'),
  ),
  'fill-due': ofCache(beginFill),
  'fill-read': ofCache(decodeFill),
  'fill-decoded': ofCache((world, server, resource, cache) => {
    if (completeFill(world, server, resource, cache)) catchUp(world, server, resource, cache);
  }),
  'progress-arrives': ofCache(takeProgress),
  'etcd-watch-resumes': ofCache((world, server, resource, cache) => {
    cache.etcdWatchStalled = false;
    catchUp(world, server, resource, cache);
  }),
  'check-read': ofCache(decodeCheck),
  // Only the processor time of a check matters.
  'check-done': (): void => undefined,

  'own-list-due': ofOwnList(sendOwnList),
  'own-list-read': ofOwnList(decodeOwnList),
  'own-list-done': ofOwnList((_world, server, place) => (server.ownLists[place].done = true)),
  'repair-overdue': ofServer(exitUnlessRepaired),

  'server-drains': ofServer(drain),
  'server-lingers': ofServer(followShutdown),
  'server-exits': ofServer(exit),
  'server-killed': ofServer((world, server) => stop(world, server, 'restarted')),
  'server-starts': ofServer(start),
  'server-listens': ofServer(listen),
  'own-lease-due': ofServer(writeOwnLease),
  'out-of-memory': ofServer((world, server) => {
    takeSample(world);
    crash(world, server, 'out-of-memory');
  }),

  'seats-released': (world, id, request): void => releaseLingering(world, world.servers[id], request),
  'server-cpu': (world, id, token): void => onProcessorTimer(world, world.servers[id].processor, token),
  'store-cpu': (world, id, token): void => onProcessorTimer(world, world.stores[id].processor, token),
  'wal-stalled': (world, id, term): void => {
    if (world.stores[id].term === term) elect(world, id, 'slow-wal', world.stores[id].patience);
  },
  collected: (): void => {},
  'fault-ends': endFault,
  tick,
} satisfies Record<string, Fire>;

export type ExchangeTimerKind = keyof typeof EXCHANGE_TIMERS;
export type ControlPlaneTimerKind = ExchangeTimerKind | keyof typeof OTHER_TIMERS;

export const CONTROL_PLANE_TIMERS = new Map<string, Fire>(
  Object.entries({ ...EXCHANGE_TIMERS, ...OTHER_TIMERS }),
);
