import { expect, test } from 'vitest';
import { between, fraction, mix, randomStream, type Random } from './random.ts';

const draws = (random: Random, count = 3) => Array.from({ length: count }, () => fraction(random));

test('a stream depends on its seed, owner and index alone, and survives JSON', () => {
  const random = randomStream(7, 'store');
  const copy = JSON.parse(JSON.stringify(random));
  const expected = draws(randomStream(7, 'store', 0));
  expect([draws(random), draws(copy)]).toEqual([expected, expected]);
});

test('every bit of the seed, every letter of the owner and the index give another stream', () => {
  const seeds = [0, 1, 2 ** 31, 2 ** 32, 2 ** 32 + 1, 2 ** 52].map((seed) => randomStream(seed, 'ab'));
  const owners = ['', 'a', 'ba', 'ac', 'bb', 'abc'].map((owner) => randomStream(0, owner));
  const indexes = [1, 2].map((index) => randomStream(0, 'ab', index));
  expect(new Set([...seeds, ...owners, ...indexes].flatMap((random) => draws(random))).size).toBe(14 * 3);
});

test('fractions lie evenly in [0, 1), and one says nothing of the next', () => {
  const all = draws(randomStream(1, 'test'), 8000);
  const cells = Array(16).fill(0);
  for (let at = 0; at < all.length; at += 2)
    cells[4 * Math.floor(4 * all[at]) + Math.floor(4 * all[at + 1])]++;
  expect(all.every((value) => value >= 0 && value < 1)).toBe(true);
  // 250 are expected in each cell, with a deviation of 15.
  expect(cells.filter((count) => Math.abs(count - 250) > 60)).toEqual([]);
});

test.each([
  [3, 6, [3, 4, 5]],
  [-2, 1, [-2, -1, 0]],
  [4, 4, [4]],
])('between %i and %i lie %j', (low, high, values) => {
  const random = randomStream(1, 'test');
  expect(new Set(Array.from({ length: 50 }, () => between(random, low, high)))).toEqual(new Set(values));
});

test.each([
  ['first', (value: number) => mix(value, 5)],
  ['second', (value: number) => mix(5, value)],
])('the lowest bit of the %s argument flips each bit of the mix half of the time', (_, of) => {
  const flips = Array.from({ length: 400 }, (_, at) => of(2 * at) ^ of(2 * at + 1));
  const counts = Array.from({ length: 32 }, (_, bit) => flips.filter((bits) => (bits >>> bit) & 1).length);
  expect(counts.filter((count) => Math.abs(count - 200) > 45)).toEqual([]);
});
