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

test('a fixed wait is a violation from the fourth on', () => {
  expect(judge(property, failing(caller(), [5, 5.1, 5]))).toMatchObject(NOT_EXERCISED);
  expect(judge(property, failing(caller(), [5, 5.1, 5, 5])).violations[0].reason).toBe(
    'the pods informer of agent tries again 5 s after 500: by 20.1 s, 4 waits in a row had not grown by a factor of 2; the budget is 3',
  );
});

test('neither a fall-back at once nor the noise of a hot loop is growth', () => {
  expect(
    offenders(
      judge(
        property,
        failing(
          caller(),
          range(8).map((n) => (n % 2 ? 5 : 0.01)),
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
          range(32).map((n) => 0.001 * (1 + (n % 5))),
        ),
      ),
    ),
  ).toEqual(['agent']);
});

test('a list that succeeds ends no run of failures, and a watch that lasts does', () => {
  const cycles = (life: number) =>
    range(6).map((n) => [
      call(n * 5, caller(), 'list', { status: 200 }),
      watch(n * 5 + 0.1, n * 5 + life, caller(), 'error', 500),
    ]);
  expect(offenders(judge(property, cycles(0.2)))).toEqual(['agent']);
  expect(judge(property, cycles(3))).toMatchObject(NOT_EXERCISED);
});

test('waits that Retry-After or a restart set are not judged', () => {
  expect(judge(property, failing(caller(), [1, 1, 1, 1, 1], { status: 429, retryAfter: 1 }))).toMatchObject(
    NOT_EXERCISED,
  );
  expect(judge(property, [failing(caller(), [5, 5, 5, 5, 5]), restarted(12, caller())])).toMatchObject(
    NOT_EXERCISED,
  );
});

test('a cache that fails to fill is held to the same rule', () => {
  const fills = (times: number[]) =>
    times.map((at) => seen('cache', at, { server: 0, resource: 'pods', state: 'fill-failed' }));
  expect(judge(property, fills([0, 1, 2, 3, 4])).violations).toMatchObject([
    { offender: 'kube-apiserver', reason: expect.stringContaining('fails to fill every 1 s') },
  ]);
  expect(judge(property, fills([0, 1, 3, 7, 15]))).toMatchObject(HELD);
  expect(judge(property, [fills([0, 1, 2, 3, 4]), warming(0, 2.5)])).toMatchObject(NOT_EXERCISED);
});
