import { expect, test } from 'vitest';
import { MIB, SECOND } from '../kernel/units.ts';
import type { Selection } from '../objects/catalog.ts';
import { NONE } from '../protocol.ts';
import type { Ring } from './ring.ts';
import {
  addWatcher,
  allWatchers,
  interestedWatchers,
  isOverrun,
  noWatchers,
  queueLength,
  removeWatcher,
  slotsOf,
} from './watchers.ts';

const selection = (fields: object) =>
  ({ id: 0, node: NONE, object: NONE, namespaceIndex: NONE, ...fields }) as Selection;

test.each([
  ['pods', NONE, 100, 10],
  ['pods', NONE, 1600, 22],
  ['pods', NONE, 102_400, 1000],
  ['pods', 3, 102_400, 10],
  ['secrets', NONE, 3200, 43],
  ['secrets', NONE, 102_400, 100],
])(
  "the queue of a watch of %s (node %d) is a second's worth of a ring of %d, within its bounds: %d",
  (resource, node, capacity, length) => {
    expect(queueLength({ capacity, window: 75 * SECOND } as Ring, selection({ node }), resource)).toBe(
      length,
    );
  },
);

test('a watcher is overrun when both queues and 4 MiB of socket are full', () => {
  expect([27, 28].map((unread) => isOverrun(10, unread, MIB / 2))).toEqual([false, true]);
  expect(isOverrun(0, 4 * MIB, 0)).toBe(true);
});

test('a watcher that leaves takes only its own place', () => {
  const watchers = noWatchers();
  for (const slot of [5, 6, 7]) addWatcher(watchers, selection({ id: 2 }), slot);
  addWatcher(watchers, selection({ id: 4 }), 8);
  removeWatcher(watchers, selection({ id: 2 }), 5);
  expect(allWatchers(watchers).toSorted()).toEqual([6, 7, 8]);
  expect([watchers.count, slotsOf(watchers, 3), slotsOf(watchers, 4)]).toEqual([3, null, [8]]);
});

test.each([{}, { namespaceIndex: 1 }, { namespaceIndex: 1, object: 5 }])(
  'watches of %j count toward a write until they leave',
  (fields) => {
    const watchers = noWatchers();
    const interested = () => interestedWatchers(watchers, selection({ namespaceIndex: 1, object: 5 }));
    for (const slot of [0, 1, 2]) addWatcher(watchers, selection(fields), slot);
    expect(interested()).toBe(3);
    removeWatcher(watchers, selection(fields), 1);
    expect(interested()).toBe(2);
  },
);
