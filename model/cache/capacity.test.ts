import { expect, test } from 'vitest';
import { SECOND } from '../kernel/units.ts';
import type { Change } from '../protocol.ts';
import { smallSetup } from '../testing/clusters.ts';
import { appendToRing, emptyRing, hasSnapshotAt, oldestResumable, resetRing, type Ring } from './ring.ts';

const { server } = smallSetup();

/** Changes with the revisions from 11 on, at these seconds. */
function filled(ring: Ring, seconds: number[]) {
  resetRing(ring, 10);
  seconds.forEach((at, place) =>
    appendToRing(ring, { at: at * SECOND, revision: 11 + place, alike: [] } as Change),
  );
  return ring;
}
const atOnce = (count: number) => new Array<number>(count).fill(0);

test.each([
  [0, 100],
  [4 / 3, 100],
  [1.34, 200],
  [100, 12_800],
])('a steady %d changes a second need a ring of %d for 75 s', (rate, capacity) => {
  expect(emptyRing(server, rate).capacity).toBe(capacity);
});

test.each([
  [74.999, 200, 10],
  [75, 100, 11],
])(
  'a full ring whose oldest change is %d s old takes another with a capacity of %d',
  (age, capacity, oldest) => {
    const ring = filled(emptyRing(server), [...atOnce(100), age]);
    expect([ring.capacity, oldestResumable(ring)]).toEqual([capacity, oldest]);
  },
);

test.each([
  [75, 400],
  [75.001, 200],
])('a full ring of 400 whose newest quarter is %d s old goes on with %d', (age, capacity) => {
  expect(filled(emptyRing(server, 5), [...atOnce(400), age]).capacity).toBe(capacity);
});

test('at its ceiling a ring evicts changes, however young', () => {
  const ring = filled({ ...emptyRing(server), ceiling: 200 }, atOnce(203));
  expect([ring.capacity, oldestResumable(ring)]).toEqual([200, 13]);
});

test("the fill's snapshot survives a compaction to its revision, and a change's likewise", () => {
  const ring = filled(emptyRing(server), atOnce(2));
  const oldestSnapshot = (compacted: number) =>
    [9, 10, 11, 12, 13].find((revision) => hasSnapshotAt(ring, revision, compacted));
  expect([10, 11, 12, 13].map(oldestSnapshot)).toEqual([10, 11, 12, undefined]);
});
