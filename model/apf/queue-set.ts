/**
 * Fair queuing in virtual time, after `queueset.go` in k8s.io/apiserver. The configuration is fixed for
 * a server's life, so levels and queues are never drained and removed. Callers sync the level's time first.
 */
import { MILLISECOND, type Micros } from '../kernel/units.ts';
import type { LevelConfig } from './config.ts';
import { fits, notePeak, takeSeats, TICKS_PER_MICRO, type Grant, type Level, type Queue } from './level.ts';
import { widthOf, type Work } from './work.ts';

/** What a request is taken to last until it has finished. */
const ASSUMED_DURATION = 3 * MILLISECOND;

/** False when the queue is full. Whatever starts is added to `started` (`queueSet.StartRequest`, 1.30–1.37). */
export function enqueue(
  level: Level,
  config: LevelConfig,
  now: Micros,
  id: number,
  hand: readonly number[],
  work: Work,
  count: number,
  started: Grant[],
): boolean {
  const index = chooseQueue(level, hand);
  const queue = queueAt(level, index);
  const isFull = level.seatsInUse >= level.limit || level.fillersWaiting > 0;
  if (isFull && queue.places + count / 2 > config.queueLengthLimit) return false;
  if (queue.waiters.length === 0 && queue.executing === 0) {
    queue.virtualStart = level.virtualTime;
    level.activeQueues++;
  }
  const width = widthOf(work);
  const ticks =
    (work.initialSeats * ASSUMED_DURATION + work.finalSeats * work.additionalLatency) * TICKS_PER_MICRO;
  if (level.waiting === 0 && level.seatsInUse + width <= level.limit) {
    // Nearly every request: it would be the only head, and it fits.
    queue.virtualStart = Math.max(queue.virtualStart, level.virtualTime);
    started.push(startFrom(level, queue, index, now, id, work, ticks));
    return true;
  }
  if (queue.waiters.push({ id, work, count, ticks, arrival: level.virtualTime }) === 1)
    level.backlog.push(index);
  queue.places += count;
  queue.waitingTicks += ticks;
  level.waiting++;
  if (isFiller(work, count)) level.fillersWaiting++;
  level.seatsWaiting += width;
  notePeak(level);
  boundVirtualStart(queue);
  dispatch(level, config, now, started);
  return true;
}

function isFiller(work: Work, count: number): boolean {
  return count > 1 && widthOf(work) === count;
}

/** Nothing overtakes a head whose turn it is, but which does not fit (`dispatchLocked`, 1.30–1.37). */
export function dispatch(level: Level, config: LevelConfig, now: Micros, started: Grant[]): void {
  while (level.waiting > 0 && level.seatsInUse < level.limit) {
    const index = nextQueue(level, config.queues);
    const queue = queueAt(level, index);
    const { id, work, ticks } = queue.waiters[0];
    if (!fits(level, widthOf(work))) return;
    removeWaiter(level, queue, index, 0);
    started.push(startFrom(level, queue, index, now, id, narrowed(work, level.limit), ticks));
    boundVirtualStart(queue);
  }
}

/** Charges a request's queue for how long it really took (`finishRequestLocked`, 1.30–1.37). */
export function finishInQueue(level: Level, now: Micros, grant: Grant): void {
  const queue = queueAt(level, grant.queue);
  queue.executing--;
  queue.virtualStart += grant.initialSeats * (now - grant.startedAt - ASSUMED_DURATION) * TICKS_PER_MICRO;
  afterDeparture(level, queue);
}

/** False when the request is not waiting. Nothing is dispatched, even if it was a head that blocked others. */
export function leaveQueue(level: Level, id: number, hand: readonly number[]): boolean {
  // One that has waited out its time is at the head of its queue.
  const heads = hand.filter((index) => level.queues[index]?.waiters[0]?.id === id);
  for (const index of heads.length > 0 ? heads : hand) {
    const queue = level.queues[index];
    const position = queue?.waiters.findIndex((waiter) => waiter.id === id) ?? -1;
    if (queue === undefined || position < 0) continue;
    removeWaiter(level, queue, index, position);
    afterDeparture(level, queue);
    return true;
  }
  return false;
}

function queueAt(level: Level, index: number): Queue {
  return (level.queues[index] ??= { waiters: [], places: 0, waitingTicks: 0, executing: 0, virtualStart: 0 });
}

/** The first queue with the least waiting work, from a start that moves on (`shuffleShardLocked`, 1.30–1.37). */
function chooseQueue(level: Level, hand: readonly number[]): number {
  const offset = level.arrivals++ % hand.length;
  let best = hand[offset];
  if (level.waiting === 0) return best;
  let least = level.queues[best]?.waitingTicks ?? 0;
  for (let step = 1; step < hand.length && least > 0; step++) {
    const index = hand[(offset + step) % hand.length];
    const ticks = level.queues[index]?.waitingTicks ?? 0;
    if (ticks < least) {
      best = index;
      least = ticks;
    }
  }
  return best;
}

/** The earliest virtual finish wins, and ties go round robin (`findDispatchQueueToBoundLocked`, 1.30–1.37). */
function nextQueue(level: Level, queueCount: number): number {
  const { backlog, lastDispatched } = level;
  let best = 0;
  let bestFinish = Infinity;
  let bestTurn = 0;
  for (const index of backlog) {
    const queue = queueAt(level, index);
    const finish = queue.virtualStart + queue.waiters[0].ticks;
    const turn = index > lastDispatched ? index : index + queueCount;
    if (finish < bestFinish || (finish === bestFinish && turn < bestTurn)) {
      best = index;
      bestFinish = finish;
      bestTurn = turn;
    }
  }
  return best;
}

function startFrom(
  level: Level,
  queue: Queue,
  index: number,
  now: Micros,
  id: number,
  work: Work,
  ticks: number,
): Grant {
  queue.executing++;
  queue.virtualStart += ticks;
  level.lastDispatched = index;
  return takeSeats(level, now, id, work, index);
}

/** Final seats beyond the limit are traded for time (`findDispatchQueueToBoundLocked`, 1.30–1.37). */
function narrowed(work: Work, limit: number): Work {
  if (work.finalSeats <= limit) return work;
  const additionalLatency = Math.round((work.finalSeats * work.additionalLatency) / limit);
  return { initialSeats: work.initialSeats, finalSeats: limit, additionalLatency };
}

function removeWaiter(level: Level, queue: Queue, index: number, position: number): void {
  const { work, count, ticks } = queue.waiters[position];
  if (position === 0) queue.waiters.shift();
  else queue.waiters.splice(position, 1);
  queue.places -= count;
  queue.waitingTicks -= ticks;
  level.waiting--;
  if (isFiller(work, count)) level.fillersWaiting--;
  level.seatsWaiting -= widthOf(work);
  if (queue.waiters.length > 0) return;
  const { backlog } = level;
  backlog[backlog.indexOf(index)] = backlog[backlog.length - 1];
  backlog.pop();
}

function afterDeparture(level: Level, queue: Queue): void {
  if (queue.waiters.length === 0 && queue.executing === 0) level.activeQueues--;
  boundVirtualStart(queue);
}

/** A queue earns no credit for the time before its head arrived (`boundNextDispatchLocked`, 1.30–1.37). */
function boundVirtualStart(queue: Queue): void {
  if (queue.waiters.length > 0) queue.virtualStart = Math.max(queue.virtualStart, queue.waiters[0].arrival);
}
