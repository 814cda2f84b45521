import { expect, test } from 'vitest';
import {
  call,
  caller,
  fault,
  HELD,
  judge,
  NOT_EXERCISED,
  outageOf,
  range,
  resource,
  scannedList,
  warming,
} from '../testing/history.ts';
import { readsHitTheCache as property } from './reads-hit-the-cache.ts';

const polls = (count: number, from = 0, every = 1) =>
  range(count).map((id) => scannedList(from + id * every, caller(id, { client: 'ci', purpose: 'poll' })));

test('more than ten copies in a minute past a warm cache is a violation', () => {
  expect(judge(property, [resource('pods'), polls(11), polls(1, 200)]).violations).toMatchObject([
    {
      offender: 'ci',
      reason:
        'etcd scanned 11 copies of pods in the minute from 0 s, although the watch cache was warm, 11 of them for 11 reads by ci; the budget is 10',
    },
  ]);
  expect(judge(property, [resource('pods'), polls(40, 0, 6)])).toMatchObject({ ...HELD, budgetUsed: 1 });
});

test('lists from the cache hold with all of the budget left', () => {
  expect(judge(property, [resource('pods'), call(0, caller(), 'list', { status: 200 })])).toMatchObject({
    ...HELD,
    budgetUsed: 0,
  });
});

test('says nothing of a resource with no cache, of a warm-up, or of an outage', () => {
  expect(judge(property, [resource('pods', { cached: false }), polls(20)])).toMatchObject(NOT_EXERCISED);
  expect(judge(property, [resource('pods'), warming(0, 5), polls(60)])).toMatchObject(NOT_EXERCISED);
  expect(judge(property, [resource('pods'), fault(0, 5, outageOf('core')), polls(60)])).toMatchObject(
    NOT_EXERCISED,
  );
});
