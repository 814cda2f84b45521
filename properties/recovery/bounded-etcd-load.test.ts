import { expect, test } from 'vitest';
import { seconds } from '../../model/kernel/units.ts';
import {
  call,
  caller,
  HELD,
  judge,
  NOT_EXERCISED,
  offenders,
  range,
  scannedList,
  seen,
  warming,
} from '../testing/history.ts';
import { boundedEtcdLoad as property } from './bounded-etcd-load.ts';

const lists = (count: number, at: number, client = 'kubelet', fields = {}) =>
  range(count).map((id) => scannedList(at, caller(id, { client }), fields));

test('ten copies hold and eleven do not', () => {
  expect(judge(property, [warming(0, 20), lists(10, 5)])).toMatchObject({ ...HELD, budgetUsed: 1 });
  expect(judge(property, [warming(0, 20), lists(11, 5)]).violations).toEqual([
    {
      at: seconds(5),
      offender: 'kubelet',
      measured: 11,
      budget: 10,
      unit: 'copies',
      reason:
        'etcd scanned 11 copies of pods while the cache of apiserver 0 was warming (from 0 s to 20 s, and in the 60 s after), 11 of them for 11 reads by kubelet; the budget is 10',
    },
  ]);
  expect(judge(property, [warming(0, 20), lists(11, 5)], { budgets: { etcdCopies: 11 } })).toMatchObject(
    HELD,
  );
});

test('a count that only just passes the budget does not read as equal to it', () => {
  const history = [warming(0, 20), lists(10, 5), lists(1, 6, 'kubelet', { objects: 1 })];
  expect(judge(property, history).violations[0].reason).toContain('etcd scanned 10.1 copies');
});

test('the count ends a minute after the cache is warm', () => {
  expect(offenders(judge(property, [warming(0, 20), lists(11, 80)]))).toEqual(['kubelet']);
  expect(judge(property, [warming(0, 20), lists(11, 81)])).toMatchObject(NOT_EXERCISED);
});

test("the cache's own fill, other servers and other resources do not count", () => {
  const others = [{ request: null }, { server: 1 }, { resource: 'nodes' }].map((fields) =>
    lists(11, 5, 'kubelet', fields),
  );
  expect(judge(property, [warming(0, 20), others])).toMatchObject(HELD);
});

test('a small collection counts as 1,000 objects', () => {
  const small = lists(50, 5, 'kubelet', { objects: 100, collection: 100 });
  expect(judge(property, [warming(0, 20), small])).toMatchObject({ ...HELD, budgetUsed: 0.5 });
});

test('each warm-up has its own count, and a failed fill begins no new one', () => {
  expect(judge(property, [warming(0, 5), lists(8, 1), warming(100, 105), lists(8, 101)])).toMatchObject(HELD);
  expect(offenders(judge(property, [warming(0, 5), lists(11, 1), warming(100, 105)]))).toEqual(['kubelet']);
  const failed = seen('cache', 2, { server: 0, resource: 'pods', state: 'fill-failed' });
  expect(
    judge(property, [warming(0, 500)[0], lists(8, 1), failed, lists(8, 3)]).violations[0].reason,
  ).toContain('16 copies of pods while the cache of apiserver 0 was warming (from 0 s on)');
});

test('names every client without which the rest would not fit', () => {
  const history = [warming(0, 20), lists(2, 1, 'small'), lists(12, 2, 'second'), lists(30, 3, 'first')];
  expect(offenders(judge(property, history))).toEqual(['first', 'second']);
});

test('a 429 from a warming cache exercises it, and a refused connection does not', () => {
  expect(judge(property, [warming(0, 20), call(1, caller(), 'list', { status: 429 })])).toMatchObject(HELD);
  expect(judge(property, [warming(0, 20), call(1, caller(), 'list', { status: 0 })])).toMatchObject(
    NOT_EXERCISED,
  );
});
