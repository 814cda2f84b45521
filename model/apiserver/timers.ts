/** What each of an exchange's, a cache's and a server's timers does. */
import type { World, CacheTimerKind, ExchangeTimerKind, ServerTimerKind } from '../world.ts';
import { answer } from './answers.ts';
import { arrive, DEAD_CONNECTION_NOTICED } from './connections.ts';
import { onDeadline, resetConnection } from './deadlines.ts';
import { answerOf, liveExchange, selectionOf, streamOf } from './exchange.ts';
import { catchUp, takeProgress } from './etcd-watch.ts';
import { beginFill, completeFill, decodeFill } from './fill.ts';
import { crash, drain, listen, start, stop, writeOwnLease } from './lifecycle.ts';
import { timeOutInQueue } from './seats.ts';
import { serve } from './serve.ts';
import { storeOf } from './store-link.ts';
import { onRangeRead } from './store-reads.ts';
import { endStream, endStreams, onWatchDue, onWatchRead } from './streams.ts';
import { onWriteCommits } from './writes.ts';

export function onExchangeTimer(world: World, kind: ExchangeTimerKind, slot: number, request: number): void {
  const exchange = liveExchange(world, slot, request);
  if (exchange === null || (exchange.stage === 'answered' && kind !== 'answer-arrives')) return;
  const { stream, stage } = exchange;
  switch (kind) {
    case 'write-commits':
      return onWriteCommits(world, exchange);
    case 'answer-ready':
    case 'answer-arrives':
      return answer(world, exchange, answerOf(exchange));
    case 'request-arrives':
      return arrive(world, exchange);
    case 'request-resumes':
      return serve(world, exchange);
    case 'queue-timeout':
      if (stage === 'queued') answer(world, exchange, timeOutInQueue(world, exchange));
      return;
    case 'deadline':
      return onDeadline(world, exchange);
    case 'revision-read':
      exchange.needs = world.stores[storeOf(world, selectionOf(world, exchange).resource)].revision;
      return serve(world, exchange);
    case 'freshness-timeout':
      if (stage === 'waiting-for-cache') serve(world, exchange);
      return;
    case 'range-read':
      return onRangeRead(world, exchange);
    case 'watch-due':
      return onWatchDue(world, exchange, streamOf(exchange));
    case 'watch-read':
      return onWatchRead(world, exchange, streamOf(exchange));
    case 'watch-drained':
      return endStream(world, exchange, 'closed');
    case 'watch-lost':
      if (stage === 'waiting-for-network') resetConnection(world, exchange);
      else if (stream?.paused && world.now >= stream.cutAt + DEAD_CONNECTION_NOTICED)
        endStream(world, exchange, 'reset');
      return;
    default:
      return kind satisfies never;
  }
}

export function onCacheTimer(world: World, kind: CacheTimerKind, id: number, token: number): void {
  const resources = world.setup.resources.length;
  const server = world.servers[Math.floor(id / resources)];
  const resource = id % resources;
  const cache = server.caches[resource];
  if (cache?.fillToken !== token || server.phase === 'down') return;
  switch (kind) {
    case 'watchers-closed':
      return endStreams(world, cache.watchers, 'closed');
    case 'fill-due':
      return beginFill(world, server, resource, cache);
    case 'fill-read':
      return decodeFill(world, server, resource, cache);
    case 'fill-decoded':
      if (completeFill(world, server, resource, cache)) catchUp(world, server, resource, cache);
      return;
    case 'progress-arrives':
      return takeProgress(world, server, resource, cache);
    case 'etcd-watch-resumes':
      cache.etcdWatchStalled = false;
      return catchUp(world, server, resource, cache);
    default:
      return kind satisfies never;
  }
}

export function onServerTimer(world: World, kind: ServerTimerKind, index: number, epoch: number): void {
  const server = world.servers[index];
  if (server.epoch !== epoch) return;
  switch (kind) {
    case 'server-drains':
      return drain(world, server);
    case 'server-exits':
      return stop(world, server, 'restarted');
    case 'server-starts':
      return start(world, server);
    case 'server-listens':
      return listen(world, server);
    case 'own-lease-due':
      return writeOwnLease(world);
    case 'out-of-memory':
      return crash(world, server, 'out-of-memory');
    default:
      return kind satisfies never;
  }
}
