import { describe, expect, test } from 'vitest';
import { runShort } from '../kernel/processor.ts';
import { SECOND } from '../kernel/units.ts';
import { healthOf } from './health.ts';
import { LEASES } from '../clients/built-in.ts';
import { restart } from './lifecycle.ts';
import { BACKEND, EVENTS_APART, labOf, WIDGETS, type Lab } from './testing/lab.ts';
import { READ } from './testing/work.ts';

const failures = (lab: Lab) =>
  lab.all('probe-failed').map(({ at, path, stores }) => `${at / SECOND} ${path} ${stores.join()}`.trim());

test('a server is unready after three failures a second apart, and ready at the first pass', () => {
  const lab = labOf();
  lab.outage(4.5, 'no-quorum');
  lab.until(9);
  expect(lab.serverLog()).toEqual(['3 unready', '5 ready']);
  expect(failures(lab)).toEqual(['1 readyz core', '2 readyz core', '3 readyz core', '4 readyz core']);
});

test('failures count only in a row', () => {
  const lab = labOf();
  lab.outage(2.5, 'no-quorum');
  lab.until(3.5);
  lab.outage(2, 'no-quorum');
  lab.until(9);
  expect(lab.serverLog()).toEqual([]);
});

test('a server is killed after eight failures in a row, 10 s apart', () => {
  const lab = labOf();
  lab.outage(75, 'no-quorum');
  lab.until(85);
  lab.outage(100);
  lab.until(160);
  expect(lab.serverLog()).toEqual(['3 unready', '75 ready', '88 unready', '160 down liveness-probe']);
});

test.each([
  ['1.33', []],
  ['1.34', ['1 readyz events']],
])('on %s an outage of an override store fails %j', (version, expected) => {
  const lab = labOf({ version, flags: EVENTS_APART });
  lab.outage(1.5, 'no-quorum', 'events');
  lab.inject({ type: 'backend-outage', backend: BACKEND, seconds: 5 });
  lab.until(3);
  expect(failures(lab)).toEqual(expected);
});

test('excluding etcd from the liveness probe leaves it in the readiness probe', () => {
  const lab = labOf({ apiServers: { livenessProbe: { exclude: ['etcd'] } } });
  lab.outage(30);
  lab.until(11);
  expect(new Set(lab.all('probe-failed').map(({ path }) => path))).toEqual(new Set(['readyz']));
});

test.each([
  [2 * SECOND, { passes: true, stores: [] }],
  [2 * SECOND + 1, { passes: false, stores: [0] }],
])('an etcd that takes %d µs over a read gives %o', (latency, health) => {
  const { world, server } = labOf({ etcd: { members: 1, cpu: 1 } });
  runShort(world.stores[0].processor, 0, latency - READ, 0);
  expect(healthOf(world, server, 'livez')).toEqual(health);
});

test.each([
  [15 * SECOND, true],
  [15 * SECOND + 1, false],
])('a server with %d µs of work ahead of a probe passes: %s', (work, passes) => {
  const { world, server } = labOf({ apiServers: { cpu: 1 } });
  runShort(server.processor, 0, work, 0);
  expect(healthOf(world, server, 'readyz')).toEqual({ passes, stores: [] });
});

test('a server that is shutting down is live but not ready, and is not killed', () => {
  const lab = labOf({
    flags: { 'shutdown-delay-duration': '100s' },
    apiServers: { terminationGracePeriod: '2m' },
  });
  restart(lab.world, lab.server, { graceful: true, downFor: 0, extraFill: 0, upgrade: false });
  expect(healthOf(lab.world, lab.server, 'livez').passes).toBe(true);
  lab.outage(95);
  lab.until(99);
  expect(lab.serverLog()).toEqual(['3 unready']);
});

describe('the readiness hook', () => {
  /** None of the server's own informers waits for leases. */
  const restarted = (options: Parameters<typeof labOf>[0], fillSeconds: number, slow = LEASES) =>
    labOf(options).restartSlowly({ [slow]: fillSeconds });
  const readyAt = (lab: Lab) => {
    lab.until(40);
    return lab.all('server').find(({ state }) => state === 'ready')!.at / SECOND;
  };

  test('from 1.36 waits for the caches, or for its timeout', () => {
    expect(readyAt(restarted({ version: '1.35' }, 20))).toBe(5);
    expect(readyAt(restarted({ version: '1.36' }, 20))).toBe(25);
    const flags = { 'storage-initialization-timeout': '10.5s' };
    expect(readyAt(restarted({ version: '1.36', flags }, 20))).toBe(15);
  });

  test('waits for no cache of a custom resource', () => {
    expect(readyAt(restarted({ version: '1.36' }, 20, WIDGETS))).toBe(5);
  });

  test('passes once and for all', () => {
    const lab = restarted({ version: '1.36' }, 0);
    lab.until(6);
    lab.chill('pods', 20);
    lab.until(20);
    expect(failures(lab)).toEqual([]);
  });

  test('a server that has never passed a liveness probe is given 24', () => {
    const lab = restarted({ version: '1.36', flags: { 'storage-initialization-timeout': '10m' } }, 500);
    lab.until(240);
    expect(lab.serverLog().at(-1)).toBe('240 down liveness-probe');
  });

  test('one that has passed is given eight', () => {
    const lab = restarted({}, 0);
    lab.until(11);
    lab.outage(200);
    lab.until(90);
    expect(lab.serverLog().at(-1)).toBe('90 down liveness-probe');
  });
});
