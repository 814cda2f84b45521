import { expect, test } from 'vitest';
import { caller, restarted } from '../testing/history.ts';
import { Restarts } from './restarts.ts';

test('a restart holds for every caller of that process, from its very moment', () => {
  const restarts = new Restarts();
  const [sibling, stranger] = [caller(5, { process: 1 }), caller(1, { process: 2 })];
  restarted(3, caller(1)).forEach(restarts.note);
  expect([restarts.latest(sibling), restarts.latest(stranger)]).toEqual([3e6, -Infinity]);
  expect([3e6, 3e6 + 1].map((time) => restarts.since(sibling, time))).toEqual([true, false]);
  expect(restarts.since(stranger, 0)).toBe(false);
});
