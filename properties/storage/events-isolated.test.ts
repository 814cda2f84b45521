import { expect, test } from 'vitest';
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
  outageOf,
  resource,
  seatWait,
  seen,
  verdict,
  violation,
} from '../testing/history.ts';
import { eventsIsolated as property } from './events-isolated.ts';

const shared = resource('events');
const split = resource('events', { store: 'events' });
const storm = fault(0, 20, { type: 'event-storm', eventsPerSecond: 1000, seconds: 20 });
const fails = (at: number, cause: 'deadline' | 'no-space', name = 'pods') =>
  call(at, caller(0, { resource: name }), 'update', { status: 500, cause });
const probe = (stores: string[]) => seen('probe-failed', 5, { server: 0, path: 'readyz', stores });

test('a core request that times out in a storm is a violation, and an event that does is not', () => {
  expect(judge(property, [shared, storm, fails(5, 'deadline'), probe(['core'])]).violations[0].reason).toBe(
    '/readyz of apiserver 0 failed at 5 s in an event storm; 2 core requests or probes failed, and none may',
  );
  expect(
    judge(property, [shared, storm, fails(5, 'deadline', 'events'), fails(81, 'deadline')]),
  ).toMatchObject(HELD);
});

test('an outage or a list flood at the same time takes the blame', () => {
  for (const other of [outageOf('core'), FLOOD]) {
    expect(
      judge(property, [shared, storm, fault(0, 9, other), fails(5, 'deadline'), probe(['core'])]),
    ).toMatchObject(HELD);
  }
});

const list = (at: number, took: number, fields = {}) =>
  call(at, caller(0), 'list', { status: 200, took, ...fields });

test.each([
  ['takes as long', [list(5, 59)], 0],
  ['takes as long only much later', [list(300, 59)], 1],
  ['is much quicker', [list(5, 40)], 1],
  ['takes as long only in an outage', [fault(0, 200, outageOf('core')), list(5, 59)], 1],
])('a list that times out in a storm, and without it %s', (_, unloaded, violations) => {
  const inOrder = (history) => history.flat().sort((one, other) => one.at - other.at);
  const judging = startJudging([property], DEFAULT_BUDGETS);
  judging.observe(inOrder([shared, storm, list(5, 60, { status: 504, cause: 'deadline' })]));
  expect(judging.wantsComparison(0)).toBe(true);
  judging.observeWithoutLoad(inOrder([shared, ...unloaded]));
  expect(judging.finish(0)[0].violations).toHaveLength(violations);
});

test('a storm that fills a shared etcd fails core writes for good', () => {
  const alarm = (at: number) => seen('alarm', at, { store: 'core', fileBytes: 9, quotaBytes: 9 });
  expect(judge(property, [shared, storm, alarm(10), fails(200, 'no-space')]).violations[0].reason).toContain(
    'an update of pods by agent ended in 500 (no-space) at 200 s after an event storm had filled',
  );
  expect(judge(property, [shared, alarm(0), storm, fails(5, 'no-space')])).toMatchObject(HELD);
});

test('a dead events etcd must fail no probe and hold no seats', () => {
  const dead = [split, fault(0, 20, outageOf('events'))];
  expect(judge(property, dead)).toMatchObject(HELD);
  expect(judge(property, [dead, probe(['events'])]).violations[0].reason).toContain(
    'while the events store was failing',
  );
  expect(
    judge(property, [dead, seatWait(5, caller(), { heldForEvents: 39 })]).violations[0].reason,
  ).toContain('requests for events held 39 of the 40 seats');
  expect(judge(property, [dead, seatWait(5, caller())])).toMatchObject(HELD);
});

test("an outage of a shared etcd is not the events store's failure", () => {
  expect(judge(property, [shared, fault(0, 20, outageOf('core')), probe(['core'])])).toMatchObject(
    NOT_EXERCISED,
  );
});

const storeDown = fault(0, 20, outageOf('events'));
const alarmOf = (store, at = 10) => seen('alarm', at, { store, fileBytes: 9, quotaBytes: 9 });

test('a storm and a failure of a separate store are its situations, and other load is none', () => {
  expect(
    [storm, storeDown, fault(0, 9, FLOOD)].map((trouble) => judge(property, [split, trouble]).reached),
  ).toEqual([['an event storm'], ['a failure of the events store'], []]);
  expect(verdict(property, [split, fault(0, 9, outageOf('core'))])).toBe('not-exercised');
});

