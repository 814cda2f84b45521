import { expect, test } from 'vitest';
import { seconds } from '../../model/kernel/units.ts';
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
} from '../testing/history.ts';
import { fairQueueIsolation as property } from './fair-queue-isolation.ts';

const light = caller(0, { client: 'operator' });
const heavy = (at: number, client = 'ci') => seatWait(at, caller(1, { client }), { userSeats: 300 });
const waits = (time: number, fields = {}) =>
  seatWait(100, light, { outcome: 'started', waited: seconds(time), ...fields });

test('a light user may wait 5 s and no longer', () => {
  expect(judge(property, [heavy(90), waits(5)])).toMatchObject({ ...HELD, budgetUsed: 1 });
  expect(judge(property, [heavy(90), waits(6)]).violations).toMatchObject([
    {
      offender: 'ci',
      measured: 6,
      reason:
        'a get of pods by operator queued for 6 s in level workload-low of apiserver 0 at 100 s, although its user asked for 1 seat and a fair share among 2 users was 20; a user of ci asked for 300; the budget is 5 s',
    },
  ]);
  expect(judge(property, [waits(1, { outcome: 'abandoned' })])).toMatchObject(HELD);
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
  expect(judge(property, [waits(9, { userSeats: 20 })])).toMatchObject(NOT_EXERCISED);
  expect(judge(property, [waits(9, { activeUsers: 1, seatsInUse: 1 })])).toMatchObject(NOT_EXERCISED);
});

test('seats that were lent to another level still count', () => {
  expect(
    judge(property, [waits(9, { activeUsers: 1, seatsInUse: 0, limit: 0 })]).violations[0].reason,
  ).toContain('the level had lent 40 of its 40 seats');
});

test('load excuses nothing, and an outage only what it touches', () => {
  const under = (command: Parameters<typeof fault>[2], fields = {}) =>
    judge(property, [resource('events', { store: 'events' }), fault(30, 40, command), waits(6, fields)])
      .violations.length;
  const slowBackend = { type: 'slow-backend', backend: 'metrics', delaySeconds: 9, seconds: 9 } as const;
  expect([under(FLOOD), under(restartOf(1)), under(outageOf('events')), under(slowBackend)]).toEqual([
    1, 1, 1, 1,
  ]);
  expect([
    under(restartOf(0)),
    under(outageOf('events'), { heldForEvents: 30 }),
    under(slowBackend, { heldForBackend: 30 }),
  ]).toEqual([0, 0, 0]);
});

test('is exercised when others are served while a heavy user is held back', () => {
  const served = (by: typeof light) => call(10.5, by, 'get', { status: 200 });
  expect(judge(property, [heavy(10), served(light)])).toMatchObject({ ...HELD, budgetUsed: 0 });
  expect(judge(property, [heavy(10), served(caller(1, { client: 'ci' })), heavy(1)])).toMatchObject(
    NOT_EXERCISED,
  );
});
