import { expect, test } from 'vitest';
import { KIB, MIB, MILLISECOND } from '../kernel/units.ts';
import { compact } from './compaction.ts';
import { defragment, exceedsQuota, sizeLimitBroken, takeRevision, usedBytes } from './space.ts';
import { storeWith } from './testing/stores.ts';

test.each([
  [MIB, MIB, ''],
  [MIB, MIB + 1, 'etcd-too-large'],
  [MIB, MIB + 512 * KIB, 'etcd-too-large'],
  [MIB, MIB + 512 * KIB + 1, 'grpc-receive-limit'],
  [MIB, 2 * MIB + 1, 'grpc-send-limit'],
  [10 * MIB, 2 * MIB, ''],
  [10 * MIB, 2 * MIB + 1, 'grpc-send-limit'],
])('where etcd takes %i bytes, a value of %i meets "%s"', (maxRequestBytes, bytes, cause) => {
  expect(sizeLimitBroken(storeWith({ store: { maxRequestBytes } })[1], bytes)).toBe(cause);
});

test.each([
  [101_001, false],
  [101_000, true],
  [0, false],
])('a write that would bring the file to 101,000 bytes exceeds a quota of %i: %s', (quotaBytes, exceeds) => {
  expect(exceedsQuota(...storeWith({ store: { quotaBytes } }), 744)).toBe(exceeds);
});

test.each([
  [100_001, false],
  [100_000, true],
  [0, false],
])('a store of 100,000 bytes with a quota of %i starts with its alarm raised: %s', (quotaBytes, alarm) => {
  expect(storeWith({ store: { quotaBytes } })[0].alarm).toBe(alarm);
});

test('free pages do not help against the quota until the file is defragmented', () => {
  const [store, setup] = storeWith({ store: { quotaBytes: 102_000 } });
  takeRevision(store, 744, 1744);
  takeRevision(store, 1744, 0);
  compact(store, store.revision, store.supersededBytes);
  expect([usedBytes(store), store.fileBytes, exceedsQuota(store, setup, 1)]).toEqual([99_000, 102_000, true]);
  defragment(store, setup, 0);
  expect(exceedsQuota(store, setup, 1)).toBe(false);
});

test('defragmenting reads and writes what is in use, takes 100 ms more, and queues behind another', () => {
  const etcd = storeWith();
  const stalls = [1000, 1100, 5000].map((now) => defragment(...etcd, now * MILLISECOND) / MILLISECOND);
  expect(stalls).toEqual([300, 500, 300]);
});

test("a store pools its members' cores", () => {
  expect(storeWith({ store: { members: 5, cpu: 4 } })[0].processor.cores).toBe(20);
});
