/** One request on its way through a server, and the ways in which it can wait. */
import type { Flow } from '../apf/classify.ts';
import type { Grant } from '../apf/limiter.ts';
import { present } from '../kernel/invariant.ts';
import { runShort, startJob, TIME_SLICE, type Processor } from '../kernel/processor.ts';
import { NEVER, type Micros } from '../kernel/units.ts';
import type { Selection } from '../objects/catalog.ts';
import { NONE, type ApiRequest, type ReplyFields } from '../protocol.ts';
import type { ControlPlaneTimerKind, ExchangeTimerKind } from '../timers.ts';
import { after, type World } from '../world.ts';
import type { Stream } from './streams.ts';

/** `working` has a timer set that will take it on. The `waiting-for` stages need waking. */
export type Stage =
  | 'waiting-for-network'
  | 'queued'
  | 'working'
  | 'waiting-for-cache'
  | 'waiting-for-store'
  | 'waiting-for-review'
  | 'answered'
  | 'streaming';

export interface Exchange {
  readonly slot: number;
  readonly request: ApiRequest;
  /** For an aggregated server's access review: the slot of the request that it is about. */
  readonly reviews: number;
  /** Of the requests that a weighted one stands for, it carries `count` from the `first` on. */
  first: number;
  count: number;
  isPart: boolean;
  waitedForIntake: boolean;
  server: number;
  stage: Stage;
  /** When the client or the server gives up on it. */
  deadline: Micros;
  deadlineSet: boolean;

  user: number;
  flow: Flow | null;
  /** Its width, while it holds or waits for seats; otherwise 0. */
  seats: number;
  /** What that adds to its user's demand. */
  demand: number;
  grant: Grant | null;
  heldFor: '' | 'heldForCache' | 'heldForBackend' | 'heldForEvents';
  /** What the level looked like when it had to wait. */
  arrival: {
    readonly at: Micros;
    readonly userSeats: number;
    readonly activeUsers: number;
    readonly limit: number;
  } | null;

  /** It has been through authorization here, and on its aggregated server if it has one. */
  authorized: boolean;
  reviewed: boolean;
  /** The admission webhooks before this one have had their say. */
  nextWebhook: number;
  /** The revision that its cache must reach; NONE until that is known. */
  needs: number;
  /** When it stops waiting for that. */
  freshBy: Micros;
  /** The etcd term in which its write was proposed. */
  term: number;
  /** The work of opening its watch has been done. */
  prepared: boolean;
  /** The objects that etcd is reading for it, and the most of them in one reply. */
  scanned: number;
  largestBatch: number;
  bytesHeld: number;
  /** The bytes a second that it takes of the server's link. */
  sendingRate: number;
  /** How long its client goes on reading after the server has written the last of it. */
  tail: Micros;
  answer: ReplyFields | null;
  stream: Stream | null;
}

export function openExchange(world: World, request: ApiRequest, reviews = NONE): Exchange {
  const slot = world.freeSlots.pop() ?? world.exchanges.length;
  const exchange: Exchange = {
    slot,
    request,
    reviews,
    first: 0,
    count: request.weight,
    isPart: false,
    waitedForIntake: false,
    server: NONE,
    stage: 'working',
    deadline: request.timeout > 0 ? request.at + request.timeout : NEVER,
    deadlineSet: false,
    user: NONE,
    flow: null,
    seats: 0,
    demand: 0,
    grant: null,
    heldFor: '',
    arrival: null,
    authorized: false,
    reviewed: false,
    nextWebhook: 0,
    needs: NONE,
    freshBy: NEVER,
    term: 0,
    prepared: false,
    scanned: 0,
    largestBatch: 0,
    bytesHeld: 0,
    sendingRate: 0,
    tail: 0,
    answer: null,
    stream: null,
  };
  world.exchanges[slot] = exchange;
  return exchange;
}

export function exchangeAt(world: World, slot: number): Exchange {
  return present(world.exchanges[slot], 'a slot that is referred to holds an exchange');
}

export function streamOf({ stream }: Exchange): Stream {
  return present(stream, 'only an open watch is sent anything');
}

export function answerOf({ answer }: Exchange): ReplyFields {
  return present(answer, 'an answer is decided before it is sent');
}

/** The exchange that a timer or a waiting list refers to, unless it has ended. */
export function liveExchange(world: World, slot: number, request: number): Exchange | null {
  const exchange = world.exchanges[slot];
  return exchange !== null && exchange.request.id === request ? exchange : null;
}

export function exchangesWhere(world: World, test: (exchange: Exchange) => boolean): Exchange[] {
  return world.exchanges.filter((exchange): exchange is Exchange => exchange !== null && test(exchange));
}

export function selectionOf(world: World, { request }: Exchange): Selection {
  return world.catalog.selections[request.caller.selection];
}

export function setTimer(world: World, exchange: Exchange, delay: Micros, kind: ExchangeTimerKind): void {
  after(world, delay, kind, exchange.slot, exchange.request.id);
}

/** Most requests end long before their deadline, so its timer is set only for one that may not. */
export function mindDeadline(world: World, exchange: Exchange): void {
  if (exchange.deadlineSet || exchange.deadline === NEVER) return;
  exchange.deadlineSet = true;
  setTimer(world, exchange, Math.max(0, exchange.deadline - world.now), 'deadline');
}

export function continueAfter(
  world: World,
  exchange: Exchange,
  delay: Micros,
  kind: ExchangeTimerKind,
): void {
  exchange.stage = 'working';
  if (world.now + delay >= exchange.deadline) mindDeadline(world, exchange);
  setTimer(world, exchange, delay, kind);
}

export function waitFor(world: World, exchange: Exchange, stage: Stage): void {
  exchange.stage = stage;
  mindDeadline(world, exchange);
}

/** Has a waiting request served again from the start; what it has done so far is not repeated. */
export function wake(world: World, exchange: Exchange): void {
  continueAfter(world, exchange, 0, 'request-resumes');
}

/** Processor time, and what else must be waited for before it counts as done. */
export interface Task {
  readonly processor: Processor;
  readonly work: number;
  readonly handOffs: number;
  /** If it gives up its core before its time slice is over. */
  readonly slice?: Micros;
  readonly bytes: number;
  readonly notBefore: number;
}

/** Sets a timer for when the task is done. Returns the delay, or NEVER when that is not yet known. */
export function perform(
  world: World,
  task: Task,
  kind: ControlPlaneTimerKind,
  id: number,
  token: number,
  count = 1,
): Micros {
  const { processor, work, slice, bytes, notBefore } = task;
  if (work > TIME_SLICE) {
    startJob(world, processor, work, { count, slice, bytes: count * bytes, notBefore, kind, id, token });
    return NEVER;
  }
  const delay = Math.max(runShort(processor, world.now, work, task.handOffs, count), notBefore - world.now);
  after(world, delay, kind, id, token);
  return delay;
}

export function continueAfterTask(
  world: World,
  exchange: Exchange,
  task: Task,
  kind: ExchangeTimerKind,
): void {
  exchange.stage = 'working';
  const delay = perform(world, task, kind, exchange.slot, exchange.request.id, exchange.count);
  if (delay >= exchange.deadline - world.now) mindDeadline(world, exchange);
}
