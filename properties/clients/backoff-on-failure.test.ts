import { expect, test } from 'vitest';
import {
  call,
  caller,
  failing,
  HELD,
  judge,
  NOT_EXERCISED,
  offenders,
  range,
  restarted,
  seen,
  verdict,
  violation,
  warming,
  watch,
} from '../testing/history.ts';
import { backoffOnFailure as property } from './backoff-on-failure.ts';

test.each([
  ['doubling with the least favorable jitter', [1.6, 1.6, 3.2, 6.4]],
  ['Fibonacci steps', [1, 1, 1.98, 3, 5]],
  ['doubling from 5 ms', range(10).map((n) => 0.005 * 2 ** n)],
  ['a backoff that has reached its ceiling', [19, 30, 30, 30, 30]],
])('%s holds', (_, waits) => {
  expect(judge(property, failing(caller(), waits))).toMatchObject(HELD);
});

test('a fixed wait is a violation from the sixth on', () => {
  expect(judge(property, failing(caller(), [5, 5.1, 5, 5, 5]))).toMatchObject(NOT_EXERCISED);
  expect(judge(property, failing(caller(), [5, 5.1, 5, 5, 5, 5])).violations[0].reason).toBe(
    'the pods informer of agent tries again 5 s after 500: by 30.1 s, 6 waits in a row had not grown by a factor of 2; the budget is 5',
  );
});

test('neither a fall-back at once nor the noise of a hot loop is growth', () => {
  expect(
    offenders(
      judge(
        property,
        failing(
          caller(),
          range(12).map((n) => (n % 2 ? 5 : 0.01)),
        ),
      ),
    ),
  ).toEqual(['agent']);
  expect(
    offenders(
      judge(
        property,
        failing(
          caller(),
          range(48).map((n) => 0.001 * (1 + (n % 5))),
        ),
      ),
    ),
  ).toEqual(['agent']);
});

test('a list that succeeds ends no run of failures, and a watch that lasts does', () => {
  const cycles = (life: number) =>
    range(8).map((n) => [
      call(n * 5, caller(), 'list', { status: 200 }),
      watch(n * 5 + 0.1, n * 5 + life, caller(), 'error', 500),
    ]);
  expect(offenders(judge(property, cycles(0.2)))).toEqual(['agent']);
  expect(judge(property, cycles(3))).toMatchObject(NOT_EXERCISED);
});

test('waits that Retry-After or a restart set are not judged', () => {
  expect(
    judge(property, failing(caller(), [1, 1, 1, 1, 1, 1, 1], { status: 429, retryAfter: 1 })),
  ).toMatchObject(NOT_EXERCISED);
  expect(judge(property, [failing(caller(), [5, 5, 5, 5, 5, 5, 5]), restarted(12, caller())])).toMatchObject(
    NOT_EXERCISED,
  );
});

test('a cache that fails to fill is held to the same rule', () => {
  const fills = (times: number[]) =>
    times.map((at) => seen('cache', at, { server: 0, resource: 'pods', state: 'fill-failed' }));
  expect(judge(property, fills(range(7))).violations).toMatchObject([
    { offender: 'kube-apiserver', reason: expect.stringContaining('fails to fill every 1 s') },
  ]);
  expect(judge(property, fills([0, 1, 3, 7, 15]))).toMatchObject(HELD);
  expect(judge(property, [fills(range(7)), warming(0, 2.5)])).toMatchObject(NOT_EXERCISED);
});

const times = (count, wait) => range(count).map(() => wait);

test.each([
  ['exactly twice is growth', [1, 1, 1, 1, 1, 2], 'held'],
  ['just under twice is not', [1, 1, 1, 1, 1, 1.999], 'violated'],
  ['growth is over the shortest wait so far', [1.5, 1, 1.5, 1.5, 1.5, 2], 'held'],
  ['growth after the sixth wait comes too late', [1, 1, 1, 1, 1, 1, 2], 'violated'],
  ['once grown, the waits may stay flat', [1, ...times(9, 2)], 'held'],
  ['once grown, the waits may fall again', [1, 2, ...times(9, 1)], 'held'],
  ['20 s is the ceiling, where nothing is left to show', times(9, 20), 'not-exercised'],
  ['just under 20 s is not the ceiling', times(6, 19.999), 'violated'],
  ['a wait of 100 ms counts in full', times(6, 0.1), 'violated'],
  ['growth from 100 ms counts', [0.1, 0.2], 'held'],
  ['47 shorter waits count as five', times(47, 0.099), 'not-exercised'],
  ['48 shorter waits count as six', times(48, 0.099), 'violated'],
  [
    'a full wait begins the count of short ones again',
    range(5).flatMap(() => [...times(7, 0.01), 5]),
    'not-exercised',
  ],
])('%s', (_, waits, expected) => {
  expect(verdict(property, failing(caller(), waits))).toBe(expected);
});

test('flat waits are counted against the budget, which can be set', () => {
  expect(judge(property, failing(caller(), times(7, 1)))).toMatchObject({
    reached: ['an informer fails again and again'],
    violations: [violation(7, 'agent', [7, 5, 'waits without growth'])],
  });
  expect(judge(property, failing(caller(), [1, 1, 1, 1, 1, 2])).budgetUsed).toBe(1);
  const budgets = { flatWaits: 1, backoffGrowth: 3 };
  expect(judge(property, failing(caller(), [1, 2]), { budgets }).violations[0].reason).toContain(
    '2 waits in a row had not grown by a factor of 3; the budget is 1',
  );
});

test.each([
  ['informer', { status: 0, cause: 'refused' }, 'violated'],
  ['informer', { status: 0, cause: 'reset' }, 'not-exercised'],
  ['informer', { status: 200 }, 'not-exercised'],
  ['poll', { status: 500 }, 'not-exercised'],
])('a steady pace by %s after %j leaves it %s', (purpose, answer, expected) => {
  expect(verdict(property, failing(caller(0, { purpose }), times(9, 1), answer))).toBe(expected);
});

test('only the first request after a failure ends a wait', () => {
  const lists = range(9).map((n) => call(1 + n / 10, caller(), 'list', { status: 200 }));
  expect(verdict(property, [failing(caller(), []), lists])).toBe('not-exercised');
});

test('a watch that lasts and is closed is no failure to wait after', () => {
  const closed = watch(0, 9, caller(), 'closed');
  expect(verdict(property, [closed, failing(caller(), times(5, 1), { status: 500 }, 10)])).toBe(
    'not-exercised',
  );
});

const cache = (at, fields = {}) =>
  seen('cache', at, { server: 1, resource: 'pods', state: 'fill-failed', ...fields });

test('a cache that keeps failing is named with its pace', () => {
  expect(
    judge(
      property,
      [10, 12, 13, 14, 16, 18, 20, 22].map((at) => cache(at, at === 13 ? { state: 'cold' } : {})),
    ),
  ).toMatchObject({
    reached: ['a cache fails to fill again and again'],
    violations: [
      violation(
        22,
        'kube-apiserver',
        [6, 5, 'waits without growth'],
        'the pods cache of apiserver 1 fails to fill every 2 s: by 22 s, 6 waits in a row had not grown by a factor of 2; the budget is 5',
      ),
    ],
  });
});

test.each([{ server: 0 }, { resource: 'nodes' }])(
  'the fills of another cache, %j, are counted apart',
  (other) => {
    expect(
      verdict(
        property,
        range(12).map((at) => cache(at, at % 2 ? other : {})),
      ),
    ).toBe('not-exercised');
  },
);
