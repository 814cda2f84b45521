import { expect, test } from 'vitest';
import {
  call,
  caller,
  fault,
  FLOOD,
  HELD,
  judge,
  NOT_EXERCISED,
  outageOf,
  restartOf,
  seatWait,
  seen,
  verdict,
  violation,
  warming,
} from '../testing/history.ts';
import { noSeatStarvation as property } from './no-seat-starvation.ts';

const starved = seatWait(10, caller(), { heldForCache: 38 });

test('a refusal behind requests that wait for a cache is a violation', () => {
  expect(judge(property, [starved]).violations).toMatchObject([
    {
      offender: 'kube-apiserver',
      measured: 0.95,
      reason:
        'a get of pods by agent was refused with 429 (queue-full) in level workload-low of apiserver 0 at 10 s, while requests that only waited for a watch cache held 38 of the 40 seats in use; the budget is 50%',
    },
  ]);
});

test('a request that starts, or whose level is busy with real work, is not starved', () => {
  expect(judge(property, [{ ...starved, outcome: 'started' }])).toMatchObject(HELD);
  expect(judge(property, [{ ...starved, heldForCache: 20 }])).toMatchObject({ ...HELD, budgetUsed: 1 });
  expect(judge(property, [{ ...starved, heldForCache: 0 }])).toMatchObject(NOT_EXERCISED);
});

test('an etcd outage excuses it, and a restart does not', () => {
  expect(judge(property, [fault(0, 5, outageOf('core')), starved])).toMatchObject(NOT_EXERCISED);
  expect(judge(property, [fault(0, 5, restartOf('all')), starved]).violations).toHaveLength(1);
});

test('a watch of a warming cache exercises it', () => {
  const refused = (at: number) => call(at, caller(), 'watch', { status: 429 });
  expect(judge(property, [warming(0, 5), refused(1)])).toMatchObject(HELD);
  expect(judge(property, [warming(0, 5), refused(6)])).toMatchObject(NOT_EXERCISED);
});

test.each([
  ['list', { status: 200 }, 1, true],
  ['watch', { status: 429 }, 1, true],
  ['list', { status: 200, took: 9 }, 4.999, true],
  ['list', { status: 200 }, 5, false],
  ['get', { status: 200 }, 1, false],
  ['update', { status: 200 }, 1, false],
  ['list', { status: 0 }, 1, false],
  ['list', { status: 200, server: 1 }, 1, false],
])('a %s answered %j, sent at %d s, meets a cache that warms until 5 s: %s', (verb, answer, at, meets) => {
  expect(judge(property, [warming(0, 5), call(at, caller(), verb, answer)]).reached).toEqual(
    meets ? ['a read meets a warming cache'] : [],
  );
});

test('a failed fill leaves the cache cold, and so does the warmth of another server', () => {
  const states = [
    seen('cache', 1, { server: 0, resource: 'pods', state: 'fill-failed' }),
    warming(0, 2, 'pods', 1),
  ];
  expect(verdict(property, [states, call(3, caller(), 'list', { status: 429 })])).toBe('held');
});

test.each(['queue-full', 'concurrency-limit', 'time-out', 'abandoned'])(
  '%s with just over half of the seats in use held is starvation',
  (outcome) => {
    expect(
      judge(property, [{ ...starved, outcome, waited: 5e6, heldForCache: 11, seatsInUse: 20 }]),
    ).toMatchObject({
      reached: ['a request queues behind reads that wait for a cache'],
      violations: [violation(10, 'kube-apiserver', [0.55, 0.5, 'of the seats in use'])],
    });
  },
);

test('a request whose client is stopped before any timeout was not starved', () => {
  const stopped = { ...starved, outcome: 'abandoned', waited: 4.9e6, heldForCache: 11, seatsInUse: 20 };
  expect(judge(property, [stopped]).violations).toEqual([]);
});

test('load and the outage of another store excuse nothing, and the share can be set', () => {
  expect(verdict(property, [fault(0, 5, FLOOD), fault(0, 5, outageOf('events')), starved])).toBe('violated');
  expect(verdict(property, [starved], { budgets: { heldSeatShare: 0.95 } })).toBe('held');
});
