import { expect, test } from 'vitest';
import type { Command } from '../../model/commands.ts';
import { seconds } from '../../model/kernel/units.ts';
import { NONE } from '../../model/protocol.ts';
import { DEFAULT_BUDGETS } from '../budgets.ts';
import {
  caller,
  fault,
  FLOOD,
  judge,
  outageOf,
  resource,
  restartOf,
  seen,
  type History,
} from '../testing/history.ts';
import { Faults, isLoad } from './faults.ts';

function faultsAfter(history: History) {
  const faults = new Faults(DEFAULT_BUDGETS);
  const monitor = () => ({ on: faults.on, finish: () => ({ exercised: false, violations: [] }) });
  judge({ name: 'test', severity: 'must', statement: '', needs: [], monitor }, [
    resource('events', { store: 'events' }),
    history,
  ]);
  return faults;
}

test.each<[Command, boolean]>([
  [restartOf(1), true],
  [restartOf('all'), true],
  [restartOf(0), false],
  [outageOf('core'), true],
  [outageOf('events'), false],
  [{ type: 'slow-disk', store: 'core', fsyncMilliseconds: 50, seconds: 1 }, true],
  [{ type: 'defragment', store: 'core' }, true],
  [{ type: 'etcd-leader-change', store: 'core' }, true],
  [{ type: 'packet-loss', percent: 5, seconds: 1 }, true],
  [{ type: 'partition', server: 1, seconds: 1 }, true],
  [{ type: 'partition', server: 0, seconds: 1 }, false],
  [{ type: 'partition', client: 'agent', seconds: 1 }, true],
  [{ type: 'partition', client: 'other', seconds: 1 }, false],
  [{ type: 'deny', client: 'agent', resource: 'pods', seconds: 1 }, true],
  [{ type: 'deny', client: 'other', resource: 'pods', seconds: 1 }, false],
  [{ type: 'missing-resource', client: 'agent', resource: 'nodes', seconds: 1 }, false],
  [{ type: 'failing-conversion', resource: 'pods', seconds: 1 }, true],
  [{ type: 'backend-outage', backend: 'metrics', seconds: 1 }, false],
  [{ type: 'compact', store: 'core' }, false],
  [{ type: 'reinitialize-cache', resource: 'pods', servers: 'all', extraFillSeconds: 0 }, false],
  [{ type: 'restart-clients', client: 'agent' }, false],
  [FLOOD, false],
])("%j excuses agent's request for pods on server 1: %s", (command, excused) => {
  expect(faultsAfter(fault(0, 10, command)).excuse(caller(), 1, seconds(5))).toBe(excused);
});

test('an excuse lasts for the outage and a minute more, and covers a request whose server is unknown', () => {
  const faults = faultsAfter(fault(0, 10, restartOf(1)));
  expect([70, 70.001].map((at) => faults.excuse(caller(), NONE, seconds(at)))).toEqual([true, false]);
});

test('a server that a store outage takes down is out until it is ready again', () => {
  const down = (reason: 'liveness-probe' | 'out-of-memory') => [
    fault(0, 90, outageOf('events')),
    seen('server', 80, { server: 1, state: 'down', reason }),
    seen('server', 200, { server: 1, state: 'ready', reason: '' }),
  ];
  expect(
    [260, 261].map((at) => faultsAfter(down('liveness-probe')).excuse(caller(), 1, seconds(at))),
  ).toEqual([true, false]);
  expect(faultsAfter(down('liveness-probe')).excuse(caller(), 0, seconds(210))).toBe(false);
  expect(faultsAfter(down('out-of-memory')).excuse(caller(), 1, seconds(210))).toBe(false);
});

test.each([
  'write-burst',
  'list-flood',
  'event-storm',
  'add-nodes',
  'restart-clients',
  'drop-watches',
  'reinitialize-cache',
])('%s is load', (type) => expect(isLoad({ type })).toBe(true));

test.each(['wait', 'compact', 'restart-apiserver', 'etcd-outage', 'partition'])('%s adds no load', (type) =>
  expect(isLoad({ type })).toBe(false),
);

const metrics = caller(0, { resource: 'metrics' });
test.each([
  [{ type: 'missing-resource', client: 'agent', resource: 'metrics' }, true],
  [{ type: 'missing-resource', client: 'other', resource: 'metrics' }, false],
  [{ type: 'deny', client: 'agent', resource: 'pods' }, false],
  [{ type: 'failing-conversion', resource: 'pods' }, false],
  [{ type: 'backend-outage', backend: 'adapter' }, true],
  [{ type: 'slow-backend', backend: 'adapter' }, true],
  [{ type: 'restart-apiserver', servers: 'rolling' }, true],
  [{ type: 'list-flood', client: 'agent' }, false],
  [outageOf('core'), false],
])("%j excuses agent's request to an aggregated API: %s", (command, excused) => {
  const history = [resource('metrics', { servedBy: 'aggregated', store: 'adapter' }), fault(0, 10, command)];
  expect(faultsAfter(history).excuse(metrics, 1, seconds(5))).toBe(excused);
});

test("a server's partition covers a request whose server is unknown, and another client's does not", () => {
  const excused = (side) =>
    faultsAfter(fault(0, 10, { type: 'partition', ...side })).excuse(caller(), NONE, 0);
  expect([excused({ server: 1 }), excused({ client: 'other' })]).toEqual([true, false]);
});

test('an outage that has not ended excuses without limit', () => {
  expect(faultsAfter([fault(0, 10, outageOf('core'))[0]]).excuse(caller(), 0, seconds(9999))).toBe(true);
});

test('a later fault does not take the excuse from a request that was sent up to a minute before it', () => {
  for (const next of [20, 100, 130]) {
    const faults = faultsAfter([fault(0, 10, outageOf('core')), fault(next, 200, FLOOD)]);
    expect(faults.excuse(caller(), 0, seconds(70))).toBe(true);
  }
});

test.each([
  [outageOf('core'), true],
  [outageOf('events'), true],
  [outageOf('adapter'), false],
  [{ type: 'partition', server: 1 }, true],
  [{ type: 'partition', server: 0 }, false],
  [{ type: 'partition', client: 'agent' }, false],
  [restartOf(1), false],
])('%j fails the probes of server 1: %s', (command, fails) => {
  const history = [resource('metrics', { servedBy: 'aggregated', store: 'adapter' }), fault(0, 10, command)];
  expect(faultsAfter(history).failsProbes(1, seconds(5))).toBe(fails);
});

const turns = (at, state, server = 1) => seen('server', at, { server, state, reason: '' });

test('a server that turns unready with no outage excuses nothing', () => {
  expect(faultsAfter([turns(5, 'unready')]).excuse(caller(), 1, seconds(6))).toBe(false);
});

test("each server's outage ends when that server is ready, however many states it went through", () => {
  const faults = faultsAfter([
    fault(0, 10, outageOf('events')),
    [turns(1, 'unready'), turns(2, 'down'), turns(3, 'up'), turns(100, 'ready'), turns(150, 'ready')],
    turns(1, 'unready', 0),
  ]);
  expect([0, 1].map((server) => faults.excuse(caller(), server, seconds(161)))).toEqual([true, false]);
});

test('a second outage takes the same server out again', () => {
  const outage = (at) => [
    fault(at, at + 5, outageOf('events')),
    turns(at + 1, 'unready'),
    turns(at + 9, 'ready'),
  ];
  expect(faultsAfter([outage(0), outage(500)]).excuse(caller(), 1, seconds(505))).toBe(true);
});
