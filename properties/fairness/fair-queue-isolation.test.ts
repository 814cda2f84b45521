import { expect, test } from 'vitest';
import { seconds } from '../../model/kernel/units.ts';
import { DEFAULT_BUDGETS } from '../budgets.ts';
import { startJudging } from '../judge.ts';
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
  resource,
  restartOf,
  seatWait,
  seen,
  verdict,
  violation,
} from '../testing/history.ts';
import { fairQueueIsolation as property } from './fair-queue-isolation.ts';

const light = caller(0, { client: 'operator' });
const heavy = (at: number, client = 'ci') => seatWait(at, caller(1, { client }), { userSeats: 300 });
const waits = (time: number, fields = {}) =>
  seatWait(100, light, { outcome: 'started', waited: seconds(time), ...fields });

test('a light user may wait 10 s and no longer', () => {
  expect(judge(property, [heavy(99), waits(10)])).toMatchObject({ ...HELD, budgetUsed: 1 });
  expect(judge(property, [heavy(85), waits(11)]).violations).toMatchObject([
    {
      offender: 'ci',
      measured: 11,
      reason:
        'a get of pods by operator queued for 11 s in level workload-low of apiserver 0 at 100 s, although its user asked for 1 seat and a fair share among 2 users was 20; a user of ci asked for 300; the budget is 10 s',
    },
  ]);
  expect(judge(property, [heavy(99), waits(1, { outcome: 'abandoned' })])).toMatchObject(HELD);
});

test.each(['system:node:node-2'])(
  'an informer of %s may be refused, but not go unserved for a grace period',
  (user) => {
    const node = caller(2, { user });
    const refusals = (...times) => times.map((at) => seatWait(at, node, { waited: 0 }));
    expect(judge(property, [heavy(99), refusals(100, 125, 150)])).toMatchObject({ ...HELD, budgetUsed: 1 });
    expect(judge(property, [heavy(99), refusals(100, 125, 151)]).violations).toMatchObject([
      {
        offender: 'ci',
        measured: 51,
        budget: 50,
        reason: expect.stringContaining('after 51 s without being served'),
      },
    ]);
    const served = call(130, node, 'get', { status: 200 });
    expect(judge(property, [heavy(99), refusals(100, 125), served, refusals(151)])).toMatchObject(HELD);
  },
);

test.each(['leader-lease', 'informer'])("the scheduler's %s may not be refused", (purpose) => {
  const renewal = caller(2, { user: 'system:kube-scheduler', purpose });
  expect(offenders(judge(property, [heavy(99), seatWait(100, renewal)]))).toEqual(['ci']);
});

test('a refusal is blamed on every recent heavy client, or else on the server', () => {
  const refused = seatWait(100, light);
  expect(offenders(judge(property, [heavy(1, 'long-ago'), heavy(90), heavy(91, 'batch'), refused]))).toEqual([
    'ci',
    'batch',
  ]);
  expect(offenders(judge(property, [refused]))).toEqual(['kube-apiserver']);
});

test('a user at a fair share, or alone with all the seats, has no claim', () => {
  expect(judge(property, [waits(14, { userSeats: 20 })])).toMatchObject(NOT_EXERCISED);
  expect(judge(property, [waits(14, { activeUsers: 1, seatsInUse: 1 })])).toMatchObject(NOT_EXERCISED);
});

test('seats that were lent to another level still count', () => {
  expect(
    judge(property, [waits(14, { activeUsers: 1, seatsInUse: 0, limit: 0 })]).violations[0].reason,
  ).toContain('the level had lent 40 of its 40 seats');
});

test('load and restarts excuse nothing, and an outage only what it touches', () => {
  const under = (command: Parameters<typeof fault>[2], fields = {}) =>
    judge(property, [
      resource('events', { store: 'events' }),
      resource('gauges', { store: 'metrics', servedBy: 'aggregated' }),
      fault(30, 95, command),
      waits(11, fields),
    ]).violations.length;
  const slowBackend = { type: 'slow-backend', backend: 'metrics', delaySeconds: 14, seconds: 9 } as const;
  const loss = { type: 'packet-loss', percent: 1, seconds: 9 } as const;
  for (const command of [FLOOD, restartOf(0), outageOf('events'), slowBackend, loss])
    expect(under(command)).toBe(1);
  expect([20, 21].map((heldForEvents) => under(outageOf('events'), { heldForEvents }))).toEqual([1, 0]);
  expect([20, 21].map((heldForBackend) => under(slowBackend, { heldForBackend }))).toEqual([1, 0]);
  expect([20, 21].map((heldForCache) => under(FLOOD, { heldForCache }))).toEqual([1, 0]);
});

test.each([
  ['is held back in its level', heavy(99), 'held'],
  ['was held back long ago', heavy(90), 'not-exercised'],
  ['is held back in another level', { ...heavy(99), level: 'system' }, 'not-exercised'],
  ['is held back on another server', { ...heavy(99), server: 1 }, 'not-exercised'],
  ['starts at once', { ...heavy(99), outcome: 'started' }, 'not-exercised'],
])('a bystander that starts at once while a heavy user %s', (_, rival, expected) => {
  expect(verdict(property, [rival, waits(0)])).toBe(expected);
});

