import { expect, test } from 'vitest';
import { seconds } from '../../model/kernel/units.ts';
import {
  call,
  caller,
  failing,
  HELD,
  judge,
  NOT_EXERCISED,
  range,
  request,
  restarted,
  verdict,
  violation,
} from '../testing/history.ts';
import { retryAfterHonored as property } from './retry-after-honored.ts';

const told = { status: 429, retryAfter: 2 };
const honored = (count: number) => range(count).map(() => 2);

test('waiting it out holds, within the noise of real clocks', () => {
  expect(judge(property, failing(caller(), [2, 1.95, 30], told))).toMatchObject(HELD);
  expect(judge(property, failing(caller(), [], told))).toMatchObject(NOT_EXERCISED);
  expect(judge(property, failing(caller(), [0.1]))).toMatchObject(NOT_EXERCISED);
});

test('an early attempt is a violation', () => {
  expect(judge(property, failing(caller(), [0.5], told)).violations).toMatchObject([
    {
      offender: 'agent',
      measured: 1.5,
      reason:
        'a list of pods by agent got 429 with Retry-After: 2 at 0 s, and the next attempt came after 0.5 s, 1.5 s early',
    },
  ]);
});

test('one early attempt is allowed after each ten honored ones', () => {
  expect(judge(property, failing(caller(), [...honored(10), 1, ...honored(10), 1], told))).toMatchObject(
    HELD,
  );
  expect(judge(property, failing(caller(), [...honored(9), 1], told)).violations).toHaveLength(1);
  expect(judge(property, failing(caller(), [...honored(10), 1, 1], told)).violations).toHaveLength(1);
});

test('the allowed attempt uses none of the tolerance', () => {
  expect(judge(property, failing(caller(), [...honored(10), 1.91], told)).budgetUsed).toBe(0);
});

test('repeats after a reset are among the ten, and a success begins the count again', () => {
  const rest = failing(caller(), [...honored(7), 1], told, 3);
  expect(judge(property, [failing(caller(), [1, 1], { status: 0, cause: 'reset' }), rest])).toMatchObject(
    HELD,
  );
  const interrupted = [
    failing(caller(), honored(10), told),
    call(22, caller(), 'list', { status: 200 }),
    failing(caller(), [1], told, 23),
  ];
  expect(judge(property, interrupted).violations).toHaveLength(1);
});

test("the client's own restart or timeout ends the duty", () => {
  expect(judge(property, [failing(caller(), [1], told), restarted(0.5, caller())]).violations).toEqual([]);
  const lists = (times: number[]) =>
    times.map((at) => call(at, caller(), 'list', told, { timeout: seconds(5) }));
  expect(judge(property, lists([0, 2, 4, 5, 7, 9, 10]))).toMatchObject(HELD);
  expect(judge(property, lists([0, 2, 4, 5, 6])).violations).toHaveLength(1);
});

test("a controller's writes are judged object by object, and scheduled requests not at all", () => {
  const writes = (purpose: 'reconcile' | 'write', objects: number[]) =>
    objects.map((object, n) => call(n / 10, caller(0, { purpose }), 'patch', told, { object }));
  expect(judge(property, writes('reconcile', [1, 2, -1, -1]))).toMatchObject(NOT_EXERCISED);
  expect(judge(property, writes('reconcile', [1, 2, 1])).violations).toHaveLength(1);
  expect(judge(property, writes('write', [1, 1]))).toMatchObject(NOT_EXERCISED);
});

test('an attempt may be 100 ms early and no more, unless the tolerance is set', () => {
  const after = (wait, budgets = {}) => judge(property, failing(caller(), [wait], told, 10), { budgets });
  expect(after(1.9)).toMatchObject({
    ...HELD,
    budgetUsed: 1,
    reached: ['a client tries again after Retry-After'],
  });
  expect(after(1.899).violations).toEqual([
    violation(
      11.899,
      'agent',
      [0.101, 0.1, 'seconds early'],
      'a list of pods by agent got 429 with Retry-After: 2 at 10 s, and the next attempt came after 1.9 s, 0.101 s early',
    ),
  ]);
  expect(after(1, { retryAfterTolerance: seconds(1) })).toMatchObject(HELD);
  expect(after(30).budgetUsed).toBe(0);
});

test('the wait runs from the answer, not from the request', () => {
  expect(judge(property, failing(caller(), [2], { ...told, took: 1 })).violations).toMatchObject([
    { measured: 1 },
  ]);
});

test('an attempt at the edge of the tolerance is among the ten honored', () => {
  expect(verdict(property, failing(caller(), [...honored(9), 1.9, 1], told))).toBe('held');
});

test('an error with no Retry-After begins the ten again', () => {
  const history = [
    failing(caller(), honored(10), told),
    failing(caller(), [], { status: 500 }, 22),
    failing(caller(), [1], told, 23),
  ];
  expect(verdict(property, history)).toBe('violated');
});

test('only the next attempt is judged, and only that of the same caller', () => {
  const refused = failing(caller(), [], told);
  expect(verdict(property, [refused, request(1, caller(1), 'list')])).toBe('not-exercised');
  const twice = [request(20.5, caller(), 'list'), request(21, caller(), 'list')];
  expect(verdict(property, [failing(caller(), honored(10), told), twice])).toBe('held');
  const write = (at, id) => call(at, caller(id, { purpose: 'reconcile' }), 'patch', told, { object: 1 });
  expect(verdict(property, [write(0, 0), write(1, 1)])).toBe('not-exercised');
});

test("another informer's success ends no duty", () => {
  expect(
    verdict(property, [failing(caller(), [1], told), call(0.5, caller(1), 'list', { status: 200 })]),
  ).toBe('violated');
});

test('a restart at the moment of the request came before it, and ends no duty', () => {
  expect(verdict(property, [restarted(5, caller()), failing(caller(), [1], told, 5)])).toBe('violated');
});

test('a new process begins the ten again', () => {
  const history = [
    failing(caller(), honored(10), told),
    restarted(21, caller()),
    failing(caller(), [1], told, 22),
  ];
  expect(verdict(property, history)).toBe('violated');
});

test("a watch's timeoutSeconds is not the client's own timeout", () => {
  const attempts = (verb) => [0, 1].map((at) => call(at, caller(), verb, told, { timeout: seconds(1) }));
  expect([verdict(property, attempts('list')), verdict(property, attempts('watch'))]).toEqual([
    'held',
    'violated',
  ]);
});
