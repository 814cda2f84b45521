import { expect, test } from 'vitest';
import { addToEntry, entryAt, setEntry } from './table.ts';

test('an entry beyond the end reads as absent', () => {
  expect([0, 1, 2, 9].map((index) => entryAt([5, 0], index, -1))).toEqual([5, 0, -1, -1]);
});

test('setting an entry returns it, and leaves no holes before it', () => {
  const table = ['a', 'b'];
  expect([setEntry(table, 4, 'e', '-'), setEntry(table, 0, 'z', '-')]).toEqual(['e', 'z']);
  expect(table).toStrictEqual(['z', 'b', '-', '-', 'e']);
});

test('counts start at 0, and adding returns the new one', () => {
  const counts: number[] = [];
  expect([addToEntry(counts, 2, 5), addToEntry(counts, 2, -2), addToEntry(counts, 3, 1)]).toEqual([5, 3, 1]);
  expect(counts).toStrictEqual([0, 0, 3, 1]);
});
