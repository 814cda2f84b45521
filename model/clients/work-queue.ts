/**
 * A controller's work queue. Changed objects are queued by key. A list queues every object that it
 * holds, and those are only counted, so that memory does not grow with objects times clients.
 */
import { present } from '../kernel/invariant.ts';
import { fraction } from '../kernel/random.ts';
import { NEVER, type Micros } from '../kernel/units.ts';
import { exists } from '../objects/catalog.ts';
import {
  NONE,
  succeeded,
  writesIn,
  type Change,
  type Reply,
  type View,
  type WriteVerb,
} from '../protocol.ts';
import { call } from './call.ts';
import { processOf, profileOf, setChoreTimer, type ClientWorld, type Loop } from './fleet.ts';
import { reserve, waitAfter } from './pacing.ts';

interface Item {
  /** NONE for one that came from a list. */
  readonly object: number;
  /** When the change was made that it answers; NEVER for an object that a list found unchanged. */
  readonly changedAt: Micros;
  readonly failures: number;
}

export interface WorkQueue {
  readonly verb: WriteVerb;
  /** The ids of the callers that take from it, one after another. */
  readonly firstWorker: number;
  /** The bucket that failed keys share, or NONE. */
  readonly bucket: number;
  /** By worker. */
  active: (Item | null)[];
  /** In order from `head`. */
  ready: Item[];
  head: number;
  /** The objects in `ready`. */
  queued: Record<number, true>;
  /** Failed items, by when they are due again. */
  delayed: Record<Micros, Item[]>;
  /** Listed objects that are still to be done, and how many of `ready` were there before them. */
  sweep: number;
  aheadOfSweep: number;
  /** How many of the sweep have really changed, and since when it has missed them. */
  missed: number;
  missedSince: Micros;
  /** `View.edits` as far as it has queued them, and when that was. */
  edits: number;
  editsAt: Micros;
}

export function emptyQueue(verb: WriteVerb, firstWorker: number, workers: number, bucket: number): WorkQueue {
  return {
    verb,
    firstWorker,
    bucket,
    active: Array.from({ length: workers }, () => null),
    ready: [],
    head: 0,
    queued: {},
    delayed: {},
    sweep: 0,
    aheadOfSweep: 0,
    missed: 0,
    missedSince: 0,
    edits: 0,
    editsAt: 0,
  };
}

export function queueChange(world: ClientWorld, index: number, change: Change): void {
  if (!change.edit) return;
  const queue = world.fleet.queues[index];
  queue.edits += writesIn(change);
  queue.editsAt = change.at;
  if (change.type === 'deleted') return;
  for (const object of [change.object, ...change.alike])
    add(queue, { object, changedAt: change.at, failures: 0 });
  dispatch(world, queue);
}

export function queueList(world: ClientWorld, index: number, view: View): void {
  const queue = world.fleet.queues[index];
  if (queue.missed === 0) queue.missedSince = queue.editsAt;
  if (queue.sweep === 0) queue.aheadOfSweep = queue.ready.length - queue.head;
  queue.sweep = view.count;
  queue.missed = Math.min(view.count, queue.missed + Math.max(0, view.edits - queue.edits));
  queue.edits = view.edits;
  queue.editsAt = world.now;
  dispatch(world, queue);
}

function add(queue: WorkQueue, item: Item): void {
  if (item.object !== NONE) {
    if (item.object in queue.queued) return;
    queue.queued[item.object] = true;
  }
  queue.ready.push(item);
}

/** Gives work to every idle worker. */
export function dispatch(world: ClientWorld, queue: WorkQueue): void {
  for (let worker = 0; worker < queue.active.length; worker++) {
    if (queue.active[worker] !== null) continue;
    const loop = world.fleet.loops[queue.firstWorker + worker];
    const item = processOf(world, loop).working ? take(world, queue, loop) : null;
    if (item === null) return;
    queue.active[worker] = item;
    const unchanged = item.changedAt === NEVER;
    call(world, loop, unchanged ? sweepVerb(queue.verb) : queue.verb, {
      object: queue.verb === 'create' ? NONE : item.object,
      unchanged,
      timeout: profileOf(world, loop).requests.timeout,
    });
  }
}

/** A controller that creates or deletes finds nothing of the kind to do for an unchanged object. */
function sweepVerb(verb: WriteVerb): WriteVerb {
  return verb === 'update' ? verb : 'patch';
}

