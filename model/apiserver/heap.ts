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
/** However little room GOMEMLIMIT leaves, as a share of what is live. */
const LEAST_RUNWAY = 0.03;

export interface Heap {
  /** What is live, and the garbage since the last collection. */
  used: number;
  goal: number;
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
  return { used: 0, goal: 0, mapped: 0, collectedAt: now, allocating: 0, allocated: 0 };
}

/** Makes it the heap of a process that has been through many collections, halfway to the next. */
export function settleHeap(heap: Heap, setup: ServerSetup, live: Live): void {
  heap.goal = goalOf(heap, setup, live);
  heap.used = (live.bytes + heap.goal) / 2;
  heap.mapped = heap.goal;
}

function goalOf(heap: Heap, setup: ServerSetup, { bytes, markTime }: Live): number {
  const { gcPercent, softMemoryBytes, memoryBytes, cpu } = setup;
  // With no collector, any goal past the limit ends the same way.
  const usual = gcPercent === null ? 2 * Math.max(bytes, memoryBytes) : bytes * (1 + gcPercent / 100);
  const least = bytes * (1 + LEAST_RUNWAY);
  if (softMemoryBytes === null) return Math.max(usual, least);
  const perCore = Math.max(heap.allocating, heap.allocated) / SECOND / (cpu * COLLECTOR_SHARE);
  const whileMarking = markTime * Math.min(perCore, SERVER_COST.allocationSpeed);
  const limited = Math.max(softMemoryBytes / (1 + SERVER_COST.heapOverhead), bytes + whileMarking);
  return Math.max(Math.min(usual, limited), least);
}

/** Collects a heap that its last `garbage` bytes took to its goal, or some times round. Returns the time that took. */
export function collect(heap: Heap, setup: ServerSetup, live: Live, garbage: number, now: Micros): Micros {
  const beyond = Math.max(0, Math.min(garbage, heap.used - heap.goal));
  const reached = Math.min(heap.used, heap.goal);
  heap.goal = goalOf(heap, setup, live);
  const runway = heap.goal - live.bytes;
  heap.used = live.bytes + (beyond % runway);
  heap.mapped = Math.max(heap.mapped, reached, live.bytes + Math.min(beyond, runway));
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
