import { describe, expect, test } from 'vitest';
import { InputError } from '../../io/input-error.ts';
import { APF_CHECKS } from './apf.ts';
import { UnsupportedRow, type Row } from './row.ts';
import { recorded } from './testing/recorded.ts';

const FILES = ['apf-classify', 'apf-hands', 'apf-seats', 'apf-work', 'apf-validation', 'apf-episodes'];
const check = (row: Row) => APF_CHECKS[row.kind](row);

/** Every copy of a value in which exactly one leaf is wrong. */
function corruptions(value: unknown): unknown[] {
  if (typeof value === 'number') return [value + 1];
  if (typeof value === 'boolean') return [!value];
  if (typeof value !== 'object' || value === null) return [`${value}?`];
  if (Array.isArray(value)) {
    return [
      [...value, 1],
      ...value.flatMap((item, index) => corruptions(item).map((wrong) => value.with(index, wrong))),
    ];
  }
  return Object.entries(value).flatMap(([key, item]) =>
    corruptions(item).map((wrong) => ({ ...value, [key]: wrong })),
  );
}

describe.each(FILES)('%s', (file) => {
  const rows = recorded<object, object>(file);

  test('every row matches', () => {
    expect(rows.length).toBeGreaterThan(10);
    expect(
      rows.flatMap((row) => check(row).map((difference) => ({ line: row.line, ...difference }))),
    ).toEqual([]);
  });

  test('a row with any one observed value changed does not', () => {
    for (const row of rows.slice(0, 3)) {
      for (const observed of corruptions(row.observed)) expect(check({ ...row, observed })).not.toEqual([]);
    }
  });

  test.each([null, 7, {}])('the input %j is refused, with its place', (input) => {
    expect(() => check({ ...rows[0], input })).toThrow(InputError);
    expect(() => check({ ...rows[0], input })).toThrow(/^malformed apf-\w+ row: input/);
  });
});

test('a release that is not modeled is unsupported, and no match', () => {
  expect(() => check({ ...recorded('apf-seats')[0], kubernetes: '1.12.0' })).toThrow(UnsupportedRow);
});

test('an object that no server would hold is named', () => {
  const [row] = recorded<object>('apf-classify');
  expect(() => check({ ...row, input: { ...row.input, objects: [{}] } })).toThrow(
    /input\.objects\[0\]: apiVersion/,
  );
});

test('a step that finishes a request which the model never started is a difference', () => {
  const [row] = recorded<{ steps: object[] }>('apf-episodes');
  const steps = row.input.steps.toSpliced(1, 0, { op: 'finish', id: 'a7' });
  expect(check({ ...row, input: { ...row.input, steps } })).toMatchObject([{ field: 'steps[1]' }]);
});

test('a work row follows its feature gates', () => {
  const row = recorded<{ flags: object; url: string }>('apf-work').findLast(({ input }) =>
    input.url.endsWith('Exact'),
  )!;
  const flags = { ...row.input.flags, 'feature-gates': 'WatchList=true, SizeBasedListCostEstimate=false' };
  expect(check({ ...row, input: { ...row.input, flags } })).toEqual([
    { field: 'initialSeats', expected: 37, observed: 3 },
  ]);
});
