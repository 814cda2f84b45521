import { expect, test } from 'vitest';
import {
  call,
  caller,
  commit,
  fault,
  HELD,
  judge,
  NOT_EXERCISED,
  outageOf,
  resource,
  scannedList,
  seatWait,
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
