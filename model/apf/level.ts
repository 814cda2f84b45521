/** The state of one priority level on one server, and what it does whether or not it has queues. */
import { invariant } from '../kernel/invariant.ts';
import type { Micros } from '../kernel/units.ts';
import { noRefusals, type Refusals } from './retry-after.ts';
import { smoothDemand, type Demand } from './seats.ts';
import { widthOf, type Work } from './work.ts';

/** Virtual time and work are whole numbers of 10 ns of one seat, as upstream, so that ties are exact. */
export const TICKS_PER_MICRO = 100;
export const NO_QUEUE = -1;

/** A request that has started. Immutable. */
export interface Grant {
  readonly id: number;
  readonly level: number;
  /** Its whole width. */
  readonly seats: number;
  readonly initialSeats: number;
  readonly additionalLatency: Micros;
  readonly queue: number;
  readonly startedAt: Micros;
}

interface Waiter {
  readonly id: number;
  readonly work: Work;
  /** The places that it takes in its queue. */
  readonly count: number;
  /** Its work, and the virtual time at its arrival. */
  readonly ticks: number;
  readonly arrival: number;
}

export interface Queue {
  readonly waiters: Waiter[];
  places: number;
  waitingTicks: number;
  executing: number;
  virtualStart: number;
}

export interface Level {
  readonly index: number;
  /** The current limit. */
  limit: number;
  seatsInUse: number;
  /** Counts of requests. */
  executing: number;
  waiting: number;
  seatsWaiting: number;
  /** Waiters that stand for several requests of one seat. One by one, those would have taken every seat that is left. */
  fillersWaiting: number;

  /** By index, and only those that have been used: a level may have ten million. */
  readonly queues: Record<number, Queue | undefined>;
  /** The indexes of the queues in which something waits, in no order. */
  readonly backlog: number[];
  /** How many queues have a waiting or an executing request. */
  activeQueues: number;
  arrivals: number;
  lastDispatched: number;
  virtualTime: number;

  /** The moment up to which virtual time and demand are accounted for. */
  syncedAt: Micros;
  periodStart: Micros;
  peakDemand: number;
  /** Demand and its square, integrated over the period so far. */
  demandSum: number;
  demandSquareSum: number;
  smoothedDemand: number;

  readonly refusals: Refusals;
}

export function idleLevel(index: number, limit: number, now: Micros): Level {
  return {
    index,
    limit,
    seatsInUse: 0,
    executing: 0,
    waiting: 0,
    seatsWaiting: 0,
    fillersWaiting: 0,
    queues: {},
    backlog: [],
    activeQueues: 0,
    arrivals: 0,
    lastDispatched: 0,
    virtualTime: 0,
    syncedAt: now,
    periodStart: now,
    peakDemand: 0,
    demandSum: 0,
    demandSquareSum: 0,
    smoothedDemand: 0,
    refusals: noRefusals(now),
  };
}

/** Accounts for the time since the last change. Call before each (`syncTimeLocked`, 1.30–1.37). */
export function syncTime(level: Level, now: Micros): void {
  const elapsed = now - level.syncedAt;
  const demand = level.seatsInUse + level.seatsWaiting;
  level.syncedAt = now;
  if (demand === 0) return;
  level.demandSum += demand * elapsed;
  level.demandSquareSum += demand * demand * elapsed;
  if (level.activeQueues === 0) return;
  level.virtualTime += Math.round(
    (Math.min(level.limit, demand) * elapsed * TICKS_PER_MICRO) / level.activeQueues,
  );
}

export function notePeak(level: Level): void {
  level.peakDemand = Math.max(level.peakDemand, level.seatsInUse + level.seatsWaiting);
}

/** A request wider than the whole level runs alone (`canAccommodateSeatsLocked`, 1.30–1.37). */
export function fits(level: Level, width: number): boolean {
  return width > level.limit ? level.executing === 0 : level.seatsInUse + width <= level.limit;
}

export function takeSeats(level: Level, now: Micros, id: number, work: Work, queue: number): Grant {
  const seats = widthOf(work);
  level.seatsInUse += seats;
  level.executing++;
  notePeak(level);
  const { initialSeats, additionalLatency } = work;
  return { id, level: level.index, seats, initialSeats, additionalLatency, queue, startedAt: now };
}

export function freeSeats(level: Level, { seats }: Grant): void {
  level.seatsInUse -= seats;
  invariant(level.seatsInUse >= 0 && level.executing >= 0, 'a level gets back only what it granted');
}

/** Ends the period over which demand is measured, and begins the next. */
export function closePeriod(level: Level, now: Micros): Demand {
  syncTime(level, now);
  const length = Math.max(1, now - level.periodStart);
  const mean = level.demandSum / length;
  const deviation = Math.sqrt(Math.max(0, level.demandSquareSum / length - mean * mean));
  const highWatermark = level.peakDemand;
  level.smoothedDemand = smoothDemand(level.smoothedDemand, mean, deviation);
  level.periodStart = now;
  level.peakDemand = level.seatsInUse + level.seatsWaiting;
  level.demandSum = 0;
  level.demandSquareSum = 0;
  return { highWatermark, smoothed: level.smoothedDemand };
}
