/**
 * Go's heap. It grows to a goal that follows from what was live at the last collection, and only then is
 * collected. So a process takes about twice what it uses (`gcControllerState.heapGoal`, Go 1.22–1.26).
 */
import { MINUTE, SECOND, type Micros } from '../kernel/units.ts';
import type { ServerSetup } from '../setup.ts';
import { SERVER_COST } from './costs.ts';

/** `forcegcperiod`. */
const FORCED_EVERY = 2 * MINUTE;
/** The scavenger gives back what lies beyond this multiple of the goal (`retainExtraPercent`). */
const RETAINED = 1.1;
/** Under GOMEMLIMIT the collector takes no more of the cores, and lets the heap pass it (`gcCPULimiterState`). */
const COLLECTOR_SHARE = 0.5;
/** It marks with this share of the cores, while the others allocate (`gcBackgroundUtilization`). */
const MARKING_SHARE = 0.25;
/** It begins no earlier than so much of the runway before the goal (`triggerRatioMinNum`). */
const EARLIEST_TRIGGER = 0.3;
/** However little room GOMEMLIMIT leaves, as a share of what is live. */
const LEAST_RUNWAY = 0.03;

export interface Heap {
  /** What is live, and the garbage since the last collection. */
  used: number;
  goal: number;
  /** How far that was from what the last collection found. */
  runway: number;
  /** The pages that it has touched and not given back. */
  mapped: number;
  collectedAt: Micros;
  /** Bytes in this second, and in the one before. */
  allocating: number;
  allocated: number;
}

/** What a collection finds. */
export interface Live {
  readonly bytes: number;
  readonly markTime: Micros;
}

export function emptyHeap(now: Micros): Heap {
  return { used: 0, goal: 0, runway: 0, mapped: 0, collectedAt: now, allocating: 0, allocated: 0 };
}

/** Makes it the heap of a process that has been through many collections, halfway to the next. */
export function settleHeap(heap: Heap, setup: ServerSetup, live: Live): void {
  heap.goal = goalOf(heap, setup, live);
  heap.runway = heap.goal - live.bytes;
  heap.used = live.bytes + heap.runway / 2;
  heap.mapped = heap.goal;
}

/** With `share` of the cores for the collector. */
function allocatedWhileMarking(heap: Heap, { cpu }: ServerSetup, markTime: Micros, share: number): number {
  const speed = Math.max(heap.allocating, heap.allocated) / SECOND;
  return (markTime / (cpu * share)) * Math.min(speed, cpu * (1 - share) * SERVER_COST.allocationSpeed);
}

function goalOf(heap: Heap, setup: ServerSetup, { bytes, markTime }: Live, floating = 0): number {
  const { gcPercent, softMemoryBytes, memoryBytes } = setup;
  // With no collector, any goal past the limit ends the same way.
  const usual =
    gcPercent === null ? 2 * Math.max(bytes, memoryBytes) : (bytes + floating) * (1 + gcPercent / 100);
  const least = bytes * (1 + LEAST_RUNWAY);
  if (softMemoryBytes === null) return Math.max(usual, least);
  const whileMarking = allocatedWhileMarking(heap, setup, markTime, COLLECTOR_SHARE);
  const limited = Math.max(softMemoryBytes / (1 + SERVER_COST.heapOverhead), bytes + whileMarking);
  return Math.max(Math.min(usual, limited), least);
}

/** Collects a heap that its last `garbage` bytes took to its goal, or some times round. Returns the time that took. */
export function collect(heap: Heap, setup: ServerSetup, live: Live, garbage: number, now: Micros): Micros {
  const beyond = Math.max(0, Math.min(garbage, heap.used - heap.goal));
  const reached = Math.min(heap.used, heap.goal);
  // What is allocated during a collection counts as live, so a busy heap grows to nearly three times what is.
  // Work that outlasts a whole runway is counted as at its end already.
  const room = garbage > heap.runway ? 0 : EARLIEST_TRIGGER * heap.runway;
  const floating = Math.min(room, allocatedWhileMarking(heap, setup, live.markTime, MARKING_SHARE));
  const marked = live.bytes + floating;
  heap.goal = Math.max(goalOf(heap, setup, live, floating), marked * (1 + LEAST_RUNWAY));
  const runway = (heap.runway = heap.goal - marked);
  heap.used = marked + (beyond % runway);
  heap.mapped = Math.max(heap.mapped, reached, marked + Math.min(beyond, runway));
  heap.collectedAt = now;
  return live.markTime * (1 + Math.floor(beyond / runway));
}

export function isCollectionOverdue({ collectedAt }: Heap, { gcPercent }: ServerSetup, now: Micros): boolean {
  return gcPercent !== null && now - collectedAt >= FORCED_EVERY;
}

/** Called once a second. */
export function scavenge(heap: Heap): void {
  heap.mapped = Math.min(heap.mapped, Math.max(heap.used, RETAINED * heap.goal));
  heap.allocated = heap.allocating;
  heap.allocating = 0;
}

export function residentBytes({ mapped }: Heap): number {
  return mapped === 0 ? 0 : SERVER_COST.outsideHeap + mapped * (1 + SERVER_COST.heapOverhead);
}
