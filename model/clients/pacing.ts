/** The two ways in which clients pace themselves: growing waits, and token buckets. */
import { fraction, type Random } from '../kernel/random.ts';
import { SECOND, type Micros } from '../kernel/units.ts';

export interface Schedule {
  /** The wait after the first failure, the second, and so on. The last one repeats. */
  readonly steps: readonly Micros[];
  /** Each wait is stretched by up to this share of itself. */
  readonly jitter: number;
  /** The wait ends at the next tick of a timer with that period, and so may be shorter. */
  readonly ticks: boolean;
}

/** Bounds the table for a factor barely above 1. No run sees this many failures in a row of one wait. */
const MOST_STEPS = 1000;

export function stepped(...steps: Micros[]): Schedule {
  return { steps, jitter: 0, ticks: false };
}

export function exponential(first: Micros, factor: number, max: Micros, jitter = 0): Schedule {
  const steps = [Math.min(first, max)];
  const grows = first > 0 && factor > 1;
  for (let step = first; grows && step < max && steps.length < MOST_STEPS;) {
    step *= factor;
    steps.push(Math.min(Math.round(step), max));
  }
  return { steps, jitter, ticks: false };
}

/** The wait after `failures` earlier ones, for a process that has been up for `uptime`. */
export function waitAfter(schedule: Schedule, failures: number, random: Random, uptime: Micros): Micros {
  const { steps, jitter, ticks } = schedule;
  const step = steps[Math.min(failures, steps.length - 1)];
  const base = ticks && step > 0 ? step - (uptime % step) : step;
  return jitter === 0 ? base : base + Math.floor(fraction(random) * jitter * step);
}

/** A token bucket, kept as the time at which it will be full again. */
export interface Bucket {
  readonly interval: Micros;
  readonly burst: number;
  fullAt: Micros;
}

export function fullBucket(qps: number, burst: number): Bucket {
  return { interval: Math.ceil(SECOND / qps), burst: Math.max(1, burst), fullAt: 0 };
}

/** Takes a token, perhaps one that is yet to come, and tells how long to wait for it. */
export function reserve(bucket: Bucket, now: Micros): Micros {
  bucket.fullAt = Math.max(bucket.fullAt, now) + bucket.interval;
  return Math.max(0, bucket.fullAt - bucket.burst * bucket.interval - now);
}
