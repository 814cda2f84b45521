import { expect, test } from 'vitest';
import { FIXED_COSTS, OBJECT_COSTS } from '../../../model/apiserver/measured.ts';
import { fit, lineThrough } from './fit.ts';
import { readRows } from './rows.ts';

test("the model's costs are those that the recordings give", () => {
  expect({ objects: OBJECT_COSTS, fixed: FIXED_COSTS }).toEqual(fit(readRows()));
});

test.each([
  [
    [7, 9, 13],
    [5, 0.002],
  ],
  [
    [4, 4, 1],
    [1.33, 0],
  ],
  [
    [1, 4, 16],
    [0, 0.00133],
  ],
  [
    [3, 0, 0],
    [3, 0],
  ],
])('the line through %j at 1, 2 and 4 kB is %j, with no negative term', (values, line) => {
  expect(lineThrough(values.map((value, place) => ({ bytes: 1000 * 2 ** place, value })))).toEqual(line);
});
