import { expect, test } from 'vitest';
import {
  call,
  caller,
  fault,
  HELD,
  judge,
  NOT_EXERCISED,
  outageOf,
  seatWait,
  violation,
} from '../testing/history.ts';
import { adminGetsThrough as property } from './admin-gets-through.ts';

const admin = caller(0, { client: 'admin', groups: ['system:masters'] });

test('any wait by a member of system:masters is a violation', () => {
  expect(
    judge(property, [seatWait(1, admin, { outcome: 'started', waited: 2000 })]).violations[0].reason,
  ).toContain(
    'queued for 0.002 s in level workload-low of apiserver 0 at 1 s, although admin is in system:masters',
  );
});

test('is exercised only when an admin calls while others wait', () => {
  const crowd = seatWait(1, caller(1));
  expect(judge(property, [crowd, call(1.5, admin, 'get', { status: 200 })])).toMatchObject(HELD);
  expect(
    judge(property, [
      crowd,
      call(1.5, caller(1), 'get', { status: 200 }),
      call(5, admin, 'get', { status: 200 }),
    ]),
  ).toMatchObject(NOT_EXERCISED);
});

const CROWDED = ['a member of system:masters calls while others wait for seats'];

test('every request that is held up is counted, and no outage excuses one', () => {
  const root = caller(1, { user: 'root', groups: ['system:authenticated', 'system:masters'] });
  expect(
    judge(property, [fault(0, 9, outageOf('core')), seatWait(1, admin), seatWait(2, root)]),
  ).toMatchObject({
    reached: CROWDED,
    violations: [
      violation(
        2,
        'kube-apiserver',
        [2, 0, 'requests'],
        'a get of pods by agent was refused with 429 (queue-full) in level workload-low of apiserver 0 at 2 s, although root is in system:masters; flow control held up 2 such requests, and may hold up none',
      ),
    ],
  });
});

test.each([
  [4, 200, []],
  [6, 200, CROWDED],
  [6.001, 200, []],
  [5.5, 0, []],
])(
  "after another's wait at 5 s, an admin's call at %d s with status %i reaches %j",
  (at, status, reached) => {
    expect(
      judge(property, [seatWait(5, caller(1)), call(at, admin, 'get', { status, took: 0 })]).reached,
    ).toEqual(reached);
  },
);
