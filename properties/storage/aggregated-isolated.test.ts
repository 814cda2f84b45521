import { expect, test } from 'vitest';
import {
  call,
  caller,
  commit,
  fault,
  FLOOD,
  HELD,
  judge,
  NOT_EXERCISED,
  outageOf,
  resource,
  scannedList,
  seatWait,
  seen,
  verdict,
  violation,
} from '../testing/history.ts';
import { aggregatedIsolated as property } from './aggregated-isolated.ts';

const DEVICES = 'devices.iot.example.com';
const devices = resource(DEVICES, { servedBy: 'aggregated', store: 'iot.example.com' });
const slow = fault(0, 20, {
  type: 'slow-backend',
  backend: 'iot.example.com',
  delaySeconds: 30,
  seconds: 20,
});
const refused = (name: string) => seatWait(5, caller(0, { resource: name }), { heldForBackend: 40 });

test('its objects must stay out of core etcd', () => {
  expect(
    judge(property, [devices, commit(1, 5, { resource: DEVICES, store: 'iot.example.com' })]),
  ).toMatchObject(HELD);
  expect(judge(property, [devices, commit(1, 5, { resource: DEVICES })]).violations[0].reason).toContain(
    `core etcd stored ${DEVICES} at 1 s`,
  );
  expect(
    judge(property, [devices, scannedList(1, caller(0, { resource: DEVICES }))]).violations[0].reason,
  ).toContain('core etcd read');
  expect(judge(property, [resource('pods'), commit(1, 5)])).toMatchObject(NOT_EXERCISED);
});

test('a slow backend may cost its own callers their seats, but not core requests', () => {
  expect(judge(property, [devices, slow, refused(DEVICES)])).toMatchObject(HELD);
  expect(judge(property, [devices, slow, refused('pods')]).violations[0].reason).toContain(
    "waited for an aggregated API's backend held 40 of the 40 seats",
  );
  expect(judge(property, [devices, slow, fault(0, 9, outageOf('core')), refused('pods')])).toMatchObject(
    HELD,
  );
  expect(judge(property, [devices, refused('pods')])).toMatchObject(NOT_EXERCISED);
});

test("a core request must never get the backend's 503", () => {
  const unavailable = (name: string) =>
    call(1, caller(0, { resource: name }), 'get', { status: 503, cause: 'backend-unavailable' });
  expect(judge(property, [devices, slow, unavailable(DEVICES)])).toMatchObject(HELD);
  expect(judge(property, [devices, slow, unavailable('pods')]).violations).toHaveLength(1);
});

test('every read and write that reaches core etcd is counted', () => {
  const stored = commit(1, 5, { resource: DEVICES });
  expect(judge(property, [devices, stored]).violations[0].reason).toContain('1 read or write reached it');
  expect(
    judge(property, [devices, stored, scannedList(2, caller(0, { resource: DEVICES }))]).violations,
  ).toEqual([
    violation(
      2,
      'kube-apiserver',
      [2, 0, 'reads and writes'],
      `core etcd read ${DEVICES} at 2 s, although an aggregated server serves them; 2 reads or writes reached it, and none may`,
    ),
  ]);
});

test.each([
  [
    'a write of its objects',
    commit(1, 5, { resource: DEVICES, store: 'iot.example.com' }),
    ["an aggregated API's objects are read or written"],
  ],
  ['a fault of its backend', slow, ["an aggregated API's backend fails"]],
  ['a write of pods', commit(1, 5), []],
  ['a fault of another backend', fault(0, 9, { type: 'backend-outage', backend: 'other' }), []],
  [
    'an outage of the events store',
    [resource('events', { store: 'events' }), fault(0, 9, outageOf('events'))],
    [],
  ],
  [
    'an outage of core etcd',
    [resource('strays', { servedBy: 'aggregated' }), fault(0, 9, outageOf('core'))],
    [],
  ],
  ['load', fault(0, 9, FLOOD), []],
])('the situations that %s reaches', (_, history, reached) => {
  expect(judge(property, [devices, history])).toMatchObject({ reached, violations: [] });
});

test('requests that wait for the backend may hold half of the seats in use', () => {
  const holding = (heldForBackend) =>
    judge(property, [devices, slow, { ...refused('pods'), heldForBackend }]);
  expect(holding(20)).toMatchObject({ ...HELD, closeness: 1 });
  expect(holding(21).violations).toMatchObject([
    violation(5, 'kube-apiserver', [0.525, 0.5, 'of the seats in use']),
  ]);
});

test("a server that another store's outage made unready still answers for its seats", () => {
  const outage = [resource('events', { store: 'events' }), fault(0, 9, outageOf('events'))];
  const unready = seen('server', 1, { server: 0, state: 'unready', reason: 'store-unreachable' });
  expect(verdict(property, [devices, slow, outage, refused('pods')])).toBe('violated');
  expect(verdict(property, [devices, slow, outage, unready, refused('pods')])).toBe('violated');
});

test("only the backend's own 503 is laid at its door", () => {
  const failed = (cause) =>
    judge(property, [devices, slow, call(1, caller(), 'get', { status: 503, cause, took: 1 })]).violations;
  expect(failed('deadline')).toEqual([]);
  expect(failed('backend-unavailable')).toEqual([
    violation(
      2,
      'kube-apiserver',
      [1, 0, 'failures'],
      "a get of pods by agent ended in 503 (backend-unavailable) at 2 s because an aggregated API's backend was failing; 1 core request or probe failed, and none may",
    ),
  ]);
});