function take(world: ClientWorld, queue: WorkQueue, loop: Loop): Item | null {
  const { changesFirst } = profileOf(world, loop).workQueue;
  const { collections, selections } = world.catalog;
  const collection = collections[selections[loop.caller.selection].resource];
  const keysTurn = (): boolean =>
    queue.sweep === 0 || queue.aheadOfSweep > 0 || (changesFirst && queue.missed === 0);
  while (queue.head < queue.ready.length && keysTurn()) {
    const item = takeReady(queue);
    if (item.object === NONE || exists(collection, item.object)) return item;
  }
  if (queue.sweep === 0) return null;
  // Without priorities, the changed objects are anywhere among those listed.
  const { random } = processOf(world, loop);
  const changed = queue.missed > 0 && (changesFirst || fraction(random) * queue.sweep < queue.missed);
  queue.sweep--;
  if (changed) queue.missed--;
  return { object: NONE, changedAt: changed ? queue.missedSince : NEVER, failures: 0 };
}

function takeReady(queue: WorkQueue): Item {
  const item = queue.ready[queue.head++];
  Reflect.deleteProperty(queue.queued, item.object);
  if (queue.aheadOfSweep > 0) queue.aheadOfSweep--;
  if (queue.head * 2 >= queue.ready.length) {
    queue.ready = queue.ready.slice(queue.head);
    queue.head = 0;
  }
  return item;
}

/** A failed key waits the longer of its own and the shared delay (`DefaultControllerRateLimiter`, 1.30–1.37). */
export function onWorkerReply(world: ClientWorld, loop: Loop, answer: Reply): void {
  const queue = world.fleet.queues[loop.slot];
  const worker = loop.caller.id - queue.firstWorker;
  const item = present(queue.active[worker], 'a worker that is answered has an item');
  queue.active[worker] = null;
  // Controllers take 404 to mean that the object is gone.
  if (!succeeded(answer) && answer.status !== 404) {
    const { random, startedAt } = processOf(world, loop);
    const { backoff } = profileOf(world, loop).workQueue;
    const own = waitAfter(backoff, item.failures, random, world.now - startedAt);
    const shared = queue.bucket === NONE ? 0 : reserve(world.fleet.buckets[queue.bucket], world.now);
    const wait = Math.max(own, shared);
    (queue.delayed[world.now + wait] ??= []).push({ ...item, failures: item.failures + 1 });
    setChoreTimer(world, loop, wait, 'client-requeue');
  }
  dispatch(world, queue);
}

export function requeueDue(world: ClientWorld, loop: Loop): void {
  const queue = world.fleet.queues[loop.slot];
  for (const item of queue.delayed[world.now] ?? []) add(queue, item);
  Reflect.deleteProperty(queue.delayed, world.now);
  dispatch(world, queue);
}

function pendingChanges(queue: WorkQueue): Micros[] {
  const items = [...queue.active, ...queue.ready.slice(queue.head), ...Object.values(queue.delayed).flat()];
  return items.flatMap((item) => (item === null || item.changedAt === NEVER ? [] : [item.changedAt]));
}

/** The changes made by `moment` that it has not yet answered. */
export function unreconciled(queue: WorkQueue, moment: Micros): number {
  const missed = queue.missedSince <= moment ? queue.missed : 0;
  return missed + pendingChanges(queue).filter((changedAt) => changedAt <= moment).length;
}

/** The queue after its process has stopped. What it had not answered is found again by the next list. */
export function abandoned(queue: WorkQueue): WorkQueue {
  const pending = pendingChanges(queue);
  const since = queue.missed > 0 ? queue.missedSince : queue.editsAt;
  return {
    ...emptyQueue(queue.verb, queue.firstWorker, queue.active.length, queue.bucket),
    missed: queue.missed + pending.length,
    missedSince: pending.reduce((first, second) => Math.min(first, second), since),
    edits: queue.edits,
    editsAt: queue.editsAt,
  };
}

/** A new leader has to answer what the old one left, and what has changed since. */
export function inherit(heir: WorkQueue, former: WorkQueue): void {
  const left = abandoned(former);
  // A standby that watches has queued the later changes itself, and those that the leader answered.
  const watched = heir.sweep > 0 || heir.ready.length > 0;
  if (watched) return;
  heir.missed = left.missed;
  heir.missedSince = left.missedSince;
  heir.edits = left.edits;
  heir.editsAt = left.editsAt;
}
