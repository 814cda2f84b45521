import { expect, test } from 'vitest';
import { SlidingCount } from './sliding-count.ts';

test('counts what is less than a window old, also after a long silence', () => {
  const count = new SlidingCount();
  const times = [0, 0, 9, 10, 18, 19, 20, 100, 101, 110];
  expect(times.map((at) => count.add(at, 10))).toEqual([1, 2, 3, 2, 3, 3, 3, 1, 2, 2]);
});
