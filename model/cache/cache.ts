/**
 * One apiserver's cache of one resource. It holds the objects as they were at `revision`, so their
 * views are read from the catalog at that revision and not copied.
 */
import { SECOND, type Micros } from '../kernel/units.ts';
import type { Change } from '../protocol.ts';
import type { Release } from '../versions.ts';
import { appendToRing, resetRing, type Ring } from './ring.ts';
import { noWatchers, type Watchers } from './watchers.ts';

export interface Cache {
  ready: boolean;
  /** When it was created, or last stopped being ready. */
  coldSince: Micros;
  /** 0 until its first fill. */
  revision: number;
  ring: Ring;
  watchers: Watchers;
  /** The requests that wait for it to be ready or fresh. */
  waiting: { readonly slot: number; readonly request: number }[];

  /** Tells the timers of the current fill from those of an abandoned one. */
  fillToken: number;
  /** The fill is due, and waits for its store. */
  fillBlocked: boolean;
  /** While a fill is decoding: the memory that it holds besides the objects. Otherwise 0. */
  pageBytes: number;
  /** The revision that the fill in progress reads at. */
  fillingAt: number;
  /** A slow fill still reads at the revision at which it began, but decodes no sooner than this. */
  fillEndsAfter: Micros;

  /** Its etcd watch delivers nothing for now, and does not know it. */
  etcdWatchStalled: boolean;
  /** When etcd is, or last was, asked how far the etcd watch has come. */
  progressAskedAt: Micros;
}

export function coldCache(now: Micros, ring: Ring, fillToken: number): Cache {
  return {
    ready: false,
    coldSince: now,
    revision: 0,
    ring,
    watchers: noWatchers(),
    waiting: [],
    fillToken,
    fillBlocked: false,
    pageBytes: 0,
    fillingAt: 0,
    fillEndsAfter: 0,
    etcdWatchStalled: false,
    progressAskedAt: -SECOND,
  };
}

/** The revision is etcd's global one, so every older watch is too old (`watchCache.Replace`, 1.30–1.37). */
export function markFilled(cache: Cache, revision: number): void {
  cache.ready = true;
  cache.revision = revision;
  resetRing(cache.ring, revision);
}

export function takeChange(cache: Cache, change: Change): void {
  cache.revision = change.revision;
  appendToRing(cache.ring, change);
}

/** The seconds of cold after which Retry-After reaches 2, 3, … 30: it is floor(e^(0.06 t)). */
const RETRY_AFTER_STEPS = Array.from(
  { length: 29 },
  (_, step) => Math.round((Math.log(step + 2) / 0.06) * 1000) / 1000,
);

/** `calculateRetryAfterForUnreadyCache`, 1.33–1.37. */
export function warmingRetryAfter(cache: Cache, release: Release, now: Micros): number {
  if (!release.warmingRetryAfterGrows) return 1;
  const cold = (now - cache.coldSince) / SECOND;
  return 2 + RETRY_AFTER_STEPS.findLastIndex((step) => step <= cold);
}