test.each([
  ['etcd-timeout', 'pods', 'violated'],
  ['deadline', 'pods', 'violated'],
  ['client-timeout', 'pods', 'violated'],
  ['flow-control', 'pods', 'held'],
  ['', 'pods', 'held'],
  ['deadline', 'events.events.k8s.io', 'held'],
  ['deadline', 'metrics', 'held'],
  ['deadline', 'widgets', 'violated'],
])('in a storm, the failure "%s" of a request for %s leaves it %s', (cause, name, expected) => {
  const others = [resource('metrics', { servedBy: 'aggregated' }), resource('widgets', { servedBy: 'crd' })];
  expect(verdict(property, [shared, others, storm, fails(5, cause, name)])).toBe(expected);
});

test('the first failure is told, and all are counted', () => {
  expect(judge(property, [split, storeDown, fails(4, 'deadline'), fails(9, 'deadline')]).violations).toEqual([
    violation(
      4.001,
      'kube-apiserver',
      [2, 0, 'failures'],
      'an update of pods by agent ended in 500 (deadline) at 4 s while the events store was failing; 2 core requests or probes failed, and none may',
    ),
  ]);
});

test.each([
  ['a request for events', [shared, alarmOf('core'), fails(30, 'no-space', 'events')]],
  ['a store that events do not share', [split, alarmOf('events'), fails(30, 'no-space')]],
  ["another store's alarm", [shared, alarmOf('other'), fails(30, 'no-space')]],
  ['an alarm long after the storm', [shared, alarmOf('core', 81), fails(90, 'no-space')]],
])('NOSPACE is not held against a storm for %s', (_, history) => {
  expect(verdict(property, [storm, history])).toBe('held');
});

test('a later alarm does not clear the storm that filled the store', () => {
  const history = [shared, storm, alarmOf('core'), alarmOf('core', 100), fails(200, 'no-space')];
  expect(judge(property, history).violations[0].reason).toContain('had filled the etcd that it shares;');
});

test('requests for events may hold half of the seats in use, and any number against their own kind', () => {
  const refused = (heldForEvents, name = 'pods') =>
    seatWait(5, caller(0, { resource: name }), { heldForEvents });
  expect(
    [refused(20), refused(21), refused(40, 'events')].map((wait) => verdict(property, [shared, storm, wait])),
  ).toEqual(['held', 'violated', 'held']);
  expect(verdict(property, [shared, refused(40)])).toBe('not-exercised');
});

test.each([
  [['core'], [], 'held'],
  [['core', 'events'], [], 'violated'],
  [['core', 'events'], [outageOf('core')], 'held'],
  [['core', 'events'], [FLOOD], 'held'],
  [['events'], [outageOf('core')], 'violated'],
])(
  'with the events store down, a probe that fails for %j beside %j leaves it %s',
  (stores, others, expected) => {
    expect(
      verdict(property, [split, storeDown, others.map((other) => fault(0, 9, other)), probe(stores)]),
    ).toBe(expected);
  },
);

test('a probe that fails with no storm and no failure of the events store is not its business', () => {
  expect(verdict(property, [split, probe(['events'])])).toBe('not-exercised');
});

const MIB = 2 ** 20;
const steady = (steadyMib, largestMib, { name = 'events', store = 'core', quotaMib = 100 } = {}) =>
  seen('store-size', 0, {
    store,
    quotaBytes: quotaMib * MIB,
    steadyBytes: steadyMib * MIB,
    largest: { resource: name, bytes: largestMib * MIB },
  });

test('steady events that fill the core etcd are a violation, with no storm', () => {
  expect(judge(property, [shared, steady(101, 90)]).violations).toEqual([
    violation(
      0,
      'etcd',
      [1, 0, 'failures'],
      "at their declared rate, events take 90 MiB in the etcd that also holds the cluster's state, which would otherwise fit its quota of 100 MiB",
    ),
  ]);
  expect(verdict(property, [shared, steady(300, 200, { name: 'events.events.k8s.io' })])).toBe('violated');
});

test.each([
  ['it all fits', steady(100, 90)],
  ['the rest would not fit either', steady(301, 200)],
  ['another resource is the largest', steady(101, 90, { name: 'pods' })],
  ['they fill a store of their own', steady(101, 101, { store: 'events' })],
  ['there is no quota', steady(101, 101, { quotaMib: 0 })],
])('steady events are not blamed when %s', (_, size) => {
  expect(judge(property, [shared, size]).violations).toEqual([]);
});
