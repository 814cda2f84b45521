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
  restarted,
  verdict,
  violation,
  watch,
} from '../testing/history.ts';
import { terminalErrorsStop as property } from './terminal-errors-stop.ts';

const pace = (wait: number, count: number) => range(count).map(() => wait);

test.each([400, 403, 404])('an attempt every 1.5 s after %i is too many, and every 2 s is not', (status) => {
  expect(judge(property, failing(caller(), pace(1.5, 99), { status })).violations).toMatchObject([
    { offender: 'agent', measured: 80, budget: 60 },
  ]);
  expect(judge(property, failing(caller(), pace(2, 99), { status }))).toMatchObject({
    ...HELD,
    budgetUsed: 1,
  });
});

test('other errors and other callers are not its business', () => {
  expect(judge(property, failing(caller(), pace(1, 99)))).toMatchObject(NOT_EXERCISED);
  const poller = caller(0, { purpose: 'poll' });
  expect(
    judge(property, [failing(poller, pace(1, 99), { status: 403 }), watch(0, 1, poller, 'error', 410)]),
  ).toMatchObject(NOT_EXERCISED);
});

test('a restart by command begins the count again, and a crash loop does not', () => {
  const refused = failing(caller(), pace(1, 90), { status: 403 });
  expect(judge(property, [refused, restarted(45.5, caller())])).toMatchObject(HELD);
  expect(judge(property, [refused, restarted(45.5, caller(), 'exited')]).violations).toHaveLength(1);
});

const expired = (count: number) =>
  range(count).map((n) => watch(n * 10, n * 10 + 0.1, caller(), 'error', 410));

test('an expired version may be sent three more times', () => {
  expect(judge(property, expired(4))).toMatchObject(HELD);
  expect(judge(property, expired(5)).violations[0].reason).toBe(
    'the pods informer of agent was told at 0.1 s that resourceVersion 7 had expired (410), and sent it 4 more times in place of listing again; the budget is 3',
  );
});

test('a restart by command also begins the count of repeats again', () => {
  expect(judge(property, [expired(8), restarted(35, caller())])).toMatchObject(HELD);
  expect(judge(property, [expired(8), restarted(35, caller(), 'exited')]).violations).toHaveLength(1);
});

test('a version that a list gave again, or that another server took, is not a repeat', () => {
  const lists = (revision: number) =>
    range(9).map((n) => call(n * 10 + 5, caller(), 'list', { status: 200, revision }));
  expect(judge(property, [expired(9), lists(7)])).toMatchObject(HELD);
  expect(judge(property, [expired(9), lists(0)])).toMatchObject(HELD);
  expect(judge(property, [expired(9), lists(8)]).violations).toHaveLength(1);
  expect(judge(property, [expired(6), watch(21, 29, caller(), 'closed')])).toMatchObject(HELD);
});

test('the sixty-first refusal in two minutes is the violation', () => {
  expect(verdict(property, failing(caller(), pace(1, 59), { status: 403 }))).toBe('held');
  expect(judge(property, failing(caller(), pace(1, 60), { status: 403 }))).toMatchObject({
    reached: ['an informer is refused with 400, 403 or 404'],
    violations: [
      violation(
        60,
        'agent',
        [61, 60, 'attempts'],
        'the pods informer of agent was refused 61 times in the 120 s up to 60 s, last with 403, which trying again cannot mend; the budget is 60',
      ),
    ],
  });
});

test('refusals in ERROR events count, and each informer has its own count', () => {
  expect(
    verdict(
      property,
      range(61).map((n) => watch(n, n + 0.1, caller(), 'error', 403)),
    ),
  ).toBe('violated');
  expect(
    verdict(
      property,
      range(2).map((id) => failing(caller(id), pace(1, 59), { status: 403 })),
    ),
  ).toBe('held');
});

const gone = (options) =>
  range(5).map((n) => call(n, caller(), 'list', { status: 410, took: 0 }, options(n)));

test.each([
  ['a version', { resourceVersion: 1 }],
  ['a continue token', { continue: { revision: 1 } }],
])('%s that is answered 410 may not be sent a fourth time more', (_, options) => {
  expect(
    judge(
      property,
      gone(() => options),
    ),
  ).toMatchObject({
    reached: ['an informer is told that its version has expired'],
    violations: [
      violation(4, 'agent', [4, 3, 'repeats'], expect.stringContaining('resourceVersion 1 had expired')),
    ],
  });
});

test('a new version is no repeat, and neither "0" nor no version can expire', () => {
  expect(
    judge(
      property,
      gone((n) => ({ resourceVersion: 1 + n })),
    ),
  ).toMatchObject({ ...HELD, budgetUsed: undefined, closeness: 0 });
  for (const resourceVersion of [0, -1])
    expect(
      verdict(
        property,
        gone(() => ({ resourceVersion })),
      ),
    ).toBe('not-exercised');
});

test('its budgets can be set', () => {
  const budgets = { terminalAttempts: 2, terminalWindow: seconds(10), expiredRepeats: 0 };
  expect(
    [4.9, 5].map((wait) => verdict(property, failing(caller(), pace(wait, 2), { status: 404 }), { budgets })),
  ).toEqual(['violated', 'held']);
  expect(judge(property, expired(2), { budgets }).violations[0].reason).toContain('sent it 1 more time in');
});
