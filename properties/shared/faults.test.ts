import { expect, test } from 'vitest';
import { KINDS, type Command } from '../../model/commands.ts';
import { seconds } from '../../model/kernel/units.ts';
import { NONE } from '../../model/protocol.ts';
import { DEFAULT_BUDGETS } from '../budgets.ts';
import {
  call,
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
import { Faults } from './faults.ts';

function faultsAfter(history: History) {
  const faults = new Faults(DEFAULT_BUDGETS);
  const monitor = () => ({ on: faults.on, finish: () => ({ exercised: false, violations: [] }) });
  judge({ name: 'test', severity: 'must', statement: '', needs: [], monitor }, [
    resource('events', { store: 'events' }),
    resource('metrics', { servedBy: 'aggregated', store: 'adapter' }),
    history,
  ]);
  return faults;
}

/** Whether a request on server 1 that took over 5 s is excused. */
const excused = (history: History, at = 5, of = 'pods') =>
  faultsAfter(history).excuse(caller(0, { resource: of }), 1, seconds(at), seconds(5));

test.each<[object, boolean]>([
  [restartOf(1), false],
  [outageOf('core'), true],
  [outageOf('events'), false],
  [{ type: 'slow-disk', store: 'core', fsyncMilliseconds: 2000 }, false],
  [{ type: 'slow-disk', store: 'core', fsyncMilliseconds: 3000 }, true],
  [{ type: 'defragment', store: 'core' }, true],
  [{ type: 'etcd-leader-change', store: 'core' }, true],
  [{ type: 'packet-loss', percent: 1 }, false],
  [{ type: 'packet-loss', percent: 10 }, false],
  [{ type: 'packet-loss', percent: 20 }, true],
  [{ type: 'packet-loss', percent: 100 }, true],
  [{ type: 'partition', server: 1 }, true],
  [{ type: 'partition', server: 0 }, false],
  [{ type: 'partition', client: 'agent' }, true],
  [{ type: 'partition', client: 'other' }, false],
  [{ type: 'deny', client: 'agent', resource: 'pods' }, true],
  [{ type: 'deny', client: 'other', resource: 'pods' }, false],
  [{ type: 'missing-resource', client: 'agent', resource: 'nodes' }, false],
  [{ type: 'failing-conversion', resource: 'pods' }, true],
  [{ type: 'backend-outage', backend: 'adapter' }, false],
  [{ type: 'compact', store: 'core' }, false],
  [{ type: 'reinitialize-cache', resource: 'pods', servers: 'all' }, false],
  [FLOOD, false],
])('%j excuses a slow request for pods: %s', (command, expected) => {
  expect(excused(fault(0, 10, command as Command))).toBe(expected);
});

test.each([
  [{ type: 'backend-outage', backend: 'adapter' }, true],
  [{ type: 'slow-backend', backend: 'adapter', delaySeconds: 5 }, true],
  [{ type: 'slow-backend', backend: 'adapter', delaySeconds: 4 }, false],
  [outageOf('core'), false],
])('%j excuses a slow request to an aggregated API: %s', (command, expected) => {
  expect(excused(fault(0, 10, command), 5, 'metrics')).toBe(expected);
});

test('no fault both adds load and excuses, and the manual tells of each excuse', () => {
  for (const { type, outage, load, manual } of KINDS) {
    expect([type, Boolean(outage && load), 'excuses' in manual]).toEqual([type, false, Boolean(outage)]);
  }
});

test.each([
  ['a short outage of a store gets the 7 s of a lost write', outageOf('core'), 1, 8],
  ['a longer one gets as long again', outageOf('core'), 20, 40],
  ['none gets over a minute', outageOf('core'), 90, 150],
  ['a denial ends at once', { type: 'deny', client: 'agent', resource: 'pods' }, 20, 20],
])('%s', (_, command, length, until) => {
  expect([until, until + 0.001].map((at) => excused(fault(0, length, command), at))).toEqual([true, false]);
});

test('an outage that has not ended excuses without limit', () => {
  expect(excused([fault(0, 10, outageOf('core'))[0]], 9999)).toBe(true);
});

test('a later fault does not take the excuse from a request that was sent before it', () => {
  for (const next of [20, 80, 140])
    expect(excused([fault(0, 10, outageOf('core')), fault(next, 200, FLOOD)], 20)).toBe(true);
});

test.each([
  [outageOf('core'), true],
  [outageOf('events'), true],
  [outageOf('adapter'), false],
  [{ type: 'partition', server: 1 }, true],
  [{ type: 'partition', server: 0 }, false],
  [{ type: 'partition', client: 'agent' }, false],
  [{ type: 'packet-loss', percent: 1 }, false],
  [restartOf(1), false],
])('%j fails the probes of server 1: %s', (command, fails) => {
  expect(faultsAfter(fault(0, 10, command)).failsProbes(1, seconds(5))).toBe(fails);
});

const turns = (at, state, server = 1, reason = '') => seen('server', at, { server, state, reason });

test('a restart stops only its own server, until that is ready again', () => {
  const faults = faultsAfter([
    fault(0, 10, restartOf(1)),
    turns(0, 'down'),
    turns(9, 'up'),
    turns(30, 'ready'),
  ]);
  expect([1, NONE, 0].map((server) => faults.stops(server, seconds(30)))).toEqual([true, true, false]);
  expect(faults.stops(1, seconds(30.001))).toBe(false);
});

test('a server that an outage of a store takes down is out until it is ready, unless memory ran out', () => {
  const stopped = (reason) =>
    faultsAfter([fault(0, 90, outageOf('events')), turns(80, 'down', 1, reason), turns(200, 'ready')]).stops(
      1,
      seconds(200),
    );
  expect([stopped('liveness-probe'), stopped('out-of-memory')]).toEqual([true, false]);
});

test('a server that turns unready with no outage excuses nothing', () => {
  expect(faultsAfter([turns(5, 'unready')]).stops(1, seconds(6))).toBe(false);
});

test.each([
  [{ type: 'packet-loss', percent: 1 }, 'lost-packets', true],
  [{ type: 'packet-loss', percent: 1 }, 'starved', false],
  [{ type: 'slow-disk', store: 'core', fsyncMilliseconds: 1000 }, 'slow-wal', true],
  [{ type: 'slow-disk', store: 'core', fsyncMilliseconds: 10 }, 'slow-wal', false],
])('under %j an election for %s is an outage itself: %s', (command, reason, expected) => {
  const election = seen('election', 5, { store: 'core', reason, silence: 0, electionTimeout: seconds(1) });
  expect(excused([fault(0, 10, command), election], 6)).toBe(expected);
});

test.each([
  [{ status: 429, cause: 'shutting-down', server: 1 }, true],
  [{ status: 429, cause: 'flow-control', server: 1 }, false],
  [{ status: 0, cause: 'client-timeout', server: NONE }, true],
  [{ status: 0, cause: 'client-timeout', server: 1 }, false],
] as const)('a restart explains %j: %s', (answer, isExplained) => {
  const [, failure] = call(5, caller(), 'update', answer);
  expect(faultsAfter(fault(0, 10, restartOf(1))).explains(failure)).toBe(isExplained);
});
