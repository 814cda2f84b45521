import { expect, test } from 'vitest';
import { checkFlagValidation } from './flag-validation.ts';
import { UnsupportedRow } from './row.ts';
import { recorded } from './testing/recorded.ts';

const rows = recorded<object, { starts: boolean }>('flag-validation');

test.each(rows)('flag-validation row $line matches', (row) => {
  expect(checkFlagValidation(row)).toEqual([]);
});

test('a corrupted row differs', () => {
  const { starts } = rows[0].observed;
  expect(checkFlagValidation({ ...rows[0], observed: { starts: !starts } })).toEqual([
    { field: 'starts', expected: !starts, observed: starts },
  ]);
});

test('a row about another component is unsupported', () => {
  const row = { ...rows[0], input: { component: 'kubelet', flags: {} } };
  expect(() => checkFlagValidation(row)).toThrow(UnsupportedRow);
});
