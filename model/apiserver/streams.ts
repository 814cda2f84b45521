/** Open watches: their events, their bookmarks, slow readers, and their end. */
import { oldestResumable } from '../cache/ring.ts';
import { addWatcher, allWatchers, isOverrun, removeWatcher, roomOf, slotsOf } from '../cache/watchers.ts';
import type { Watchers } from '../cache/watchers.ts';
import { present } from '../kernel/invariant.ts';
import { runShort } from '../kernel/processor.ts';
import { MINUTE, SECOND, type Micros } from '../kernel/units.ts';
import { eachOnce } from '../objects/history.ts';
import { NONE, writesIn, type Caller, type Cause, type Change, type WatchEnd } from '../protocol.ts';
import type { World } from '../world.ts';
import { close, send } from './answers.ts';
import { recordOf } from './callers.ts';
import { costsOf } from './costs.ts';
import { isCutOff, withholdEnd } from './cut-off.ts';
import { exchangeAt, exchangesWhere, selectionOf, setTimer, streamOf, type Exchange } from './exchange.ts';
import { cutInitialEvents, deliverInitialEvents, type Backlog } from './initial-events.ts';
import { spend } from './memory.ts';
import { setupOf, type Server } from './server.ts';

const BOOKMARK_PERIOD = MINUTE;
const BOOKMARK_BEFORE_TIMEOUT = 2 * SECOND;

export interface Stream {
  readonly fromCache: boolean;
  /** Changes up to this revision are not sent. */
  readonly start: number;
  readonly queue: number;
  /** When its queues are full it is not dropped, but goes on from the ring (WatchCacheStallResume). */
  readonly resumes: boolean;
  /** The time that the client takes over each event; 0 when it keeps up with anything. */
  readonly readTime: Micros;
  bookmarked: boolean;
  backlog: Backlog | null;
  /** Events that the client has yet to read: a change is there once for each write that it stands for. */
  unread: Change[];
  /** The client reads nothing for now. */
  paused: boolean;
  /** When its client was last cut off. */
  cutAt: Micros;
  /** How it ended on the server, while its client has not heard. */
  unheardEnd: WatchEnd | null;
  reading: boolean;
  /** It fell too far behind: it gets no more events, and ends when the client has read the rest. */
  dropped: boolean;
}

export function startStream(
  world: World,
  exchange: Exchange,
  fromCache: boolean,
  start: number,
  queue: number,
  firstBookmarkIn = BOOKMARK_PERIOD,
): Stream {
  const { watchEventsPerSecond } = recordOf(world, exchange.request.caller);
  const readTime = watchEventsPerSecond > 0 ? SECOND / watchEventsPerSecond : 0;
  const stream = {
    fromCache,
    start,
    queue,
    resumes: fromCache && setupOf(world, world.servers[exchange.server]).behavior.gates.WatchCacheStallResume,
    readTime,
    bookmarked: false,
    backlog: null,
    unread: [],
    paused: false,
    cutAt: 0,
    unheardEnd: null,
    reading: false,
    dropped: false,
  };
  exchange.stream = stream;
  exchange.stage = 'streaming';
  addWatcher(
    originOf(world, exchange).watchers,
    selectionOf(world, exchange),
    exchange.slot,
    exchange.request.weight,
  );
  setWatchTimer(world, exchange, firstBookmarkIn);
  return stream;
}

/** The cache or the store that an open watch is served from. */
export function originOf(world: World, exchange: Exchange): { revision: number; watchers: Watchers } {
  const server = world.servers[exchange.server];
  const { resource } = selectionOf(world, exchange);
  return (streamOf(exchange).fromCache && server.caches[resource]) || server.storeWatches[resource];
}

/** Sends a change to each watch that selects its object. */
export function dispatch(world: World, server: Server, watchers: Watchers, change: Change): void {
  let sent = 0;
  for (const selection of change.selections) {
    const slots = slotsOf(watchers, selection);
    if (slots === null) continue;
    // Backwards, because a watch that is dropped gives its place to the last one.
    for (let place = slots.length - 1; place >= 0; place--) {
      const exchange = exchangeAt(world, slots[place]);
      const stream = streamOf(exchange);
      if (change.revision <= stream.start) continue;
      sent += exchange.request.weight;
      if (stream.unread.length > 0 && !stream.resumes && hasNoRoom(stream, change)) {
        stream.dropped = true;
        removeWatcher(watchers, world.catalog.selections[selection], exchange.slot, exchange.request.weight);
        cutInitialEvents(world, exchange, stream);
      } else offer(world, exchange, stream, change);
    }
  }
  if (sent === 0) return;
  const { deliver } = costsOf(world.setup.resources[world.catalog.selections[change.selections[0]].resource]);
  runShort(
    server.processor,
    world.now,
    spend(world, server, deliver, change.bytes, sent * writesIn(change)),
    0,
  );
}

/** Initial events fill the connection and the second of a watcher's queues. */
function hasNoRoom({ backlog, fromCache, queue, unread }: Stream, { bytes }: Change): boolean {
  return fromCache && backlog?.writing ? unread.length >= queue : isOverrun(queue, unread.length, bytes);
}

