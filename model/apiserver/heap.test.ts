import { expect, test } from 'vitest';
import { GIB, MINUTE, SECOND } from '../kernel/units.ts';
import type { ServerSetup } from '../setup.ts';
import { SERVER_COST } from './costs.ts';
import { collect, emptyHeap, isCollectionOverdue, scavenge, settleHeap } from './heap.ts';

const setupWith = (own: Partial<ServerSetup> = {}) =>
  ({ gcPercent: 100, softMemoryBytes: null, memoryBytes: 16 * GIB, cpu: 4, ...own }) as ServerSetup;
const live = (gibibytes: number) => ({ bytes: gibibytes * GIB, markTime: gibibytes * SECOND });
const limitOf = (heapGibibytes: number) => heapGibibytes * GIB * (1 + SERVER_COST.heapOverhead);

function settled(setup: ServerSetup, allocated = 0) {
  const heap = { ...emptyHeap(0), allocated };
  settleHeap(heap, setup, live(1));
  return heap;
}

test.each([
  [{}, 2],
  [{ gcPercent: 50 }, 1.5],
  [{ gcPercent: 0 }, 1.03],
  [{ gcPercent: null }, 32],
  [{ softMemoryBytes: limitOf(8) }, 2],
  [{ softMemoryBytes: limitOf(1.25) }, 1.25],
  [{ gcPercent: null, softMemoryBytes: limitOf(8) }, 8],
  [{ softMemoryBytes: limitOf(0.5) }, 1.03],
])('with %o a live gibibyte lets the heap grow to %d', (own, goal) => {
  expect(settled(setupWith(own)).goal / GIB).toBeCloseTo(goal);
});

test('a busy server passes GOMEMLIMIT by what it allocates while the collector has half its cores', () => {
  const setup = setupWith({ gcPercent: null, softMemoryBytes: limitOf(1) });
  expect(settled(setup, GIB / 4).goal / GIB).toBeCloseTo(1.125);
  expect(settled(setup, 1000 * GIB).goal).toBeCloseTo(GIB + SECOND * SERVER_COST.allocationSpeed);
});

test('what is live at a collection sets the next goal, and only more garbage takes the heap there', () => {
  const heap = settled(setupWith());
  heap.used = 3.5 * GIB;
  expect(collect(heap, setupWith(), live(3), GIB / 2, 7)).toBe(3 * SECOND);
  expect(heap).toMatchObject({ goal: 6 * GIB, used: 3.5 * GIB, mapped: 3.5 * GIB, collectedAt: 7 });
});

test('garbage of several times the runway takes as many collections, and no more memory', () => {
  const heap = settled(setupWith());
  heap.used += 4 * GIB;
  expect(collect(heap, setupWith(), live(1), 4 * GIB, 0)).toBe(4 * SECOND);
  expect(heap).toMatchObject({ used: 1.5 * GIB, mapped: 2 * GIB });
});

test('what a busy server allocates during a collection counts as live, up to three tenths of the runway', () => {
  const goalAt = (allocated: number) => {
    const heap = settled(setupWith(), allocated);
    collect(heap, setupWith(), live(1), 0, 0);
    return heap.goal / GIB;
  };
  expect([0, GIB / 10, GIB].map(goalAt)).toEqual([2, 2.2, 2.6].map((goal) => expect.closeTo(goal)));
});

test('the scavenger gives back all but a tenth over the goal', () => {
  const heap = { ...settled(setupWith()), mapped: 9 * GIB, allocating: 5 };
  scavenge(heap);
  expect(heap).toMatchObject({ mapped: 2.2 * GIB, allocated: 5, allocating: 0 });
});

test('a collection is forced after two minutes, unless the collector is off', () => {
  const overdue = (now: number, own = {}) => isCollectionOverdue(emptyHeap(0), setupWith(own), now);
  expect([overdue(MINUTE), overdue(2 * MINUTE), overdue(9 * MINUTE, { gcPercent: null })]).toEqual([
    false,
    true,
    false,
  ]);
});
