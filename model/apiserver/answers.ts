/** The end of an exchange: every request gets exactly one answer, and gives back what it held. */
import { receive } from '../clients/index.ts';
import { invariant } from '../kernel/invariant.ts';
import { NONE, reply, type Message, type ReplyFields } from '../protocol.ts';
import type { World } from '../world.ts';
import { HAND_OFFS, ROUND_TRIP, SERVER_COST } from './costs.ts';
import { isEcho } from './echoes.ts';
import { continueAfterTask, liveExchange, setTimer, wake, type Exchange, type Task } from './exchange.ts';
import { freeMemory, spendOn } from './memory.ts';
import { retransmitDelay } from './network.ts';
import { giveUpSeats } from './seats.ts';
import { stopSending } from './sending.ts';

/** Shows a message to the monitors, and hands it to its client. A probe is not of the fleet, and only observes. */
export function send(world: World, message: Message): void {
  if (isEcho(message.request)) return;
  world.observations.push(message);
  if (message.request.caller.id < world.fleet.loops.length) receive(world, message);
}

/** The server's own work on a request, over what any request costs. */
export function serverTask(world: World, exchange: Exchange, work: number, alsoWait = 0): Task {
  const server = world.servers[exchange.server];
  return {
    processor: server.processor,
    work: spendOn(world, exchange, SERVER_COST.request, 0, 1) + work,
    handOffs: HAND_OFFS.server,
    bytes: 0,
    notBefore: world.now + ROUND_TRIP + Math.max(alsoWait, retransmitDelay(world)),
  };
}

/** Answers once the server has done `work` on it. */
export function answerAfter(world: World, exchange: Exchange, work: number, fields: ReplyFields): void {
  exchange.answer = fields;
  continueAfterTask(world, exchange, serverTask(world, exchange, work), 'answer-ready');
}

/** Answers when the client has read the `tail`, and a round trip has passed since the request was sent. */
export function answer(world: World, exchange: Exchange, fields: ReplyFields, tail = 0): void {
  const { request, server } = exchange;
  invariant(exchange.stream === null, 'an open watch has had its answer');
  const early = Math.max(tail, request.at + ROUND_TRIP - world.now);
  if (early > 0) {
    releaseResources(world, exchange);
    exchange.answer = fields;
    exchange.stage = 'answered';
    setTimer(world, exchange, early, 'answer-arrives');
    return;
  }
  close(world, exchange);
  if (exchange.reviews === NONE) send(world, reply(world.now, request, server, fields));
  else concludeReview(world, exchange, fields);
}

export function close(world: World, exchange: Exchange): void {
  invariant(world.exchanges[exchange.slot] === exchange, 'each request ends once');
  releaseResources(world, exchange);
  world.exchanges[exchange.slot] = null;
  world.freeSlots.push(exchange.slot);
}

export function releaseResources(world: World, exchange: Exchange): void {
  if (exchange.server === NONE) return;
  const server = world.servers[exchange.server];
  giveUpSeats(world, server, exchange);
  freeMemory(server, exchange);
  stopSending(world, server, exchange);
}

function concludeReview(world: World, review: Exchange, { status }: ReplyFields): void {
  const reviewed = liveExchange(world, review.reviews, review.request.id);
  if (reviewed === null) return;
  if (status !== 201) {
    answer(world, reviewed, { status: 500, cause: 'authorization-failed', source: 'backend' });
    return;
  }
  reviewed.reviewed = true;
  wake(world, reviewed);
}
