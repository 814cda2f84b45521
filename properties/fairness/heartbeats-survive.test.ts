import { expect, test } from 'vitest';
import { seconds } from '../../model/kernel/units.ts';
import { NONE } from '../../model/protocol.ts';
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
  verdict,
  violation,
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

test.each([
  ['were still being answered', 35, 'ci'],
  ['had all been answered', 20, 'kube-apiserver'],
])('a short flood is over when a gap begins, and its lists %s', (_, took, offender) => {
  const list = call(1, caller(2, { client: 'ci' }), 'list', { status: 200, took });
  const history = [fault(0, 2, FLOOD), list, renewal(30), timeouts(40, 5)];
  expect(offenders(judge(property, history))).toEqual([offender]);
});

test('a node that never renews again is a violation, and reading the lease is no renewal', () => {
  expect(
    offenders(judge(property, [renewal(0), call(30, node, 'get', { status: 200 }), timeouts(40, 2)])),
  ).toEqual(['kube-apiserver']);
});

test('an outage excuses its length and as long again, and then the clock runs', () => {
  const outage = [renewal(0), fault(5, 30, outageOf('core'))];
  expect(judge(property, [outage, timeouts(10, 10)])).toMatchObject(HELD);
  expect(judge(property, [outage, timeouts(10, 11)]).violations).toMatchObject([{ measured: 60 }]);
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
  expect(judge(property, [fault(1, 9, outageOf('core')), lost])).toMatchObject(NOT_EXERCISED);
  // A restart explains a refused connection, but not a server that is up and too slow.
  const refused = call(1.5, leader, 'update', { status: 0, cause: 'refused' });
  expect(judge(property, [fault(1, 9, restartOf('all')), lost]).violations).toHaveLength(1);
  expect(judge(property, [fault(1, 9, restartOf('all')), refused, lost]).violations).toEqual([]);
});

test('renewals exercise it only under load', () => {
  expect(judge(property, [renewal(0), renewal(10)])).toMatchObject(NOT_EXERCISED);
  expect(judge(property, [renewal(0), fault(5, 15, FLOOD), renewal(10)])).toMatchObject({
    ...HELD,
    budgetUsed: 0.2,
  });
});

test('a renewal after a restart exercises it, since the herd comes back then', () => {
  const back = seen('server', 5, { server: 0, state: 'up', reason: '' });
  expect(judge(property, [renewal(0), back, renewal(10)])).toMatchObject(HELD);
});

const leadership = (at, state = 'lost', by = leader) => seen('leadership', at, { caller: by, state });

test('a gap with no failed attempt is a violation too, and its length is rounded up', () => {
  expect(judge(property, [renewal(10), renewal(60.01)]).violations).toEqual([
    violation(
      60.01,
      'kube-apiserver',
      [50.01, 50, 'seconds'],
      'system:node:node-0 could not renew its lease for 50.1 s from 10 s, with no outage to explain it; the grace period is 50 s',
    ),
  ]);
});

test('the grace period can be set', () => {
  const budgets = { nodeGracePeriod: seconds(40) };
  expect(
    [40, 41].map((at) => verdict(property, [fault(0, 1, FLOOD), renewal(0), renewal(at)], { budgets })),
  ).toEqual(['held', 'violated']);
});

test('a renewal wipes out the failure before it', () => {
  expect(judge(property, [timeouts(0, 1), renewal(10), renewal(70)]).violations[0].reason).not.toContain(
    'last attempt',
  );
});

test('a node that never renewed is judged from its first attempt', () => {
  expect(judge(property, timeouts(100, 6))).toMatchObject({
    reached: ['a renewal fails with no outage to excuse it'],
    violations: [violation(160, 'kube-apiserver', [60, 50, 'seconds'])],
  });
});

test('a gap within the grace period uses the budget even during an outage', () => {
  const history = [fault(0, 1, FLOOD), fault(0, 9, outageOf('core')), renewal(0), renewal(50)];
  expect(judge(property, history)).toMatchObject({
    reached: ['a lease is renewed under load'],
    budgetUsed: 1,
  });
});

test("an outsider's flood is named as such, and other load names nobody", () => {
  const under = (command) => offenders(judge(property, [fault(0, 99, command), renewal(0), renewal(60)]));
  expect(under({ ...FLOOD, client: undefined })).toEqual(['outsider']);
  expect(under({ type: 'drop-watches', client: 'ci' })).toEqual(['kube-apiserver']);
});

test('other callers, and attempts that the client hung up on, are not judged', () => {
  const hungUp = call(60, node, 'update', { status: 0, cause: 'hung-up' });
  expect(verdict(property, [renewal(0), hungUp, timeouts(0, 9, caller(2, { purpose: 'write' }))])).toBe(
    'not-exercised',
  );
});

test('a fault that is no load does not exercise it, nor does it cancel load before it', () => {
  const compaction = fault(3, 4, { type: 'compact', store: 'core' });
  expect(verdict(property, [compaction, renewal(10)])).toBe('not-exercised');
  expect(verdict(property, [fault(1, 2, FLOOD), compaction, renewal(10)])).toBe('held');
});

test("a leader is not held to a node's grace period", () => {
  expect(verdict(property, [renewal(0, leader), timeouts(10, 9, leader)])).toBe('held');
});

test('lost leases are counted, and blamed on the flood', () => {
  const second = { ...leader, id: 2, replica: 1 };
  const loses = (at, by) => [renewal(at, by), timeouts(at + 2, 1, by), leadership(at + 12, 'lost', by)];
  expect(judge(property, [fault(0, 99, FLOOD), loses(0, leader), loses(20, second)]).violations).toEqual([
    violation(
      32,
      'ci',
      [2, 0, 'leases lost'],
      "operator (replica 1) lost its leader lease at 32 s, 12 s after its last renewal, with no outage to explain it; its last attempt ended in the client's own timeout",
    ),
  ]);
});

test.each([
  ['acquiring a lease', [timeouts(0, 1, leader), leadership(12, 'acquired')]],
  ['a loss with no attempt seen', [leadership(12)]],
  [
    'a loss with no failure since the last renewal',
    [timeouts(0, 1, leader), renewal(11, leader), leadership(12)],
  ],
  [
    'a loss in which an outage had a part',
    [timeouts(0, 2, leader), fault(11, 12, outageOf('core')), leadership(20)],
  ],
])('%s is no violation', (_, history) => {
  expect(judge(property, history).violations).toEqual([]);
});

test("a renewal ends a leader's excuse", () => {
  const outage = [fault(0, 5, outageOf('core')), timeouts(0, 1, leader)];
  expect(verdict(property, [outage, renewal(70, leader), timeouts(72, 1, leader), leadership(82)])).toBe(
    'violated',
  );
});

test('a restart excuses the time that it takes, but not a wait for caches after it', () => {
  const refusedFor = (restartEnds: number) => [
    renewal(0),
    fault(1, restartEnds, restartOf('all')),
    seen('server', 1, { server: 0, state: 'down', reason: 'restarted' }),
    seen('server', 5, { server: 0, state: 'up', reason: '' }),
    range(9).map((n) => call(2 + 7 * n, node, 'update', { status: 0, cause: 'refused', server: NONE })),
    seen('server', 64, { server: 0, state: 'ready', reason: '' }),
    renewal(65),
  ];
  expect(offenders(judge(property, refusedFor(5)))).toEqual(['kube-apiserver']);
  expect(judge(property, refusedFor(60)).violations).toEqual([]);
});
