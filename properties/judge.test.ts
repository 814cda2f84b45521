import { expect, test } from 'vitest';
import { DEFAULT_BUDGETS } from './budgets.ts';
import { PROPERTIES } from './catalog.ts';
import { startJudging } from './judge.ts';
import { caller, failing, inOrder, NOT_EXERCISED, range, seatWait } from './testing/history.ts';

const hotLoop = failing(
  caller(),
  range(50).map(() => 0.01),
);

function violated(supplied?: Parameters<typeof startJudging>[2]) {
  const judging = startJudging(PROPERTIES, DEFAULT_BUDGETS, supplied);
  judging.observe(inOrder([hotLoop, seatWait(1, caller())]));
  return judging
    .finish(0)
    .flatMap(({ violations }, index) => (violations.length > 0 ? [PROPERTIES[index].name] : []));
}

test('every monitor sees each observation, and findings come in the order of the properties', () => {
  expect(violated()).toEqual([
    'no-retry-storm',
    'backoff-on-failure',
    'fair-queue-isolation',
    'clients-are-served',
  ]);
});

test('a property is not judged when the source lacks what it needs', () => {
  expect(violated(['response'])).toEqual(['no-retry-storm']);
});

test('with nothing observed, nothing is exercised', () => {
  expect(startJudging(PROPERTIES, DEFAULT_BUDGETS).finish(0)).toMatchObject(
    PROPERTIES.map(() => NOT_EXERCISED),
  );
});

test('a property that is not judged is not exercised', () => {
  const judging = startJudging(PROPERTIES, DEFAULT_BUDGETS, []);
  judging.observe(inOrder(hotLoop));
  expect(judging.finish(0)).toEqual(PROPERTIES.map(() => NOT_EXERCISED));
});
