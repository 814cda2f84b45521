import { expect, test } from 'vitest';
import { Ledger } from './ledger.ts';

const report = (ledger, offender, measured, budget, reason = '') =>
  ledger.report({ at: 0, offender, measured, budget, unit: 'things' }, () => reason);

test('a measurement alone exercises nothing, and tells of no budget', () => {
  const ledger = new Ledger();
  ledger.exceeds(1, 2);
  expect(ledger.finding()).toEqual({ exercised: false, violations: [], reached: [] });
});

test.each([
  [1, 4, false, 0.25],
  [4, 4, false, 1],
  [5, 4, true, 1.25],
  [0, 0, false, 0],
  [3, 0, true, 4],
])('%i against a budget of %i exceeds it: %s, and uses %d of it', (measured, budget, exceeds, used) => {
  const ledger = new Ledger();
  ledger.reach('here');
  expect(ledger.exceeds(measured, budget)).toBe(exceeds);
  expect(ledger.finding()).toEqual({ exercised: true, violations: [], budgetUsed: used, reached: ['here'] });
});

test("keeps each offender's worst breach by share of its budget, the first of equals, and the worst first", () => {
  const ledger = new Ledger();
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
  const ledger = new Ledger();
  ledger.reach('first');
  report(ledger, 'a', 2, 1);
  const before = ledger.finding();
  const copy = ledger.copy();
  expect(copy.finding()).toEqual(before);
  copy.reach('second');
  report(copy, 'b', 9, 1);
  expect(ledger.finding()).toEqual(before);
});
