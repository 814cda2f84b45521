import { expect, test } from 'vitest';
import { pagedInBy, persist, persistedBy } from './disk.ts';
import { storeWith } from './testing/stores.ts';

// The data disk moves a byte in a microsecond.
const walDisk = { fsync: 50_000, bytesPerSecond: 500_000 };

test.each([
  ['a shared disk: the value three times and a path of 8 KiB', null, 0, 3000 + 8192],
  ['a shared disk with a slow sync: the sync and the value', null, 30_000, 31_000],
  ['a fast WAL disk: the value twice and the path', { ...walDisk, fsync: 10 }, 0, 2000 + 8192],
  ['a slow WAL disk: its sync and the value at its speed', walDisk, 30_000, 52_000],
])('a write waits for %s', (_, walDisk, slowSync, wait) => {
  expect(persist(...storeWith({ store: { walDisk } }), 700, 1000, slowSync)).toBe(700 + wait);
});

test('writes that arrive during a sync share the next one', () => {
  const etcd = storeWith({ store: { walDisk } });
  expect([0, 10, 20, 50_200].map((now) => persist(...etcd, now, 100, 0))).toEqual([
    50_200, 100_400, 100_600, 150_800,
  ]);
});

test('the sync queues behind the backend on a shared disk, and not on its own', () => {
  const durable = [null, walDisk].map((walDisk) => {
    const [store, setup] = storeWith({ store: { walDisk } });
    store.diskFreeAt = 40_000;
    return persist(store, setup, 0, 0, 50_000);
  });
  expect(durable).toEqual([90_000, 50_000]);
});

test.each([
  [null, {}, 0, 100 + 2000],
  [null, {}, 9000, 100 + 9000],
  [walDisk, {}, 9000, 100 + 50_000],
  [null, { syncEndsAt: 500, diskFreeAt: 300 }, 0, 2500],
  [null, { syncEndsAt: 500, diskFreeAt: 800 }, 0, 2800],
])(
  'a probe of the disks takes one sync after their backlog, and adds none (%#)',
  (walDisk, backlog, slowSync, durable) => {
    const [store, setup] = storeWith({ store: { walDisk } });
    Object.assign(store, backlog);
    expect([1, 2].map(() => persistedBy(store, setup, 100, slowSync))).toEqual([durable, durable]);
  },
);

test.each([
  [200_000, 0, 0],
  [75_000, 0, 500],
  [100_000, 150_000, 1000],
  [100_000, 900_000, 2000],
])(
  'of 100 kB, with %i bytes of memory and %i in replies, three members read a 6 kB range in %i µs',
  (memoryBytes, replies, wait) => {
    const [store, setup] = storeWith({ store: { memoryBytes } });
    store.processor.bytes = replies;
    expect([1, 2].map(() => pagedInBy(store, setup, 70, 6000))).toEqual([70 + wait, 70 + 2 * wait]);
  },
);

test('a range that is all in memory does not wait for a busy disk', () => {
  const [store, setup] = storeWith({ store: { memoryBytes: 100_000 } });
  store.diskFreeAt = 9000;
  expect(pagedInBy(store, setup, 70, 6000)).toBe(70);
});
