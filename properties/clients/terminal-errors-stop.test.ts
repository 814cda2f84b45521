import { expect, test } from 'vitest';
import {
  call,
  caller,
  failing,
  HELD,
  judge,
  NOT_EXERCISED,
  range,
  restarted,
  watch,
} from '../testing/history.ts';
import { terminalErrorsStop as property } from './terminal-errors-stop.ts';

const pace = (wait: number, count: number) => range(count).map(() => wait);

test.each([400, 403, 404])('an attempt every 5 s after %i is too many, and every 6 s is not', (status) => {
  expect(judge(property, failing(caller(), pace(5, 40), { status })).violations).toMatchObject([
    { offender: 'agent', measured: 24, budget: 20 },
  ]);
  expect(judge(property, failing(caller(), pace(6, 40), { status }))).toMatchObject({
    ...HELD,
    budgetUsed: 1,
  });
});

test('other errors and other callers are not its business', () => {
  expect(judge(property, failing(caller(), pace(1, 40)))).toMatchObject(NOT_EXERCISED);
  const poller = caller(0, { purpose: 'poll' });
  expect(
    judge(property, [failing(poller, pace(1, 40), { status: 403 }), watch(0, 1, poller, 'error', 410)]),
  ).toMatchObject(NOT_EXERCISED);
});

test('a restart by command begins the count again, and a crash loop does not', () => {
  const refused = failing(caller(), pace(1, 30), { status: 403 });
  expect(judge(property, [refused, restarted(15.5, caller())])).toMatchObject(HELD);
  expect(judge(property, [refused, restarted(15.5, caller(), 'exited')]).violations).toHaveLength(1);
});

const expired = (count: number) =>
  range(count).map((n) => watch(n * 10, n * 10 + 0.1, caller(), 'error', 410));

test('an expired version may be sent three more times', () => {
  expect(judge(property, expired(4))).toMatchObject(HELD);
  expect(judge(property, expired(5)).violations[0].reason).toBe(
    'the pods informer of agent was told at 0.1 s that resourceVersion 7 had expired (410), and sent it 4 more times in place of listing again; the budget is 3',
  );
});

test('a version that a list gave again, or that another server took, is not a repeat', () => {
  const lists = (revision: number) =>
    range(9).map((n) => call(n * 10 + 5, caller(), 'list', { status: 200, revision }));
  expect(judge(property, [expired(9), lists(7)])).toMatchObject(HELD);
  expect(judge(property, [expired(9), lists(0)])).toMatchObject(HELD);
  expect(judge(property, [expired(9), lists(8)]).violations).toHaveLength(1);
  expect(judge(property, [expired(6), watch(21, 29, caller(), 'closed')])).toMatchObject(HELD);
});
