import { expect, test } from 'vitest';
import { seconds } from './units.ts';

test('seconds are rounded to the nearest microsecond', () => {
  expect([1.5, 0.0000014, 0.0000016].map(seconds)).toEqual([1_500_000, 1, 2]);
});
