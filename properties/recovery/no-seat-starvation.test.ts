import { expect, test } from 'vitest';
import {
  call,
  caller,
  fault,
  HELD,
  judge,
  NOT_EXERCISED,
  outageOf,
  restartOf,
  seatWait,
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
