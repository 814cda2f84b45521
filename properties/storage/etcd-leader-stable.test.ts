import { expect, test } from 'vitest';
import { seconds } from '../../model/kernel/units.ts';
import {
  fault,
  FLOOD,
  HELD,
  judge,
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

test.each([
  [{ type: 'slow-disk', store: 'core', fsyncMilliseconds: 1000 }, 'slow-wal', 'not-exercised'],
  [{ type: 'slow-disk', store: 'core', fsyncMilliseconds: 20 }, 'slow-wal', 'violated'],
  [{ type: 'slow-disk', store: 'events', fsyncMilliseconds: 1000 }, 'slow-wal', 'violated'],
  [{ type: 'packet-loss', percent: 9 }, 'lost-packets', 'not-exercised'],
  [{ type: 'packet-loss', percent: 9 }, 'starved', 'violated'],
  [{ type: 'etcd-leader-change', store: 'core' }, 'leader-stopped', 'not-exercised'],
  [{ type: 'etcd-leader-change', store: 'core' }, 'slow-wal', 'violated'],
  [outageOf('core'), 'starved', 'violated'],
  [restartOf('all'), 'starved', 'violated'],
])('a fault excuses only the election that it causes: %j, %s', (command, reason, expected) => {
  expect(verdict(property, [fault(0, 9, command), { ...election(5), reason }])).toBe(expected);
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

test('added load is its situation', () => {
  expect(judge(property, fault(0, 9, FLOOD)).reached).toEqual(['etcd is under added load']);
});
