import { expect, test } from 'vitest';
import { GIB, HOUR, KIB, MIB, MILLISECOND, MINUTE, NEVER, SECOND, seconds } from './units.ts';

test('time is in microseconds, and sizes are binary', () => {
  expect([MILLISECOND, SECOND, MINUTE, HOUR]).toEqual([1e3, 1e6, 6e7, 3.6e9]);
  expect([KIB, MIB, GIB]).toEqual([2 ** 10, 2 ** 20, 2 ** 30]);
});

test('seconds are rounded to the nearest microsecond', () => {
  expect([1.5, 0.0000014, 0.0000016].map(seconds)).toEqual([1_500_000, 1, 2]);
});

test('NEVER is over a century away, and survives JSON', () => {
  expect(JSON.parse(JSON.stringify(NEVER))).toBeGreaterThan(100 * 365 * 24 * HOUR);
});
