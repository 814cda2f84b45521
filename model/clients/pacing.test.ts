import { expect, test } from 'vitest';
import { randomStream } from '../kernel/random.ts';
import { SECOND } from '../kernel/units.ts';
import { exponential, fullBucket, reserve, stepped, waitAfter } from './pacing.ts';

test.each([
  [100, 2, 500, [100, 200, 400, 500]],
  [100, 2, 400, [100, 200, 400]],
  [10, 1.5, 40, [10, 15, 23, 34, 40]],
  [900, 2, 500, [500]],
  [100, 1, 500, [100]],
  [0, 2, 500, [0]],
])('from %i by a factor of %d up to %i, the waits are %j', (first, factor, max, steps) => {
  expect(exponential(first, factor, max)).toEqual({ steps, jitter: 0, ticks: false });
});

test('a factor barely above 1 gives a table of bounded size', () => {
  expect(exponential(100, 1.000001, 200).steps).toHaveLength(1000);
});

test('steps are taken one by one, the last repeats, and without jitter nothing is drawn', () => {
  const random = randomStream(1, 'test');
  expect([0, 1, 2, 3, 99].map((failures) => waitAfter(stepped(0, 10, 50), failures, random, 7))).toEqual([
    0, 10, 50, 50, 50,
  ]);
  expect(random).toEqual(randomStream(1, 'test'));
});

test.each([
  [50, 0, 50],
  [50, 120, 30],
  [50, 150, 50],
  [0, 120, 0],
])('with a tick of %i, a process that has been up for %i waits %i', (step, uptime, wait) => {
  expect(waitAfter({ ...stepped(step), ticks: true }, 0, randomStream(1, 'test'), uptime)).toBe(wait);
});

test.each([
  [0.25, false, [12, 13, 14]],
  [0.5, true, [2, 3, 4, 5, 6, 7]],
])('a jitter of %d adds up to that share of a step of 12 (on a tick: %s)', (jitter, ticks, waits) => {
  const random = randomStream(1, 'test');
  expect(
    new Set(Array.from({ length: 100 }, () => waitAfter({ steps: [12], jitter, ticks }, 0, random, 10))),
  ).toEqual(new Set(waits));
});

test('a bucket gives its burst at once, then its rate, and saves up no more than its burst', () => {
  const bucket = fullBucket(2, 3);
  const waits = (now: number, count: number) =>
    Array.from({ length: count }, () => reserve(bucket, now * SECOND) / SECOND);
  expect([waits(0, 5), waits(2, 3), waits(100, 4)]).toEqual([
    [0, 0, 0, 0.5, 1],
    [0, 0, 0.5],
    [0, 0, 0, 0.5],
  ]);
});

test('a burst of 0 counts as 1, and the rate is never exceeded by rounding', () => {
  const bucket = fullBucket(3, 0);
  expect([reserve(bucket, 0), reserve(bucket, 0)]).toEqual([0, 333_334]);
});
