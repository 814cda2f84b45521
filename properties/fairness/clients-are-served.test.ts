import { expect, test } from 'vitest';
import {
  call,
  caller,
  fault,
  FLOOD,
  HELD,
  judge,
  offenders,
  outageOf,
  range,
  seen,
  verdict,
  violation,
} from '../testing/history.ts';
import { clientsAreServed as property } from './clients-are-served.ts';

const answers = (count, answer, at = 1, fields = {}) =>
  range(count).map(() =>
    call(at, caller(0, { client: 'ci', purpose: 'poll', ...fields }), 'list', { took: 0, ...answer }),
  );
const served = (count, ...rest) => answers(count, { status: 200 }, ...rest);
const refused = (count, ...rest) => answers(count, { status: 429 }, ...rest);

test("half of a client's requests may fail, and no more", () => {
  expect(judge(property, [served(20), refused(20)])).toMatchObject({ ...HELD, budgetUsed: 1 });
  expect(judge(property, [served(19), refused(21)]).violations).toEqual([
    violation(
      1,
      'ci',
      [0.525, 0.5, 'of the requests'],
      'ci was not served: 21 of its 40 requests (52.5%) failed while nothing disturbed the cluster, first a list of pods by ci with 429 at 1 s; the budget is 50%',
    ),
  ]);
  expect(verdict(property, [served(19), refused(21)], { budgets: { unservedShare: 0.6 } })).toBe('held');
});

test('a few repeats of one request decide nothing, and the reason has the true share', () => {
  expect(verdict(property, [refused(10), served(1)])).toBe('held');
  expect(judge(property, [refused(12), served(3)]).violations[0].reason).toContain(
    '12 of its 15 requests (80%)',
  );
});

test('a client that seldom asks and is never served is locked out', () => {
  expect([2, 3].map((count) => verdict(property, refused(count)))).toEqual(['not-exercised', 'violated']);
});

test.each([
  [{ status: 429 }, ['ci']],
  [{ status: 500 }, ['kube-apiserver']],
  [{ status: 0, cause: 'client-timeout' }, ['kube-apiserver']],
  [{ status: 0, cause: 'hung-up' }, []],
  [{ status: 404 }, []],
  [{ status: 409 }, []],
])('nothing but %j is laid to %j', (answer, blamed) => {
  expect(offenders(judge(property, answers(30, answer)))).toEqual(blamed);
});

test.each([
  ["another client's requests", served(99, 1, { client: 'other' })],
  ['its own lease renewals', served(99, 1, { purpose: 'leader-lease' })],
  [
    'good service before a fault',
    [served(99, 0), fault(0.5, 0.5, { type: 'compact', store: 'core' }), seen('caught-up', 0.6)],
  ],
  ['a later fault', [fault(2, 3, FLOOD), seen('caught-up', 4), served(99, 50)]],
])('a lockout is not hidden by %s', (_, history) => {
  expect(offenders(judge(property, [refused(30), history]))).toEqual(['ci']);
});

test.each([FLOOD, outageOf('core')])(
  'after $type, calm begins when its backlog has had its time',
  (command) => {
    const refusedAt = (at) =>
      verdict(property, [fault(10, 20, command), seen('caught-up', 21), refused(30, at)]);
    expect([15, 30, 30.001].map(refusedAt)).toEqual(['not-exercised', 'not-exercised', 'violated']);
  },
);

test('there is no calm until the clients have caught up', () => {
  expect(verdict(property, [fault(10, 20, FLOOD), refused(30, 99)])).toBe('not-exercised');
});
