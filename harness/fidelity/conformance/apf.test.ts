import { describe, expect, test } from 'vitest';
import { recorded } from './testing/recorded.ts';
import { checkRow as check } from './verify.ts';

const FILES = ['apf-classify', 'apf-hands', 'apf-seats', 'apf-work', 'apf-validation', 'apf-episodes'];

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
    const outcomes = rows.map((row) => ({ line: row.line, outcome: check(row) }));
    expect(outcomes.filter(({ outcome }) => outcome.length > 0)).toEqual([]);
  });

  test('a row with any one observed value changed does not', () => {
    for (const row of rows.slice(0, 3)) {
      for (const observed of corruptions(row.observed))
        expect(check({ ...row, observed })).toContainEqual(
          expect.objectContaining({ field: expect.any(String) }),
        );
    }
  });

  test.each([null, 7, {}])('the input %j is refused, with its place', (input) => {
    expect(check({ ...rows[0], input })).toMatch(/^input\b/);
  });
});

test('a release that is not modeled is unsupported, and no match', () => {
  expect(check({ ...recorded('apf-seats')[0], kubernetes: '1.12.0' })).toMatch(/1\.12/);
});

test('an object that no server would hold is refused', () => {
  const [row] = recorded<object>('apf-classify');
  expect(check({ ...row, input: { ...row.input, objects: [{}] } })).toMatch(/not a Kubernetes object/);
});

test('a step that finishes a request which the model never started is a difference', () => {
  const [row] = recorded<{ steps: object[] }>('apf-episodes');
  const steps = row.input.steps.toSpliced(1, 0, { op: 'finish', id: 'a7' });
  expect(check({ ...row, input: { ...row.input, steps } })).toMatchObject([
    { field: 'impossibleSteps', observed: [1] },
  ]);
});

describe('an episode', () => {
  const wide = recorded<{ name: string; steps: object[] }>('apf-episodes').findLast(({ input }) =>
    input.name.includes('wider'),
  )!;
  const sending = (fields: object) => ({
    ...wide,
    input: { ...wide.input, steps: [{ ...wide.input.steps[0], ...fields }] },
  });

  test('has its wide requests on 1.30 too', () => {
    expect(check({ ...wide, kubernetes: '1.30.3' })).toEqual([]);
  });

  test.each([
    [{ url: '/version' }, 'no client of the model sends GET /version'],
    [{ seats: 7 }, 'the model cannot make GET /api/v1/nodes/n 7 seats wide'],
  ])('that sends %j is unsupported', (fields, reason) => {
    expect(check(sending(fields))).toBe(reason);
  });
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
