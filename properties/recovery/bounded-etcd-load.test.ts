import { expect, test } from 'vitest';
import { seconds } from '../../model/kernel/units.ts';
import {
  call,
  caller,
  fault,
  HELD,
  judge,
  NOT_EXERCISED,
  offenders,
  outageOf,
  range,
  request,
  scannedList,
  seen,
  verdict,
  violation,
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

const WHILE_WARMING = 'a client reads a resource whose cache is warming';
const JUST_AFTER = 'a client lists just after a cache has warmed';

test.each([
  ['list', 19, {}, [WHILE_WARMING]],
  ['watch', 19, {}, [WHILE_WARMING]],
  ['get', 19, {}, []],
  ['list', 20, {}, [JUST_AFTER]],
  ['list', 80, {}, [JUST_AFTER]],
  ['list', 80.001, {}, []],
  ['watch', 20, { sendInitialEvents: true }, [JUST_AFTER]],
  ['watch', 20, { resourceVersion: 7 }, []],
])('with a cache that is warm from 20 s, a %s at %d s with %j reaches %j', (verb, at, options, reached) => {
  const read = call(at, caller(), verb, { status: 200 }, options);
  expect(judge(property, [warming(0, 20), read]).reached).toEqual(reached);
});

test('a read from another server, or of a cache that was never cold, does not exercise it', () => {
  expect(verdict(property, [warming(0, 20), call(1, caller(), 'list', { status: 200, server: 1 })])).toBe(
    'not-exercised',
  );
  expect(verdict(property, [warming(0, 0)[1], lists(11, 5)])).toBe('not-exercised');
});

test('etcd stands in for the cache only until it is warm', () => {
  expect(judge(property, [warming(0, 20), lists(1, 5)]).reached).toEqual([
    'etcd serves a read in place of a warming cache',
    WHILE_WARMING,
  ]);
  expect(judge(property, [warming(0, 20), lists(1, 25)]).reached).toEqual([JUST_AFTER]);
});

test('servers that warm at the same time each have their own budget and their own end', () => {
  const both = [warming(0, 20), warming(1, 100, 'pods', 1), lists(10, 5)];
  expect(verdict(property, [both, lists(10, 5, 'kubelet', { server: 1 })])).toBe('held');
  expect(judge(property, [both, lists(11, 150, 'kubelet', { server: 1 })]).violations[0].reason).toContain(
    'apiserver 1 was warming (from 1 s to 100 s,',
  );
});

test('a warm-up goes on counting when another begins within its tail', () => {
  const history = [warming(0, 5), lists(6, 1), warming(30, 35), lists(6, 31)];
  expect(judge(property, history).violations).toMatchObject([violation(31, 'kubelet', [12, 10, 'copies'])]);
});

test('a cache that turns cold again begins a new count', () => {
  expect(judge(property, [warming(0, 5), warming(30, 35), lists(11, 90)]).violations[0].reason).toContain(
    'from 30 s to 35 s',
  );
});

test("a violation is dated when the budget broke, and tells the offender's own part", () => {
  const history = [warming(0, 20), lists(10, 1), lists(1, 2, 'ci'), lists(2, 3)];
  expect(judge(property, history).violations).toMatchObject([
    violation(
      2,
      'kubelet',
      [13, 10, 'copies'],
      expect.stringContaining('12 of them for 12 reads by kubelet'),
    ),
  ]);
});

test('the pages of a list are one read, and add up without rounding past the budget', () => {
  const page = (token, objects) =>
    seen('scan', 1, {
      server: 0,
      resource: 'pods',
      objects,
      collection: 5000,
      request: request(1, caller(), 'list', { continue: token }),
    });
  const reason = (pages) => judge(property, [warming(0, 20), pages]).violations[0].reason;
  expect(verdict(property, [warming(0, 20), range(200).map(() => page({}, 250))])).toBe('held');
  expect(reason(range(22).map((n) => page(n % 11 === 0 ? null : {}, 2500)))).toContain(
    '11 of them for 2 reads by',
  );
  expect(reason(range(11).map(() => page({}, 5000)))).toContain('11 of them for 1 read by');
});

test('an empty collection costs nothing, even with no smallest size', () => {
  const empty = lists(11, 5, 'kubelet', { objects: 0, collection: 0 });
  expect(judge(property, [warming(0, 20), empty], { budgets: { smallestCollection: 0 } })).toMatchObject({
    ...HELD,
    budgetUsed: 0,
  });
});

test('no outage excuses it', () => {
  expect(verdict(property, [fault(0, 9, outageOf('core')), warming(0, 20), lists(11, 5)])).toBe('violated');
});
