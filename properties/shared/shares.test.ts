import { expect, test } from 'vitest';
import { addShare, atFault } from './shares.ts';

test("a client's amounts add up", () => {
  const shares = new Map();
  addShare(shares, 'a', 2);
  addShare(shares, 'b', 1);
  addShare(shares, 'a', 3);
  expect(Object.fromEntries(shares)).toEqual({ a: 5, b: 1 });
});

test.each([
  [10, []],
  [9, ['large']],
  [4, ['large']],
  [3, ['large', 'middle']],
  [0, ['large', 'middle', 'small']],
])('of a total of 10 against a budget of %i, the largest are at fault: %j', (budget, clients) => {
  const amounts = { middle: 3, small: 1, large: 6 };
  expect(atFault(new Map(Object.entries(amounts)), 10, budget)).toEqual(
    clients.map((client) => [client, amounts[client]]),
  );
});

test('a client that added nothing is never at fault', () => {
  expect(atFault(new Map([['idle', 0]]), 10, 1)).toEqual([]);
});
