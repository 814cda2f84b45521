import { expect, test } from 'vitest';
import { seconds } from '../../model/kernel/units.ts';
import {
  call,
  caller,
  failing,
  fault,
  HELD,
  judge,
  NOT_EXERCISED,
  outageOf,
  request,
  restarted,
  seen,
  verdict,
  view,
  violation,
  watch,
  watchEnd,
} from '../testing/history.ts';
import { eventualConvergence as property } from './eventual-convergence.ts';

const final = (fields = {}, by = caller()) =>
  seen('final-state', 310, {
    caller: by,
    running: true,
    watching: true,
    view: view(5, 9),
    expected: view(5, 9),
    unreconciled: 0,
    ...fields,
  });
const disturbed = [failing(caller(), [], { status: 429, cause: 'cache-warming' }), seen('healed', 10)];

test('holds when every informer ends as etcd is, and says how much of the time that took', () => {
  expect(judge(property, [disturbed, seen('caught-up', 40), final()])).toMatchObject({
    ...HELD,
    budgetUsed: 0.1,
  });
  expect(judge(property, [disturbed, final({ view: null, expected: null })])).toMatchObject(HELD);
});

test.each([
  [{ running: false }, 'was not running'],
  [{ watching: false }, 'had no open watch'],
  [{ view: view(6) }, 'held 6 objects where etcd held 5 objects: it missed a delete'],
  [{ view: view(4) }, 'held 4 objects where etcd held 5 objects'],
  [{ view: view(5, 8) }, "held objects that differed from etcd's"],
  [{ unreconciled: 2 }, 'had 2 changes still to reconcile'],
])('%o is a violation', (fields, words) => {
  expect(judge(property, [disturbed, final(fields)]).violations[0].reason).toBe(
    `300 s after the last fault ended, the pods informer of agent ${words}; its last failure was 429 (cache-warming) at 0 s`,
  );
});

test('names every client, and counts its informers', () => {
  const stalled = ['a', 'b', 'b'].map((client, id) => final({ watching: false }, caller(id, { client })));
  expect(judge(property, stalled).violations).toMatchObject([
    { offender: 'b', measured: 2 },
    { offender: 'a', measured: 1 },
  ]);
});

test('catching up too late is a violation', () => {
  expect(
    judge(property, [disturbed, seen('caught-up', 40)], { budgets: { convergeWithin: seconds(20) } })
      .violations,
  ).toMatchObject([{ measured: 30, budget: 20 }]);
});

test('is exercised only by a disturbance whose outcome is seen', () => {
  const opened = call(0, caller(), 'watch', { status: 200 }, { timeout: seconds(300) });
  expect(
    judge(property, [
      opened,
      watchEnd(300, opened[0], 'closed'),
      fault(0, 1, { type: 'compact', store: 'core' }),
      final(),
    ]),
  ).toMatchObject(NOT_EXERCISED);
  expect(judge(property, disturbed)).toMatchObject(NOT_EXERCISED);
  const disturbances = [
    watch(0, 9, caller(), 'reset'),
    watch(0, 9, caller(), 'error', 410),
    restarted(1, caller()),
    fault(0, 1, outageOf('core')),
  ];
  for (const disturbance of disturbances) expect(judge(property, [disturbance, final()])).toMatchObject(HELD);
});

const timed = (end, how, timeout = 300) =>
  watchEnd(end, request(5, caller(), 'watch', { timeout: seconds(timeout) }), how);
const processTurns = (state) => ({ ...restarted(1, caller())[0], state });

test.each([
  ['a failed list', failing(caller(), []), ['an informer fails']],
  ['an ERROR event', timed(9, 'error'), ['an informer fails']],
  ['a list that succeeds', call(0, caller(), 'list', { status: 200 }), []],
  ['a watch that runs out', timed(305, 'closed'), []],
  ['a watch closed just before it runs out', timed(304.999, 'closed'), ['a watch is cut']],
  ['a watch reset as it runs out', timed(305, 'reset'), ['a watch is cut']],
  ['a closed watch with no timeout', timed(9, 'closed', 0), ['a watch is cut']],
  ['a stop', processTurns('stopped'), ['a client is restarted']],
  ['a crash', processTurns('exited'), ['a client is restarted']],
  ['a first start', processTurns('started'), []],
])('the situations that %s reaches', (_, history, reached) => {
  expect(judge(property, [history, final()]).reached).toEqual(reached);
});

test.each(['write-burst', 'delete', 'partition', 'etcd-outage', 'add-nodes'])(
  '%s is a disturbance',
  (type) => {
    expect(judge(property, [fault(0, 1, { type }), final()]).reached).toEqual([
      'a fault changes objects or cuts a client off from them',
    ]);
  },
);

test('with no healing and no failure, the reason tells the time and how many informers are behind', () => {
  expect(
    judge(property, [final({ running: false }), final({ unreconciled: 1 }, caller(1))]).violations,
  ).toEqual([
    violation(
      310,
      'agent',
      [2, 0, 'informers behind'],
      'at 310 s, the pods informer of agent had 1 change still to reconcile; in all, 2 informers of agent had not converged',
    ),
  ]);
});

test('objects are compared only where both sides are known', () => {
  expect(verdict(property, [disturbed, final({ view: null }), final({ expected: null })])).toBe('held');
});

test('catching up may take five minutes from the healing and no longer', () => {
  const caughtUp = (at) => judge(property, [disturbed, seen('caught-up', at), final()]);
  expect(caughtUp(310)).toMatchObject({ ...HELD, budgetUsed: 1 });
  expect(caughtUp(311).violations).toEqual([
    violation(
      311,
      'kube-apiserver',
      [301, 300, 'seconds'],
      'the last client caught up 301 s after the last fault ended; the budget is 300 s',
    ),
  ]);
  expect(verdict(property, [seen('caught-up', 999)])).toBe('not-exercised');
});
