import { expect, test } from 'vitest';
import { HOUR, MINUTE, NEVER, SECOND } from '../kernel/units.ts';
import {
  attachToLease,
  expireDue,
  needsNewLease,
  renewLease,
  restartLeases,
  steadyExpiry,
  type Expiry,
} from './expiry.ts';
import { resource } from './testing/stores.ts';

const TTL = 100 * SECOND;
const withObjects = (objects: number, timeToLive = TTL) => steadyExpiry(resource({ objects, timeToLive }));

function expired(expiry: Expiry, now: number) {
  const objects: number[] = [];
  expireDue(expiry, now, (object) => objects.push(object));
  return objects;
}

test('without a time to live nothing expires', () => {
  expect(expired(withObjects(10, 0), NEVER)).toEqual([]);
});

test('the first objects expire evenly over one time to live, a twentieth at a time', () => {
  const expiry = withObjects(50);
  expect([6 * SECOND - 1, 6 * SECOND, 12 * SECOND].map((now) => expired(expiry, now))).toEqual([
    [],
    [0, 1, 2],
    [3, 4, 5],
  ]);
  expect(expired(expiry, TTL - 1)).toHaveLength(42);
  expect([expired(expiry, TTL), expired(expiry, NEVER)]).toEqual([[48, 49], []]);
});

test.each([
  [600, HOUR, MINUTE, 10],
  [100_000, TTL, SECOND, 1000],
])(
  'of %i objects that live %i µs, a batch spans at most a minute or 1,000 writes',
  (objects, ttl, first, batch) => {
    const expiry = withObjects(objects, ttl);
    expect([first - 1, first].map((now) => expired(expiry, now).length)).toEqual([0, batch]);
  },
);

test.each([
  [TTL, 5 * SECOND],
  [HOUR, MINUTE],
])('for a time to live of %i µs a lease is reused for %i, and lasts that much longer', (ttl, reuse) => {
  const expiry = withObjects(0, ttl);
  expect(needsNewLease(expiry, 0)).toBe(true);
  [7, 7 + reuse - 1, 7 + reuse].forEach((now, object) => attachToLease(expiry, now, ttl, object));
  expect([reuse - 1, reuse, 2 * reuse].map((late) => expired(expiry, 7 + ttl + late))).toEqual([
    [],
    [0, 1],
    [2],
  ]);
});

test('a lease serves 1,000 writes', () => {
  const expiry = withObjects(0);
  for (let object = 0; object <= 1000; object++) attachToLease(expiry, object, TTL, object);
  expect([expired(expiry, 105 * SECOND).length, expired(expiry, NEVER)]).toEqual([1000, [1000]]);
});

test('an updated object expires once, with the lease of its last write', () => {
  const expiry = withObjects(0);
  for (const object of [0, 1, 2]) attachToLease(expiry, 0, TTL, object);
  for (const [at, object] of [
    [0, 2],
    [10, 0],
    [10, 1],
    [20, 1],
    [21, 1],
  ])
    renewLease(expiry, at * SECOND, TTL, object);
  expect([105, 115, 125].map((at) => expired(expiry, at * SECOND))).toEqual([[2], [0], [1]]);
  expect(expiry.renewals).toEqual({});
});

test('a lease that only renewed takes no new object with it', () => {
  const expiry = withObjects(0);
  renewLease(expiry, 0, TTL, 5);
  attachToLease(expiry, 10 * SECOND, TTL, 0);
  expect([105, 115].map((at) => expired(expiry, at * SECOND))).toEqual([[5], [0]]);
});

test('a new leader gives every lease its whole time again, with its period of reuse and an election timeout', () => {
  const expiry = withObjects(3);
  restartLeases(expiry, 30, TTL, SECOND);
  expect([29, 30].map((late) => expired(expiry, TTL + TTL / 20 + SECOND + late))).toEqual([[], [0, 1, 2]]);
});
