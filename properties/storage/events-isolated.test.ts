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
  resource,
  seatWait,
  seen,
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
