/** Clients that are cut off. They hear nothing, and only a ping tells them that a connection is dead. */
import type { Profile } from '../clients/profile.ts';
import { NEVER, SECOND, type Micros } from '../kernel/units.ts';
import { NONE, type ApiRequest, type WatchEnd } from '../protocol.ts';
import type { World } from '../world.ts';
import { close, releaseResources, send } from './answers.ts';
import { resetConnection } from './deadlines.ts';
import { continueAfter, exchangesWhere, setTimer, streamOf, waitFor, type Exchange } from './exchange.ts';
import { endStream, keepReading } from './streams.ts';

/** For a caller that is no client of the cluster. */
const LIKE_CLIENT_GO = { http2: true, pingTimeout: 45 * SECOND };

export function transportOf(
  { setup }: World,
  { caller }: ApiRequest,
): Pick<Profile['requests'], 'http2' | 'pingTimeout'> {
  return setup.clients.find(({ name }) => name === caller.client)?.profile.requests ?? LIKE_CLIENT_GO;
}

export function isCutOff({ conditions: { cutClients } }: World, { caller }: ApiRequest): boolean {
  return cutClients.length > 0 && cutClients.includes(caller.client);
}

/** When its client finds a connection dead that has been silent since `from`. */
function noticedAt(world: World, { request }: Exchange, from: Micros): Micros {
  const { pingTimeout } = transportOf(world, request);
  return pingTimeout > 0 ? from + pingTimeout : NEVER;
}

function awaitPing(world: World, exchange: Exchange): void {
  const due = noticedAt(world, exchange, world.now);
  if (due !== NEVER) setTimer(world, exchange, due - world.now, 'watch-lost');
}

export function awaitNetwork(world: World, exchange: Exchange): void {
  exchange.deadline = Math.min(exchange.deadline, noticedAt(world, exchange, world.now));
  waitFor(world, exchange, 'waiting-for-network');
}

/** A watch that is yet to open goes on when its client's partition ends, unless its connection is found dead first. */
export function awaitClient(world: World, exchange: Exchange): void {
  releaseResources(world, exchange);
  waitFor(world, exchange, 'waiting-for-network');
  awaitPing(world, exchange);
}

/** The server is done with the watch, and its client goes on waiting. */
export function withholdEnd(world: World, exchange: Exchange, end: WatchEnd): void {
  releaseResources(world, exchange);
  streamOf(exchange).unheardEnd = end;
  exchange.server = NONE;
  exchange.stage = 'answered';
}

function tellEnd(world: World, exchange: Exchange, { request, how, status, cause }: WatchEnd): void {
  close(world, exchange);
  send(world, { kind: 'watch-end', at: world.now, request, how, status, cause });
}

export function onPingTimeout(world: World, exchange: Exchange): void {
  const { stream, stage } = exchange;
  if (stage === 'waiting-for-network') resetConnection(world, exchange);
  if (!stream?.paused || world.now < noticedAt(world, exchange, stream.cutAt)) return;
  if (stream.unheardEnd === null) endStream(world, exchange, 'reset');
  if (stream.unheardEnd !== null)
    tellEnd(world, exchange, { ...stream.unheardEnd, how: 'reset', status: 0, cause: '' });
}

export function cutOff(world: World, client: string): void {
  for (const exchange of exchangesWhere(world, ({ request }) => request.caller.client === client)) {
    if (exchange.stream === null) continue;
    exchange.stream.paused = true;
    exchange.stream.cutAt = world.now;
    awaitPing(world, exchange);
  }
}

/** TCP sends a clean end again until it arrives, but never a reset. Only a ping draws another. */
export function reconnect(world: World, client: string): void {
  for (const exchange of exchangesWhere(world, ({ request }) => request.caller.client === client)) {
    const { stream, stage, server, request } = exchange;
    if (stream === null) {
      if (stage === 'waiting-for-network')
        continueAfter(world, exchange, 0, server === NONE ? 'request-arrives' : 'request-resumes');
      continue;
    }
    stream.paused = false;
    if (stream.unheardEnd === null) keepReading(world, exchange, stream);
    else if (stream.unheardEnd.how !== 'reset' || transportOf(world, request).pingTimeout > 0)
      tellEnd(world, exchange, stream.unheardEnd);
  }
}
