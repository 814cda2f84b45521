import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pageOf } from './range.ts';

/** Reads key by key, as `GetList` in k8s.io/apiserver's etcd3 store does. */
function naivePage(keys: number, matches: number, offset: number, limit: number) {
  const selected = (key: number) =>
    Math.floor(((key + 1) * matches) / keys) > Math.floor((key * matches) / keys);
  let key = 0;
  for (let passed = 0; passed < offset; key++) if (selected(key)) passed++;
  let [items, scanned] = [0, 0];
  for (let batch = limit || keys; key < keys && (limit === 0 || items < limit); batch *= 2) {
    for (const end = Math.min(keys, key + batch); key < end; key++, scanned++) {
      if (selected(key) && (limit === 0 || items < limit)) items++;
    }
  }
  return { items, scanned };
}

test('a page costs what reading it key by key would', () => {
  const lists = fc
    .tuple(fc.nat(300), fc.nat(300), fc.nat(300), fc.nat(40))
    .map(
      ([a, b, c, limit]) => [...[a, b, c].sort((x, y) => y - x), limit] as [number, number, number, number],
    );
  fc.assert(
    fc.property(lists, (list) => {
      expect(pageOf(...list)).toMatchObject(naivePage(...list));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("one node's pods cost a scan of every pod, in batches of at most 10,000", () => {
  expect(pageOf(150_000, 30, 0, 500)).toMatchObject({ items: 30, scanned: 150_000, largestBatch: 10_000 });
});

test('each page walks the index to the end of the range', () => {
  expect(pageOf(2000, 2000, 500, 500)).toEqual({ items: 500, scanned: 500, walked: 1500, largestBatch: 500 });
});

test.each([
  ['no limit is one reply with all that is left', [100, 10, 4, 0], [6, 60, 60, 60]],
  ['batches of 5, 10, 20 and 40 each walk what is left', [100, 10, 0, 5], [5, 75, 100 + 95 + 85 + 65, 40]],
  ['a short last batch is not the largest', [40, 1, 0, 5], [1, 40, 40 + 35 + 25 + 5, 20]],
  ['a limit over 10,000 is kept, and does not double', [60_000, 1, 0, 20_000], [1, 60_000, 120_000, 20_000]],
  ['an empty range costs nothing', [0, 0, 0, 5], [0, 0, 0, 0]],
] as const)('%s', (_, [keys, matches, offset, limit], [items, scanned, walked, largestBatch]) => {
  expect(pageOf(keys, matches, offset, limit)).toEqual({ items, scanned, walked, largestBatch });
});
