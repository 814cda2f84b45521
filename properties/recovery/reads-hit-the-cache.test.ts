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
  verdict,
  violation,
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
  expect(judge(property, [resource('pods'), fault(0, 30, outageOf('core')), polls(60)])).toMatchObject(
    NOT_EXERCISED,
  );
});

const LISTS_WARM = ['a client lists a resource whose cache is warm'];

test.each([
  ['list', 200, {}, LISTS_WARM],
  ['watch', 200, { sendInitialEvents: true }, LISTS_WARM],
  ['watch', 200, { resourceVersion: 7 }, []],
  ['get', 200, {}, []],
  ['list', 429, {}, []],
])('a %s answered %i, with %j, reaches %j', (verb, status, options, reached) => {
  expect(judge(property, [resource('pods'), call(0, caller(), verb, { status }, options)]).reached).toEqual(
    reached,
  );
});

test("a scan for a list exercises it before any answer, and a cache's own fill never does", () => {
  const [, scan] = scannedList(1, caller());
  expect(judge(property, [resource('pods'), scan])).toMatchObject({ reached: LISTS_WARM, budgetUsed: 0.1 });
  expect(verdict(property, [resource('pods'), { ...scan, request: null }])).toBe('not-exercised');
});

test('says nothing of a resource that was never declared', () => {
  expect(verdict(property, polls(20))).toBe('not-exercised');
});

test('a minute runs from its first scan', () => {
  const eleventhAt = (at) => judge(property, [resource('pods'), polls(10, 100), polls(1, at)]).violations;
  expect(eleventhAt(159.999)).toMatchObject([
    violation(159.999, 'ci', [11, 10, 'copies'], expect.stringContaining('minute from 100 s')),
  ]);
  expect(eleventhAt(160)).toEqual([]);
});

test('the count begins where the tail of a warm-up ends', () => {
  expect(
    [64.999, 65].map((at) => verdict(property, [resource('pods'), warming(0, 5), polls(11, at, 0)])),
  ).toEqual(['not-exercised', 'violated']);
});

test('copies add up over servers, and not over resources', () => {
  const more = (name) => range(6).map(() => scannedList(9, caller(0, { resource: name }), { server: 1 }));
  const beside = (name) => verdict(property, [resource('pods'), resource('nodes'), polls(6), more(name)]);
  expect([beside('pods'), beside('nodes')]).toEqual(['violated', 'held']);
});

test('its budget is its own', () => {
  expect(verdict(property, [resource('pods'), polls(3)], { budgets: { warmCopiesPerMinute: 2 } })).toBe(
    'violated',
  );
});