test.each([
  [
    'a wait that the load adds',
    waits(12),
    waits(1),
    '; without the added load it waited 1 s at most; the budget is 10 s',
  ],
  [
    'a refusal that the load brings',
    seatWait(100, light),
    waits(1),
    '; without the added load it was never refused',
  ],
  ['a wait that is too long even without it', waits(12), waits(11), 'asked for 300; the budget is 10 s'],
  ['no more than it would have waited anyway', waits(12), waits(3), undefined],
])('against the same run without its load: %s', (_, loaded, unloaded, ending) => {
  const judging = startJudging([property], DEFAULT_BUDGETS);
  judging.observe([heavy(99), loaded]);
  expect(judging.wantsComparison(0)).toBe(true);
  judging.observeWithoutLoad([unloaded, seen('healed', 100)]);
  const reasons = judging.finish(0)[0].violations.map(({ reason }) => reason.slice(-ending?.length));
  expect(reasons).toEqual(ending ? [ending] : []);
});

test('with no rival in its level, a wait that only the added load brings about is blamed on that load', () => {
  const judging = startJudging([property], DEFAULT_BUDGETS);
  const [begins] = fault(50, 200, FLOOD);
  judging.observe([begins, waits(14, { limit: 10 })]);
  judging.observeWithoutLoad([waits(0), seen('healed', 100)]);
  expect(offenders(judging.finish(0)[0])).toEqual(['ci']);
});

test.each([
  ['its own', [], []],
  ["a rival's", [heavy(99, 'other')], ['other']],
])('the sender of a flood waits behind %s requests', (_, rivals, blamed) => {
  const own = seatWait(100, caller(0, { client: 'ci' }), {
    outcome: 'time-out',
    waited: seconds(15),
    limit: 10,
  });
  expect(offenders(judge(property, [fault(50, 200, FLOOD), ...rivals, own]))).toEqual(blamed);
});

test('of several loads, the one in that level is blamed', () => {
  const judging = startJudging([property], DEFAULT_BUDGETS);
  const [burst] = fault(40, 200, { type: 'write-burst', resource: 'pods', writes: 1, seconds: 1 });
  const [flood] = fault(50, 200, FLOOD);
  const list = seatWait(60, caller(1, { client: 'ci' }), { outcome: 'started', waited: 0 });
  judging.observe([burst, flood, list, waits(14, { limit: 10 })]);
  judging.observeWithoutLoad([waits(0), seen('healed', 100)]);
  expect(offenders(judging.finish(0)[0])).toEqual(['ci']);
});

const REFUSED =
  'a get of pods by operator was refused with 429 (queue-full) in level workload-low of apiserver 0 at 100 s';

test('a refusal has no budget, and says nothing of lending where nothing was lent', () => {
  expect(judge(property, [seatWait(100, light, { userSeats: 19 })])).toMatchObject({
    violations: [
      violation(
        100,
        'kube-apiserver',
        [1, 0, 'refusals'],
        `${REFUSED}, although its user asked for 19 seats and a fair share among 2 users was 20`,
      ),
    ],
  });
});

test.each([
  ['started', 10.001, [10.001, 10, 'seconds']],
  ['abandoned', 11, [11, 10, 'seconds']],
  ['time-out', 15, [15, 10, 'seconds']],
  ['time-out', 2, [1, 0, 'refusals']],
  ['concurrency-limit', 0, [1, 0, 'refusals']],
])('a wait that ends as %s after %d s is measured as %j', (outcome, time, measure) => {
  expect(judge(property, [waits(time, { outcome })]).violations).toMatchObject([
    violation(100, 'kube-apiserver', measure),
  ]);
});

test('the wait that is allowed can be set', () => {
  expect(
    judge(property, [waits(2)], { budgets: { fairQueueWait: seconds(1) } }).violations[0].reason,
  ).toMatch(/; the budget is 1 s$/);
});

test.each([
  ['borrowed seats raise a share', { limit: 60, userSeats: 29 }, 'violated'],
  ['lent seats do not lower a share', { limit: 10, userSeats: 19 }, 'violated'],
  ['more users lower a share', { activeUsers: 4, userSeats: 10 }, 'not-exercised'],
  ['a second user gives a claim', { activeUsers: 2, seatsInUse: 1 }, 'violated'],
  ['seats in use beyond its own give a user a claim', { activeUsers: 1, seatsInUse: 2 }, 'violated'],
  ['with no user counted, a share is the whole level', { activeUsers: 0, userSeats: 40 }, 'not-exercised'],
])('%s', (_, fields, expected) => {
  expect(verdict(property, [waits(14, fields)])).toBe(expected);
});

test('the reason tells how many seats were lent', () => {
  expect(judge(property, [waits(14, { limit: 10 })]).violations[0].reason).toContain(
    'was 20; the level had lent 30 of its 40 seats; the budget',
  );
});

test.each([
  ['a minute before the request was sent', heavy(29), 'ci'],
  ['longer ago', heavy(28.999), 'kube-apiserver'],
  ['in another level', { ...heavy(90), level: 'system' }, 'kube-apiserver'],
  ['by the same user', heavy(90, 'operator'), 'kube-apiserver'],
])('heavy use %s decides who is blamed', (_, rival, offender) => {
  expect(offenders(judge(property, [rival, waits(11)]))).toEqual([offender]);
});

test("an outage of core etcd hangs every level, and held seats excuse only their own store's outage", () => {
  const events = caller(0, { resource: 'events' });
  const under = (command, wait) =>
    verdict(property, [resource('events', { store: 'events' }), fault(30, 100, command), wait]);
  expect(under(outageOf('core'), seatWait(100, events))).toBe('not-exercised');
  expect(under(outageOf('other'), waits(11, { heldForEvents: 30, heldForBackend: 30 }))).toBe('violated');
});

test('an excuse goes by when the request was sent', () => {
  const after = (end) => verdict(property, [fault(end - 10, end, outageOf('core')), waits(11)]);
  expect([after(79), after(78.999)]).toEqual(['not-exercised', 'violated']);
});
