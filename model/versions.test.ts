import { expect, test } from 'vitest';
import { behaviorOf, etcdIsCapable, gatesOf, parseRelease, releaseOf } from './versions.ts';

test.each([
  ['1.30', '1.30'],
  ['v1.34.3', '1.34'],
  ['v1.33.4-eks-1a2b', '1.33'],
  ['1.31.2+k3s1', '1.31'],
  ['1.3', undefined],
  ['1.99', undefined],
  ['latest', undefined],
])('%s is release %s', (version, name) => {
  expect(parseRelease(version)?.name).toBe(name);
});

test("early patches of 1.30 have the estimator's faults, and a bare 1.30 is the latest patch", () => {
  const sees = (version: string) => [
    parseRelease(version)!.estimatorSeesWatches,
    parseRelease(version)!.estimatorSeesObjects,
  ];
  expect(['1.30.3', '1.30.4', '1.30.10', '1.30', '1.31.0'].map(sees)).toEqual([
    [false, false],
    [true, false],
    [true, true],
    [true, true],
    [true, true],
  ]);
});

test('a gate that is gone keeps its locked value, and one that does not exist yet is off', () => {
  expect(gatesOf(releaseOf('1.37'))).toMatchObject({
    ResilientWatchCacheInitialization: true,
    WatchFromStorageWithoutResourceVersion: false,
  });
  expect(gatesOf(releaseOf('1.30'), { WatchList: true })).toMatchObject({
    ResilientWatchCacheInitialization: false,
    WatchList: true,
  });
});

test('etcd is capable from 3.4.31 and from 3.5.13', () => {
  expect(['3.4.31', 'v3.5.13', '3.5', '3.6.0', '4.0.0'].filter((version) => !etcdIsCapable(version))).toEqual(
    [],
  );
  expect(['3.3.40', '3.4.30', '3.5.12-0', '2.9.0'].filter(etcdIsCapable)).toEqual([]);
});

test('a version may have spaces around it, and nothing else', () => {
  expect([' 1.34 ', 'x1.34', '1.34x', '1.34.1.2'].map((version) => parseRelease(version)?.name)).toEqual([
    '1.34',
    undefined,
    undefined,
    undefined,
  ]);
});

test.each([
  ['1.30', true, false, true],
  ['1.31', true, false, false],
  ['1.31', true, true, true],
  ['1.31', false, true, false],
] as const)(
  'on %s with the gate %s and a capable etcd %s, consistent lists are %s',
  (name, gate, capable, served) => {
    const gates = gatesOf(releaseOf(name), { ConsistentListFromCache: gate });
    expect(behaviorOf(releaseOf(name), gates, capable).consistentLists).toBe(served);
  },
);
