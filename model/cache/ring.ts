/** A cache's recent changes, in a buffer that sizes itself to cover a window of time. */
import { invariant } from '../kernel/invariant.ts';
import { SECOND, type Micros } from '../kernel/units.ts';
import { eachOnce, isAfter, placeAfter } from '../objects/history.ts';
import { writesIn, type Change } from '../protocol.ts';
import type { ServerSetup } from '../setup.ts';

const LEAST_CAPACITY = 100;
const USUAL_CEILING = 102_400;
const USUAL_WINDOW = 75 * SECOND;

export interface Ring {
  capacity: number;
  readonly window: Micros;
  readonly ceiling: number;
  /** The ring is `changes` from `first` on. A change is there once for each write that it stands for. */
  changes: Change[];
  first: number;
  /** The revision of the fill, until the first change is evicted; then 0. */
  fillRevision: number;
  /** Changes from before the run, which only take memory. */
  earlier: number;
}

/** Of the capacity that a steady `changesPerSecond` would have led to (`capacityUpperBound`, 1.33–1.37). */
export function emptyRing({ behavior, requestTimeout }: ServerSetup, changesPerSecond = 0): Ring {
  const follows = behavior.release.ringFollowsRequestTimeout;
  const window = follows ? Math.max(USUAL_WINDOW, requestTimeout + 15 * SECOND) : USUAL_WINDOW;
  let ceiling = USUAL_CEILING;
  for (let covered = USUAL_WINDOW; covered < window; covered *= 2) ceiling *= 2;
  let capacity = LEAST_CAPACITY;
  while (capacity < Math.min(ceiling, (changesPerSecond * window) / SECOND)) capacity *= 2;
  return { capacity, window, ceiling, changes: [], first: 0, fillRevision: 0, earlier: 0 };
}

/** A fill empties the ring and keeps its capacity. */
export function resetRing(ring: Ring, fillRevision: number): void {
  ring.changes = [];
  ring.first = 0;
  ring.fillRevision = fillRevision;
  ring.earlier = 0;
}

/** Each of its changes keeps the object as it was before. */
export function ringLength({ capacity, changes, first, earlier }: Ring): number {
  return Math.min(capacity, earlier + changes.length - first);
}

export function appendToRing(ring: Ring, change: Change): void {
  invariant(isAfter(change, ring.changes), 'a ring is in order of revision');
  for (let left = writesIn(change); left > 0; left--) {
    if (ring.changes.length - ring.first === ring.capacity) makeRoom(ring, change.at);
    ring.changes.push(change);
  }
}

/** Doubles while all of it is fresh, and halves when under a quarter is (`resizeCacheLocked`, 1.30–1.37). */
function makeRoom(ring: Ring, now: Micros): void {
  const { changes, capacity, window } = ring;
  if (now - changes[ring.first].at < window) ring.capacity = Math.min(2 * capacity, ring.ceiling);
  else if (now - changes[changes.length - capacity / 4].at > window) {
    ring.capacity = Math.max(capacity / 2, LEAST_CAPACITY);
  }
  if (ring.capacity > capacity) return;
  ring.first = changes.length - ring.capacity + 1;
  ring.fillRevision = 0;
  if (ring.first > ring.capacity) {
    ring.changes = changes.slice(ring.first);
    ring.first = 0;
  }
}

/** The oldest version from which a watch is accepted (`getAllEventsSinceLocked`, 1.30–1.37). */
export function oldestResumable(ring: Ring): number {
  return ring.fillRevision > 0 ? ring.fillRevision : ring.changes[ring.first].revision - 1;
}

export function ringAfter(ring: Ring, revision: number): Change[] {
  return eachOnce(ring.changes.slice(placeAfter(ring.changes, revision, ring.first)));
}

/** One for the fill and each change, gone with the ring or a compaction (`GetLessOrEqual`, 1.33–1.37). */
export function hasSnapshotAt(ring: Ring, revision: number, compacted: number): boolean {
  if (ring.fillRevision > 0 && ring.fillRevision >= compacted) return ring.fillRevision <= revision;
  const oldest = placeAfter(ring.changes, compacted - 1, ring.first);
  return oldest < ring.changes.length && ring.changes[oldest].revision <= revision;
}
