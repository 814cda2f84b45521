import { expect, test } from 'vitest';
import {
  behaviorOf,
  etcdIsCapable,
  gatesOf,
  parseRelease,
  RELEASE_NAMES,
  releaseOf,
  type Release,
} from './versions.ts';

test.each([
  ['1.30', '1.30'],
  ['v1.34.3', '1.34'],
  ['v1.33.4-eks-1a2b', '1.33'],
  ['1.31.2+k3s1', '1.31'],
  ['1.3', undefined],
  ['1.38', undefined],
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

/** The releases of which something holds, as `first-last` minor numbers. */
function spans(holds: (release: Release) => boolean) {
  const marks = RELEASE_NAMES.map((name) => Number(holds(releaseOf(name)))).join('');
  return [...marks.matchAll(/1+/g)]
    .map(({ index, 0: run }) => `${30 + index}-${29 + index + run.length}`)
    .join();
}

test.each([
  ['ResilientWatchCacheInitialization', '31-37', '34-36', '31-36'],
  ['WatchCacheInitializationPostStartHook', '36-37', '37-37', '31-37'],
  ['ConsistentListFromCache', '31-37', '34-36', '30-36'],
  ['ConsistentListFromCacheSkipTimeoutFallback', '', '', '37-37'],
  ['ListFromCacheSnapshot', '34-37', '', '33-37'],
  ['WatchList', '32-32,34-37', '', '30-37'],
  ['WatchFromStorageWithoutResourceVersion', '', '33-35', '30-35'],
  ['SeparateCacheWatchRPC', '30-32', '36-37', '30-37'],
  ['BtreeWatchCache', '32-37', '33-36', '32-36'],
  ['DetectCacheInconsistency', '34-37', '', '34-37'],
  ['ConcurrentWatchObjectDecode', '37-37', '', '31-37'],
  ['EtcdRangeStream', '37-37', '', '37-37'],
  ['WatchListCompression', '37-37', '', '37-37'],
  ['SizeBasedListCostEstimate', '34-37', '', '34-37'],
  ['StreamingCollectionEncodingToProtobuf', '33-37', '34-37', '33-37'],
] as const)('%s is on in "%s", locked in "%s" and known in "%s"', (gate, on, locked, known) => {
  expect([
    spans((release) => gatesOf(release)[gate]),
    spans(({ gates }) => /^(ON|OFF)$/.test(gates[gate])),
    spans(({ gates }) => !/^(-|gone)$/.test(gates[gate])),
  ]).toEqual([on, locked, known]);
  expect(spans(({ gates }) => /^(on|off|ON|OFF|-|gone)$/.test(gates[gate]))).toBe('30-37');
});

test.each([
  ['checksEtcdSupport', '31-37'],
  ['cacheServesLimits', '31-37'],
  ['staleListFallsBack', '31-37'],
  ['warmingRetryAfterGrows', '33-37'],
  ['ringFollowsRequestTimeout', '33-37'],
  ['futureExactListTimesOut', '34-37'],
  ['probesOverrideStores', '34-37'],
  ['exemptSeatsSetAside', '31-37'],
  ['legacyLockSchemas', '30-33'],
  ['servesFlowControlV1beta3', '30-31'],
  ['pricesInitialEvents', '35-37'],
  ['clientWatchList', '35-37'],
  ['controllerManagerWatchList', '32-32,34-37'],
  ['backoffResetsPeriodically', '36-37'],
  ['kubeletSelectsServices', '31-37'],
  ['leaseReleaseReadsFirst', '34-37'],
] as const)('%s holds in %s', (trait, expected) => {
  expect(spans((release) => release[trait])).toBe(expected);
});

test('releases up to 1.34 are recorded, and the grace period of a node grows from 40 s to 50 s in 1.32', () => {
  expect(spans(({ evidence }) => evidence === 'recorded')).toBe('30-34');
  expect(spans(({ evidence }) => evidence === 'source')).toBe('35-37');
  expect(spans(({ nodeGracePeriod }) => nodeGracePeriod === 40_000_000)).toBe('30-31');
  expect(spans(({ nodeGracePeriod }) => nodeGracePeriod === 50_000_000)).toBe('32-37');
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
