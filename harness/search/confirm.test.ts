import { expect, test } from 'vitest';
import { Confirmations } from './confirm.ts';
import { selectProperties } from './select.ts';

const properties = selectProperties(['servers-stay-up', 'eventual-convergence']);
const held = (closeness = 0) => ({ exercised: true, violations: [], closeness });
const brokenBy = (offender) => ({ exercised: true, violations: [{ offender }] });
const outcome = (...findings) => ({ findings, ended: 'settled', isApproximate: true, fullestMemory: 0 });
const collapse = (other) => outcome(brokenBy('agent'), other);

function afterConfirming(first, mayPass = false) {
  const confirmations = new Confirmations(properties, undefined, mayPass);
  expect(confirmations.isInDoubt(first)).toBe(true);
  confirmations.decide(first, first);
  return confirmations;
}

test('a collapse is not repeated for a new offender, but any other run is', () => {
  const confirmations = afterConfirming(collapse(brokenBy('one')));
  expect(confirmations.isInDoubt(collapse(brokenBy('two')))).toBe(false);
  expect(confirmations.isInDoubt(outcome(held(), brokenBy('two')))).toBe(true);
});

test('so is a collapse, if the answer may pass in spite of it', () => {
  expect(afterConfirming(collapse(brokenBy('one')), true).isInDoubt(collapse(brokenBy('two')))).toBe(true);
});

test('a property that only fast collapses violate is tried twice, and then not judged there', () => {
  const confirmations = afterConfirming(collapse(held()));
  const fast = collapse(brokenBy('one'));
  for (let tried = 0; tried < 2; tried++) {
    expect(confirmations.isInDoubt(fast)).toBe(true);
    confirmations.decide(fast, collapse(held()));
  }
  expect(confirmations.isInDoubt(fast)).toBe(false);
  expect(confirmations.vouchedFor(fast).findings).toEqual([
    brokenBy('agent'),
    { exercised: false, violations: [] },
  ]);
});

test('a near miss in a collapse does not count as held', () => {
  const confirmations = afterConfirming(collapse(held()));
  const judged = (closeness) => confirmations.vouchedFor(collapse(held(closeness))).findings[1].exercised;
  expect([confirmations.isInDoubt(collapse(held(0.95))), judged(0.95), judged(0.5)]).toEqual([
    false,
    false,
    true,
  ]);
});

test.each([
  { first: brokenBy('one'), mayPass: false, isDropped: true },
  { first: brokenBy('one'), mayPass: true, isDropped: false },
  { first: held(1), mayPass: false, isDropped: false },
])('an offender that is refuted twice is dropped only if no answer turns on it: %j', (given) => {
  const confirmations = afterConfirming(outcome(held(), given.first), given.mayPass);
  const fast = outcome(held(), brokenBy('two'));
  for (let tried = 0; tried < 2; tried++) {
    expect(confirmations.isInDoubt(fast)).toBe(true);
    confirmations.decide(fast, outcome(held(), held()));
  }
  expect(confirmations.isInDoubt(fast)).toBe(!given.isDropped);
  expect(confirmations.vouchedFor(fast).findings[1].violations).toHaveLength(given.isDropped ? 0 : 1);
});
