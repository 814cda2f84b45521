import { expect, test } from 'vitest';
import { BACKEND, EVENTS_APART, quietSetup } from '../apiserver/testing/lab.ts';
import type { Command } from '../commands.ts';
import { initialState } from '../state.ts';
import { startFault } from './active.ts';

const setup = quietSetup({ servers: 2, flags: EVENTS_APART });
function under(...commands: object[]) {
  const world = initialState(setup, 1);
  for (const command of commands) startFault(world, { seconds: 1, ...command } as Command);
  return world.conditions;
}
const WELL = { dead: false, withoutQuorum: false, fsync: 0, delay: 0, discoveryDelay: 0 };

test('faults that act once leave no condition behind', () => {
  expect(under({ type: 'compact', store: 'core' }, { type: 'restart-clients' })).toEqual({
    cutServers: [false, false],
    cutClients: [],
    refusals: [],
    webhookServices: [],
    failingConversions: [],
    stores: [WELL, WELL, WELL],
  });
});

test.each([
  [{ type: 'etcd-outage', store: 'events', mode: 'dead' }, 1, { dead: true }],
  [{ type: 'etcd-outage', store: 'core', mode: 'no-quorum' }, 0, { withoutQuorum: true }],
  [{ type: 'backend-outage', backend: BACKEND }, 2, { dead: true }],
  [{ type: 'slow-disk', store: 'events', fsyncMilliseconds: 1.5 }, 1, { fsync: 1500 }],
  [{ type: 'slow-backend', backend: BACKEND, delaySeconds: 2 }, 2, { delay: 2e6, discoveryDelay: 2e6 }],
])('%j touches only store %d', (command, index, changed) => {
  expect(under(command).stores).toEqual([WELL, WELL, WELL].with(index, { ...WELL, ...changed }));
});

test('of several slow disks or slow backends, the slowest counts', () => {
  const { stores } = under(
    ...[20, 50, 30].map((fsyncMilliseconds) => ({ type: 'slow-disk', store: 'core', fsyncMilliseconds })),
    ...[2, 5, 3].map((delaySeconds) => ({ type: 'slow-backend', backend: BACKEND, delaySeconds })),
  );
  expect([stores[0].fsync, stores[2].delay]).toEqual([50_000, 5_000_000]);
});

test('partitions, refusals and failing conversions add up', () => {
  const conditions = under(
    { type: 'partition', server: 1 },
    { type: 'partition', client: 'a' },
    { type: 'deny', client: 'a', resource: 'pods' },
    { type: 'missing-resource', client: 'b', resource: 'nodes' },
    { type: 'failing-conversion', resource: 'secrets' },
  );
  expect(conditions).toMatchObject({
    cutServers: [false, true],
    cutClients: ['a'],
    refusals: [
      { client: 'a', resource: 'pods', status: 403 },
      { client: 'b', resource: 'nodes', status: 404 },
    ],
    failingConversions: [setup.resources.findIndex(({ name }) => name === 'secrets')],
  });
});