function isBehind({ unread, backlog }: Stream): boolean {
  return unread.length > 0 || backlog !== null;
}

export function offer(world: World, exchange: Exchange, stream: Stream, change: Change): void {
  if (stream.readTime === 0 && !stream.paused && !isBehind(stream)) {
    send(world, { kind: 'watch-event', at: world.now, request: exchange.request, change });
    return;
  }
  for (let left = writesIn(change); left > 0; left--) stream.unread.push(change);
  keepReading(world, exchange, stream);
}

export function keepReading(world: World, exchange: Exchange, stream: Stream): void {
  if (stream.reading || stream.paused || !isBehind(stream)) return;
  stream.reading = true;
  setTimer(world, exchange, stream.readTime, 'watch-read');
}

export function onWatchRead(world: World, exchange: Exchange, stream: Stream): void {
  stream.reading = false;
  if (stream.paused) return;
  const { backlog } = stream;
  stream.backlog = null;
  if (backlog !== null) deliverInitialEvents(world, exchange, backlog.view);
  if (stream.resumes && !stream.dropped) dropIfBehindRing(world, exchange, stream);
  const read = stream.unread.splice(0, stream.readTime > 0 ? 1 : stream.unread.length);
  for (const change of eachOnce(read, stream.unread.at(0))) {
    send(world, { kind: 'watch-event', at: world.now, request: exchange.request, change });
  }
  if (!stream.dropped || stream.unread.length > 0) keepReading(world, exchange, stream);
  else if (stream.resumes) endStream(world, exchange, 'error', 410, 'expired');
  else endStream(world, exchange, 'closed');
}

/** What does not fit a watcher's queues is only in the ring, which may have lost it (`resyncWatchers`, 1.38). */
function dropIfBehindRing(world: World, exchange: Exchange, stream: Stream): void {
  const selection = selectionOf(world, exchange);
  const cache = present(world.servers[exchange.server].caches[selection.resource], 'the watch is on a cache');
  const room = roomOf(stream.queue, world.setup.resources[selection.resource].objectBytes);
  if (stream.unread.length <= room || stream.unread[room - 1].revision >= oldestResumable(cache.ring)) return;
  stream.unread = stream.unread.slice(0, room);
  stream.dropped = true;
  removeWatcher(cache.watchers, selection, exchange.slot, exchange.request.weight);
}

/** One timer serves a watch's bookmarks and its timeout (`cacheWatcher.nextBookmarkTime`, 1.30–1.37). */
function setWatchTimer(world: World, exchange: Exchange, nextBookmarkIn: Micros): void {
  const left = exchange.deadline - world.now;
  const bookmarksLeft = exchange.request.bookmarks && left > BOOKMARK_BEFORE_TIMEOUT;
  const delay = bookmarksLeft ? Math.min(nextBookmarkIn, left - BOOKMARK_BEFORE_TIMEOUT) : left;
  setTimer(world, exchange, Math.max(0, delay), 'watch-due');
}

export function onWatchDue(world: World, exchange: Exchange, stream: Stream): void {
  if (world.now >= exchange.deadline) {
    endStream(world, exchange, 'closed');
    return;
  }
  if (stream.fromCache && !stream.paused && !stream.dropped && !isBehind(stream)) {
    const { revision } = originOf(world, exchange);
    const news = revision > stream.start || (revision === stream.start && !stream.bookmarked);
    if (news) sendBookmark(world, exchange, revision);
    stream.bookmarked ||= news;
  }
  setWatchTimer(world, exchange, BOOKMARK_PERIOD);
}

export function sendBookmark(world: World, { request }: Exchange, revision: number): void {
  send(world, { kind: 'bookmark', at: world.now, request, revision });
}

export function endStream(
  world: World,
  exchange: Exchange,
  how: WatchEnd['how'],
  status = 0,
  cause: Cause = '',
): void {
  const { request } = exchange;
  const { dropped, unheardEnd } = streamOf(exchange);
  if (!dropped && unheardEnd === null) {
    removeWatcher(
      originOf(world, exchange).watchers,
      selectionOf(world, exchange),
      exchange.slot,
      exchange.request.weight,
    );
  }
  // A watch can outlast its connection's turn, on a server that has stopped listening.
  if (how === 'reset' && world.connections[request.caller.process] === exchange.server)
    world.connections[request.caller.process] = NONE;
  const end: WatchEnd = { kind: 'watch-end', at: world.now, request, how, status, cause };
  if (how !== 'hung-up' && isCutOff(world, request)) {
    withholdEnd(world, exchange, end);
    return;
  }
  close(world, exchange);
  if (how === 'hung-up') world.observations.push(end);
  else send(world, end);
}

export function endStreams(
  world: World,
  watchers: Watchers,
  how: WatchEnd['how'],
  status = 0,
  cause: Cause = '',
): void {
  for (const slot of allWatchers(watchers)) endStream(world, exchangeAt(world, slot), how, status, cause);
}

export function endWatches(world: World, how: 'closed' | 'reset', of: (caller: Caller) => boolean): void {
  const watches = exchangesWhere(world, ({ stage, request }) => stage === 'streaming' && of(request.caller));
  for (const watch of watches) endStream(world, watch, how);
}
