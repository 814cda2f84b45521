import { expect, test } from 'vitest';
import { labOf, type Lab, type LabOptions } from './testing/lab.ts';

/** The widest list in `global-default`. */
const MOST = 8;
const RESOURCES = { configmaps: { objects: 1000, objectSize: 10_000 }, events: { objects: 50 } };

const restarted = (options: LabOptions, fill = 0) =>
  labOf({ ...options, resources: RESOURCES }).restartSlowly({ configmaps: fill });
const seatsAt = (lab: Lab, moment: number, limit = 0, resource = 'configmaps') => {
  lab.until(moment);
  return lab.exchangeOf(lab.send({ resource, user: 'alice' }, 'list', { limit }))!.seats;
};

test.each([
  ['1.33', 5, MOST],
  ['1.34', 2.5, MOST],
  ['1.34', 3.5, 1],
])('on %s, after a fill of %d s, a list takes %d seats until the next poll', (version, fill, seats) => {
  const lab = restarted({ version }, fill);
  expect([seatsAt(lab, 11), seatsAt(lab, 67), seatsAt(lab, 141)]).toEqual([seats, seats, MOST]);
});

test('a poll waits for an etcd that does not answer', () => {
  const lab = restarted({});
  lab.outage(20, 'no-quorum');
  expect([seatsAt(lab, 19), seatsAt(lab, 22)]).toEqual([1, MOST]);
});

test('a streaming fill leaves sizes unknown until the poll after a write or a consistency check', () => {
  const [quiet, written] = [restarted({ version: '1.35' }), restarted({ version: '1.35' })];
  expect([seatsAt(restarted({}), 9, 1), seatsAt(written, 9, 1)]).toEqual([1, MOST]);
  written.write('configmaps', 0);
  expect([seatsAt(written, 141, 1), seatsAt(quiet, 300, 1), seatsAt(quiet, 590, 1)]).toEqual([1, MOST, 1]);
});

test.each([
  ['1.33', 1],
  ['1.34.0', 1],
  ['1.34.1', MOST],
  ['1.37', MOST],
])('on %s a page of 50 events takes %d seats', (version, seats) => {
  expect(seatsAt(labOf({ version, resources: RESOURCES }), 0, 50, 'events')).toBe(seats);
});
