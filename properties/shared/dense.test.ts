import { expect, test } from 'vitest';
import { Dense } from './dense.ts';

test('keeps values by id, whatever the order and the gaps', () => {
  const dense = new Dense();
  expect([dense.set(3, 'c'), dense.set(0, 0), dense.set(3, 'd')]).toEqual(['c', 0, 'd']);
  expect([0, 1, 3, 4].map((id) => dense.get(id))).toEqual([0, undefined, 'd', undefined]);
  expect(dense.all()).toEqual([0, 'd']);
});

test('deletes only the id that is named', () => {
  const dense = new Dense();
  ['a', 'b', 'c'].forEach((value, id) => dense.set(id, value));
  for (const id of [0, 2, 9]) dense.delete(id);
  expect([0, 1, 2].map((id) => dense.get(id))).toEqual([undefined, 'b', undefined]);
  expect(dense.all()).toEqual(['b']);
});
