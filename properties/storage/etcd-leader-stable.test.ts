import { expect, test } from 'vitest';
import { seconds } from '../../model/kernel/units.ts';
import {
  fault,
  FLOOD,
  HELD,
  judge,
  NOT_EXERCISED,
  outageOf,
  restartOf,
  seen,
  verdict,
  violation,
} from '../testing/history.ts';
import { etcdLeaderStable as property } from './etcd-leader-stable.ts';

const election = (at: number) =>
  seen('election', at, {
    store: 'core',
    reason: 'slow-wal',
    silence: seconds(1.4),
    electionTimeout: seconds(1),
  });

test('an election under load alone is a violation', () => {
  expect(judge(property, [fault(0, 9, FLOOD), election(5)]).violations).toMatchObject([
    {
      offender: 'etcd',
      reason:
        'etcd held an election at 5 s: the leader was silent for 1.4 s because its WAL syncs waited for a busy disk, and the election timeout is 1 s; load caused 1 election, and may cause none',
    },
  ]);
  expect(judge(property, fault(0, 9, FLOOD))).toMatchObject(HELD);
});

test("only that store's own faults and packet loss excuse one", () => {
  expect(judge(property, [fault(0, 9, outageOf('core')), election(69)])).toMatchObject(NOT_EXERCISED);
  expect(
    judge(property, [fault(0, 9, { type: 'packet-loss', percent: 9, seconds: 9 }), election(5)]),
  ).toMatchObject(NOT_EXERCISED);
  for (const other of [outageOf('events'), restartOf('all'), { type: 'compact', store: 'core' } as const]) {
    expect(judge(property, [fault(0, 9, other), election(5)]).violations).toHaveLength(1);
  }
});

test.each([
  ['starved', 'it was starved of CPU'],
  ['lost-packets', 'its heartbeats were lost'],
  ['leader-stopped', 'it had stopped'],
])('an election for the reason %s says that %s', (reason, words) => {
  expect(judge(property, [{ ...election(5), reason }]).violations[0].reason).toContain(
    `because ${words}, and`,
  );
});

test('elections are counted store by store', () => {
  expect(
    judge(property, [election(1), { ...election(2), store: 'events' }, election(3)]).violations,
  ).toMatchObject([
    violation(3, 'etcd', [2, 0, 'elections'], expect.stringContaining('load caused 2 elections')),
    violation(2, 'etcd-events', [1, 0, 'elections']),
  ]);
});

test.each(['etcd-outage', 'slow-disk', 'defragment', 'etcd-leader-change'])(
  '%s excuses elections until a minute after its end',
  (type) => {
    const at = (time) => verdict(property, [fault(0, 9, { type, store: 'core' }), election(time)]);
    expect([at(69), at(69.001)]).toEqual(['not-exercised', 'violated']);
  },
);

test('added load is its situation', () => {
  expect(judge(property, fault(0, 9, FLOOD)).reached).toEqual(['etcd is under added load']);
});
