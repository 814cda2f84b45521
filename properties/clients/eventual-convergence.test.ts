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
  restarted,
  seen,
  view,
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
