import { expect, test } from 'vitest';
import { recorded } from './testing/recorded.ts';
import { checkRow } from './verify.ts';

const rows = recorded('connection-episodes');

test.each(rows)('the model matches $input', (row) => {
  expect(checkRow(row)).toEqual([]);
});

test("no row matches with the other library's outcome", () => {
  const swapped = rows.map((row, index) => checkRow({ ...row, observed: rows[index ^ 1].observed }));
  expect(swapped.map((found) => found.length)).toEqual([1, 1, 1, 1]);
});
