import { expect, test } from 'vitest';
import { PROPERTIES } from '../properties/catalog.ts';
import { BUGS } from './bugs/index.ts';
import { sourceWith } from './plant.ts';

test.each(BUGS)('$name can still be planted, and names a property', (bug) => {
  expect(sourceWith(bug)).toContain(bug.with);
  expect(PROPERTIES.map(({ name }) => name)).toContain(bug.property);
});

test('a bug whose place is gone is an error, and never a survivor or a catch', () => {
  expect(() => sourceWith({ ...BUGS[0], replace: 'no such text' })).toThrow('0 times, not once');
});
