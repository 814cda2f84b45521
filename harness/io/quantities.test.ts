import fc from 'fast-check';
import { expect, test } from 'vitest';
import { GIB, SECOND } from '../../model/kernel/units.ts';
import * as read from './quantities.ts';
import { validate } from './validate.ts';

test.each([
  ['1m30s', 90 * SECOND],
  ['1.5h', 5400 * SECOND],
  ['500ms', 500_000],
  ['250µs', 250],
  ['2000ns', 2],
  ['-1s', -SECOND],
  [0, 0],
  [60, undefined],
  ['1d', undefined],
  ['', undefined],
])('the duration %s is %s', (text, micros) => expect(read.parseDuration(text)).toBe(micros));

test.each([
  ['8Gi', 8 * GIB],
  ['8GiB', 8 * GIB],
  ['8 GiB', 8 * GIB],
  ['8589934592', 8 * GIB],
  [8589934592, 8 * GIB],
  ['8G', 8e9],
  ['1.5KB', 1500],
  ['1e3', 1000],
  ['500m', 0.5],
  ['8gb', 8e9],
  ['512mi', 2 ** 29],
  ['1,5Gi', undefined],
])('the quantity %s is %s', (text, amount) => expect(read.parseQuantity(text)).toBe(amount));

test('what is formatted reads back the same', () => {
  fc.assert(
    fc.property(fc.nat(), fc.constantFrom(1, 1000, 1024, 1024 ** 2), (count, unit) => {
      expect(read.parseDuration(read.formatDuration(count * unit))).toBe(count * unit);
      expect(read.parseQuantity(read.formatQuantity(count * unit))).toBe(count * unit);
    }),
    { seed: 1 },
  );
});

test.each([
  [read.integer(), '500', 500],
  [read.integer(), '150_000', 150_000],
  [read.decimal(), ' 2.5 ', 2.5],
  [read.boolean(), 'yes', true],
  [read.boolean(), 'False', false],
  [read.percentage(), '2%', '2%'],
  [read.duration(), 0, '0'],
])('a piece accepts a value as people write it (%#)', (schema, written, value) => {
  expect(validate<unknown>(schema, written)).toEqual({ value });
});

test.each([
  [read.integer(), '1,500', 'expected a whole number such as 1500, found "1,500"'],
  [read.integer(), 1.5, 'expected a whole number such as 1500, found 1.5'],
  [read.integer(), '', 'expected a whole number such as 1500, found ""'],
  [read.integer(), -1, 'must be at least 0, found -1'],
  [read.quantity({ max: GIB }), '2Gi', '"2Gi" is past the limit of 1Gi'],
  [read.duration(), 5, 'expected a duration with a unit, such as 30s or 1m30s, found 5'],
  [read.percentage(), 2, 'expected a percentage such as 2%, or a share such as 0.02, found 2'],
  [read.percentage(), '101%', '"101%" is past the limit of 100%'],
  [read.boolean(), '\u001b[2J\u009b', 'expected true or false, found "\\u001b[2J\\u009b"'],
])('a piece refuses what is unclear (%#)', (schema, written, message) => {
  expect(validate<unknown>(schema, written).faults).toEqual([{ path: [], message }]);
});
