import { expect, test } from 'vitest';
import {
  call,
  caller,
  fault,
  FLOOD,
  HELD,
  judge,
  NOT_EXERCISED,
  offenders,
  outageOf,
  range,
  restarted,
  restartOf,
  seen,
} from '../testing/history.ts';
import { heartbeatsSurvive as property } from './heartbeats-survive.ts';

const node = caller(0, {
  client: 'kubelet',
  user: 'system:node:node-0',
  purpose: 'node-lease',
  resource: 'leases',
});
const leader = caller(1, { client: 'operator', purpose: 'leader-lease', resource: 'leases' });
const renewal = (at: number, by = node) => call(at, by, 'update', { status: 200, took: 0 });
const timeouts = (from: number, count: number, by = node) =>
  range(count).map((n) =>
    call(from + n * 10, by, 'update', { status: 0, cause: 'client-timeout', took: 10 }),
  );

test('a gap of the grace period holds, and a longer one does not', () => {
  const gap = (end: number) => [fault(0, 100, FLOOD), renewal(0), timeouts(10, 4), renewal(end)];
  expect(judge(property, gap(50))).toMatchObject({ ...HELD, budgetUsed: 1 });
  expect(judge(property, gap(51)).violations).toMatchObject([
    {
      offender: 'ci',
      reason:
        "system:node:node-0 could not renew its lease for 51 s from 0 s, with no outage to explain it; its last attempt ended in the client's own timeout; the grace period is 50 s",
    },
  ]);
});

test('a node that never renews again is a violation, and reading the lease is no renewal', () => {
  expect(
    offenders(judge(property, [renewal(0), call(30, node, 'get', { status: 200 }), timeouts(40, 2)])),
  ).toEqual(['kube-apiserver']);
});

test('an outage excuses its length and a minute, and then the clock runs', () => {
  const outage = [renewal(0), fault(5, 30, outageOf('core'))];
  expect(judge(property, [outage, timeouts(10, 14)])).toMatchObject(HELD);
  expect(judge(property, [outage, timeouts(10, 15)]).violations).toMatchObject([{ measured: 60 }]);
  expect(judge(property, [outage, renewal(70)]).violations).toEqual([]);
  expect(judge(property, [renewal(0), fault(5, 30, restartOf(2)), timeouts(10, 6)]).violations).toHaveLength(
    1,
  );
});

test('a restart of the kubelet is not load', () => {
  expect(judge(property, [renewal(0), timeouts(10, 6), restarted(35, node)])).toMatchObject(HELD);
});

test('a leader that loses its lease is a violation, unless an outage touched its renewals', () => {
  const lost = [
    renewal(0, leader),
    timeouts(2, 1, leader),
    seen('leadership', 12, { caller: leader, state: 'lost' }),
  ];
  expect(judge(property, lost).violations[0].reason).toContain(
    'operator lost its leader lease at 12 s, 12 s after its last renewal',
  );
  expect(judge(property, [fault(1, 9, restartOf('all')), lost])).toMatchObject(NOT_EXERCISED);
});

test('renewals exercise it only under load', () => {
  expect(judge(property, [renewal(0), renewal(10)])).toMatchObject(NOT_EXERCISED);
  expect(judge(property, [renewal(0), fault(5, 15, FLOOD), renewal(10)])).toMatchObject({
    ...HELD,
    budgetUsed: 0.2,
  });
});
