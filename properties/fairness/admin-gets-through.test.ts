import { expect, test } from 'vitest';
import { call, caller, HELD, judge, NOT_EXERCISED, seatWait } from '../testing/history.ts';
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
