import { expect, test } from 'vitest';
import { shrink } from './shrink.ts';

const upTo = (length) => Array.from({ length }, (_, index) => index);

test.each([[[7, 29]], [[0, 13, 14, 29]], [[]]])('keeps only %j of 30 items', async (needed: number[]) => {
  let tries = 0;
  const least = await shrink(upTo(30), async (candidate) => {
    tries++;
    return needed.every((item) => candidate.includes(item)) ? candidate : null;
  });
  expect(least).toEqual(needed);
  expect(tries).toBeLessThan(60);
});

test('drops an item once nothing depends on it', async () => {
  const valid = (items) => items.includes('read') && (!items.includes('use') || items.includes('label'));
  const least = await shrink(['label', 'read', 'use'], async (items) => (valid(items) ? items : null));
  expect(least).toEqual(['read']);
});
