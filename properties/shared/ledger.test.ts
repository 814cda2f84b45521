import { expect, test } from 'vitest';
import { Ledger } from './ledger.ts';

const report = (ledger, offender, measured, budget, reason = '') =>
  ledger.report({ at: 0, offender, measured, budget, unit: 'things' }, () => reason);

test('a measurement alone exercises nothing, and tells of no budget', () => {
  const ledger = new Ledger('things');
  ledger.exceeds(1, 2);
  expect(ledger.finding()).toEqual({ exercised: false, violations: [], closeness: 0.5, reached: [] });
});

test.each([
  [1, 4, false, 0.25],
  [4, 4, false, 1],
  [5, 4, true, 1.25],
])('%i against a budget of %i exceeds it: %s, and uses %d of it', (measured, budget, exceeds, used) => {
  const ledger = new Ledger('things');
  ledger.reach('here');
  expect(ledger.exceeds(measured, budget)).toBe(exceeds);
  expect(ledger.finding()).toEqual({
    exercised: true,
    violations: [],
    budgetUsed: used,
    closeness: used,
    reached: ['here'],
  });
});

test("keeps each offender's worst breach by share of its budget, the first of equals, and the worst first", () => {
  const ledger = new Ledger('things');
  report(ledger, 'a', 2, 1, 'twice');
  report(ledger, 'a', 4, 2, 'twice again');
  report(ledger, 'b', 30, 20, 'mild');
  report(ledger, 'b', 3, 1, 'thrice');
  report(ledger, 'c', 11, 10, 'barely');
  expect(ledger.finding()).toMatchObject({
    exercised: true,
    budgetUsed: 3,
    violations: [{ reason: 'thrice' }, { reason: 'twice' }, { reason: 'barely' }],
  });
});

test('a copy begins with all that was found, and leaves no trace', () => {
  const ledger = new Ledger('things');
  ledger.reach('first');
  report(ledger, 'a', 2, 1);
  const before = ledger.finding();
  const copy = ledger.copy();
  expect(copy.finding()).toEqual(before);
  copy.reach('second');
  report(copy, 'b', 9, 1);
  expect(ledger.finding()).toEqual(before);
});

test.each([
  ['a budget of nothing', 3, 0, 'things', 4],
  ['another unit', 3, 2, 'others', 1.5],
])('%s guides the search, and is no budget used', (_, measured, budget, unit, closeness) => {
  const ledger = new Ledger('things');
  ledger.reach('here');
  ledger.exceeds(1, 4);
  expect(ledger.exceeds(measured, budget, unit)).toBe(true);
  expect(ledger.finding()).toMatchObject({ budgetUsed: 0.25, closeness });
});

test('an offender has a worst breach of each check', () => {
  const ledger = new Ledger('things');
  for (const [check, measured] of [
    ['one', 2],
    ['other', 3],
    ['one', 4],
  ])
    ledger.report({ at: 0, offender: 'a', check, measured, budget: 1, unit: 'things' }, () => '');
  expect(ledger.finding().violations).toMatchObject([
    { check: 'one', measured: 4 },
    { check: 'other', measured: 3 },
  ]);
});
