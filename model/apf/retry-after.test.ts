import { expect, test } from 'vitest';
import { SECOND } from '../kernel/units.ts';
import { noRefusals, recordRefusal } from './retry-after.ts';

/** The header of each second's last refusal; 0 for a second with none. */
function headers(perSecond: number[], start = 100) {
  const refusals = noRefusals(start * SECOND);
  return perSecond.map(
    (count, second) =>
      Array.from({ length: count }, (_, at) =>
        recordRefusal(refusals, (start + second) * SECOND + at * 9999),
      ).at(-1) ?? 0,
  );
}

test.each([
  ['it changes only with the first refusal of a second', [90], [1]],
  ['three in the second before double it', [3, 1], [1, 2]],
  ['older ones do not count', [9, 0, 1], [1, 0, 1]],
  ['at 2 it takes six in two seconds', [3, 3, 3, 1], [1, 2, 2, 4]],
  ['five are too few', [3, 3, 2, 1], [1, 2, 2, 2]],
  ['at 2 it doubles no sooner than 2 s after the last time', [3, 50, 1, 1], [1, 2, 2, 4]],
  ['as many refusals as seconds keep it', [3, 1, 1, 1], [1, 2, 2, 2]],
  ['fewer lower it by one, down to 1', [3, 1, 0, 1, 0, 0, 1], [1, 2, 0, 1, 0, 0, 1]],
])('Retry-After: %s', (_, perSecond, expected) => {
  expect(headers(perSecond)).toEqual(expected);
});

test('at 32 it remembers 32 seconds, so one refusal a second keeps it there', () => {
  expect(new Set(headers([...Array(32).fill(3), ...Array(50).fill(1)]).slice(31))).toEqual(new Set([32]));
});
