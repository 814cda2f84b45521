import { expect, test } from 'vitest';
import { HOUR, MINUTE, SECOND } from '../kernel/units.ts';
import type { StoreSetup } from '../setup.ts';
import { compact, runCompactors, steadyCompactors, type Reach } from './compaction.ts';
import { declaredLoad } from './outlook.ts';
import { takeRevision, usedBytes } from './space.ts';
import { FIRST_REVISION, steadyStore } from './store.ts';
import { resource, setupWith, storeWith } from './testing/stores.ts';

const resources = [resource({ writesPerSecond: 2 })];
const PERIODIC = { mode: 'periodic', retention: 10 * MINUTE } as const;
const KEEP_3 = { mode: 'revision', retention: 3 } as const;

/** A store with 2,000 bytes of history a second, whose compactors are all due in a minute. */
function compacting(
  compactionInterval: number,
  autoCompaction: StoreSetup['autoCompaction'] = null,
  serverCount = 1,
) {
  const setup = { ...setupWith({ resources, compactionInterval, store: { autoCompaction } }), serverCount };
  const store = steadyStore(setup, 0, 1);
  store.compactors = steadyCompactors(setup, 0, declaredLoad(setup, 0), () => MINUTE);
  const write = (count: number) => Array.from({ length: count }, () => takeRevision(store, 744, 744)).at(-1)!;
  return {
    store,
    write,
    at: (now: number, ...reach: Reach[]) => runCompactors(store, now, (server) => reach[server] ?? 'linked'),
  };
}

/** The minutes, up to `last`, at which something was compacted. */
const roundsUntil = (last: number, at: (now: number) => boolean) =>
  Array.from({ length: last + 1 }, (_, minute) => minute).filter((minute) => at(minute * MINUTE));

test('of three apiservers, one compacts each round', () => {
  expect(roundsUntil(20, compacting(6 * MINUTE, null, 3).at)).toEqual([1, 7, 13, 19]);
});

test('when that one is down, the next takes over at its own time, and keeps the job', () => {
  const { at } = compacting(6 * MINUTE, null, 3);
  const downAt5 = (now: number) => at(now, now === 5 * MINUTE ? 'down' : 'linked');
  expect(roundsUntil(22, downAt5)).toEqual([1, 9, 15, 21]);
});

// On a real 1.34 with an interval of 10 s: at 21 s and 31 s.
test('a new process first compacts two intervals after its start', () => {
  const { at } = compacting(5 * MINUTE);
  expect(roundsUntil(15, (now) => at(now, now === 0 ? 'down' : 'linked'))).toEqual([10, 15]);
});

test('with a retention of over an hour, etcd compacts hourly to what it saw that long ago', () => {
  const { store, write, at } = compacting(0, { mode: 'periodic', retention: 3 * HOUR });
  const hours = [0, 1, 2, 3, 4].map((hour) => ({
    seen: write(1),
    ran: at(MINUTE + hour * HOUR),
    compacted: store.compacted,
  }));
  expect(hours.every(({ ran }) => ran)).toBe(true);
  expect(hours.slice(2).map(({ compacted }) => compacted)).toEqual([
    FIRST_REVISION,
    hours[0].seen,
    hours[1].seen,
  ]);
});

test.each([
  ['the apiserver', 10 * MINUTE, null, 1],
  ['etcd', 0, PERIODIC, 0],
])(
  'each period, %s compacts to what it saw one round earlier, and the file stays',
  (_, interval, auto, ownWrites) => {
    const { store, write, at } = compacting(interval, auto);
    const seen = write(4) + ownWrites;
    expect([at(MINUTE - 1), store.compacted]).toEqual([false, 1]);
    expect([at(MINUTE), store.compacted]).toEqual([true, FIRST_REVISION]);
    write(6);
    const { fileBytes } = store;
    expect([at(11 * MINUTE - 1), at(11 * MINUTE)]).toEqual([false, true]);
    expect([store.compacted, usedBytes(store), store.fileBytes]).toEqual([seen, 106_000, fileBytes]);
  },
);

test('by revision, etcd keeps that many and their bytes', () => {
  const { store, write, at } = compacting(0, KEEP_3);
  const last = write(10);
  at(MINUTE);
  expect([store.compacted, usedBytes(store)]).toEqual([last - 3, 103_000]);
});

test.each([
  [true, 'linked'],
  [false, 'cut-off'],
] as const)(
  "with alarm %s and a server that is %s, the apiserver loses its round, and etcd's compactor does not",
  (alarm, reach) => {
    const [apiserver, etcd] = [compacting(5 * MINUTE), compacting(0, PERIODIC)];
    apiserver.store.alarm = etcd.store.alarm = alarm;
    expect([apiserver.at(MINUTE, reach), etcd.at(MINUTE, reach)]).toEqual([false, true]);
    apiserver.store.alarm = false;
    expect([apiserver.at(2 * MINUTE), apiserver.store.compacted, apiserver.at(6 * MINUTE)]).toEqual([
      false,
      1,
      true,
    ]);
  },
);

test("caches hear of an apiserver's compaction after 15 s", () => {
  const { store, at } = compacting(5 * MINUTE, PERIODIC);
  const noticed = [60 * SECOND, 75 * SECOND - 1, 75 * SECOND].map((now) => (at(now), store.noticed));
  expect(noticed).toEqual([1, 1, FIRST_REVISION]);
});

test("etcd's own compaction is not published, and without the apiserver's compactor nothing is heard", () => {
  const { store, at } = compacting(0, PERIODIC);
  at(MINUTE);
  expect(store.published).toBe(1);
  store.published = store.compacted;
  at(2 * MINUTE);
  expect(store.noticed).toBe(1);
});

test('a compaction to an older revision brings nothing back', () => {
  const [store] = storeWith();
  compact(store, 50, 700);
  compact(store, 40, 600);
  expect(store).toMatchObject({ compacted: 50, freedBytes: 700 });
});

test.each([
  ['the apiserver', 5 * MINUTE, null, 600_000, 1_200_000],
  ['the shorter of two compactors', 5 * MINUTE, PERIODIC, 600_000, 1_200_000],
  ['a count of revisions', 0, KEEP_3, 3000, 603_000],
])(
  'a steady store has the history that %s leaves, in a file of its peak size',
  (_, compactionInterval, autoCompaction, least, most) => {
    for (const seed of [1, 2, 3]) {
      const [store] = storeWith({ resources, compactionInterval, store: { autoCompaction } }, seed);
      const untilRound = store.compactors[0].dueAt;
      expect(store.fileBytes).toBe(100_000 + most);
      expect(Math.abs(usedBytes(store) + (2000 * untilRound) / SECOND - store.fileBytes)).toBeLessThan(1);
      expect(usedBytes(store)).toBeGreaterThanOrEqual(100_000 + least);
    }
  },
);

test('a store that nothing compacts starts with no history, one revision after its clients', () => {
  const [store] = storeWith({ resources, compactionInterval: 0 });
  expect([usedBytes(store), store.fileBytes, store.revision]).toEqual([100_000, 100_000, FIRST_REVISION + 1]);
});
