/** From a client to a server: the balancer, and connections that stay where they landed. */
import { countIdleWork } from '../kernel/processor.ts';
import { fraction } from '../kernel/random.ts';
import { NEVER, SECOND } from '../kernel/units.ts';
import { NONE, reply, type ApiRequest } from '../protocol.ts';
import type { World } from '../world.ts';
import { answer, close } from './answers.ts';
import { flowFor, recordOf } from './callers.ts';
import { SERVER_COST } from './costs.ts';
import { awaitNetwork, isCutOff, transportOf } from './cut-off.ts';
import { deadlineOf } from './deadlines.ts';
import { flowOfPart, isEcho, splits } from './echoes.ts';
import { continueAfter, exchangesWhere, liveExchange, openExchange, waitFor, wake } from './exchange.ts';
import type { Exchange } from './exchange.ts';
import { awaitsIntake, takeIn } from './intake.ts';
import { spend } from './memory.ts';
import { askForSeats, workOf } from './seats.ts';
import { isListening, setupOf, type Server } from './server.ts';
import { endStream } from './streams.ts';

/** client-go's `TLSHandshakeTimeout`, 1.30–1.37. */
const HANDSHAKE_TIMEOUT = 10 * SECOND;
/** In seconds. The answer also closes the connection (`WithRetryAfter`, 1.30–1.37). */
const SHUTDOWN_RETRY_AFTER = 5;

export function accept(world: World, request: ApiRequest): void {
  world.observations.push(request);
  const exchange = openExchange(world, request);
  recordOf(world, request.caller).slot = exchange.slot;
  if (isCutOff(world, request)) awaitNetwork(world, exchange);
  else arrive(world, exchange);
}

export function arrive(world: World, exchange: Exchange): void {
  const { request } = exchange;
  const server = connect(world, request);
  if (server === undefined) {
    if (isStarting(world, recordOf(world, request.caller).local)) awaitHandshake(world, exchange);
    else answer(world, exchange, { status: 0, cause: 'refused' });
    return;
  }
  exchange.server = server.index;
  if (awaitsIntake(world, server, exchange)) return;
  if (server.phase === 'refusing') {
    dropConnection(world, request);
    answer(world, exchange, { status: 429, cause: 'shutting-down', retryAfter: SHUTDOWN_RETRY_AFTER });
    return;
  }
  exchange.user = recordOf(world, request.caller).user;
  exchange.deadline = deadlineOf(world, server, request);
  exchange.deadlineSet = false;
  const flow = flowFor(world, server, request);
  const work = flow && workOf(world, server, exchange, flow);
  if (work && splits(world, server, exchange, flow, work)) return;
  if (sendsGoaway(world, server, request)) dropConnection(world, request);
  if (flow === null || work === null) {
    wake(world, exchange);
    return;
  }
  const refusal = askForSeats(world, server, exchange, flowOfPart(world, server, exchange, flow), work);
  if (refusal !== null) answer(world, exchange, refusal);
}

/** What is open stays, and the next request makes a new connection (`WithProbabilisticGoaway`, 1.30–1.37). */
function sendsGoaway(world: World, server: Server, request: ApiRequest): boolean {
  const { goawayChance } = setupOf(world, server);
  return (
    goawayChance > 0 &&
    !isEcho(request) &&
    fraction(world.random) < goawayChance &&
    transportOf(world, request).http2
  );
}

/** A process opens its port first of all, so a client that dials it directly is not refused, but waits. */
function isStarting({ servers }: World, index: number): boolean {
  return index !== NONE && servers[index].phase === 'down' && servers[index].nextStart.dialingSince !== NEVER;
}

function awaitHandshake(world: World, exchange: Exchange): void {
  exchange.deadline = Math.min(exchange.deadline, world.now + HANDSHAKE_TIMEOUT);
  exchange.deadlineSet = false;
  waitFor(world, exchange, 'waiting-for-network');
}

/** Takes the requests that have waited for the server to listen. */
export function acceptWaiting(world: World, { index }: Server): void {
  const waiting = exchangesWhere(
    world,
    ({ stage, server, request }) =>
      stage === 'waiting-for-network' &&
      server === NONE &&
      recordOf(world, request.caller).local === index &&
      !isCutOff(world, request),
  );
  for (const exchange of waiting) continueAfter(world, exchange, 0, 'request-arrives');
}

/** The server at the end of the caller's connection. A process keeps one until it breaks. */
export function connect(world: World, { caller }: ApiRequest): Server | undefined {
  const { spread, local } = recordOf(world, caller);
  if (spread) return serverToDial(world, local);
  const { connections, servers } = world;
  while (connections.length <= caller.process) connections.push(NONE);
  if (connections[caller.process] !== NONE) return servers[connections[caller.process]];
  const server = serverToDial(world, local);
  if (server === undefined) return undefined;
  connections[caller.process] = server.index;
  server.memory.handshakes += caller.processWeight;
  const work = spend(world, server, SERVER_COST.handshake, 0, caller.processWeight);
  takeIn(world, server, work);
  countIdleWork(server.processor, work);
  return server;
}

function serverToDial(world: World, local: number): Server | undefined {
  if (local === NONE) return nextReadyServer(world);
  return isListening(world.servers[local]) ? world.servers[local] : undefined;
}

/** The balancer takes the ready servers in turn, and refuses the connection when there is none. */
function nextReadyServer(world: World): Server | undefined {
  const { servers } = world;
  for (let tried = 0; tried < servers.length; tried++) {
    const server = servers[world.balanced++ % servers.length];
    if (server.ready && isListening(server)) return server;
  }
  return undefined;
}

export function dropConnection({ connections }: World, { caller }: ApiRequest): void {
  if (caller.process < connections.length) connections[caller.process] = NONE;
}

export function disconnectFrom(world: World, { index }: Server): void {
  world.connections = world.connections.map((server) => (server === index ? NONE : server));
}

/** The client has gone, so only the monitors hear the end of its request. */
export function hangUp(world: World, request: ApiRequest): void {
  const { slot } = recordOf(world, request.caller);
  const exchange =
    liveExchange(world, slot, request.id) ??
    exchangesWhere(world, (open) => open.request.id === request.id && open.reviews === NONE).at(0);
  if (exchange === undefined) return;
  if (exchange.server !== NONE) world.connections[request.caller.process] = NONE;
  if (exchange.stream !== null) {
    endStream(world, exchange, 'hung-up');
    return;
  }
  close(world, exchange);
  world.observations.push(reply(world.now, request, exchange.server, { status: 0, cause: 'hung-up' }));
}
