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
import { Faults } from './faults.ts';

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
