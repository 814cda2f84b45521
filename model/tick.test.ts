import { expect, test } from 'vitest';
import { advance } from './advance.ts';
import { BACKEND, EVENTS_APART, labOf, quietSetup } from './apiserver/testing/lab.ts';
import type { Command } from './commands.ts';
import { SECOND } from './kernel/units.ts';
import type { Sample } from './observations.ts';
import { act } from './phases.ts';
import { initialState } from './state.ts';
import { inSeconds, restartOf } from './testing/clusters.ts';

function sampled(...commands: Command[]) {
  const world = initialState(quietSetup({ servers: 2 }), 1, { samples: true });
  for (const command of commands) act(world, command, () => true);
  advance(world, 3 * SECOND);
  return { world, samples: world.observations.filter((seen): seen is Sample => seen.kind === 'sample') };
}

test('samples come each second, and only when asked for', () => {
  const { world, samples } = sampled();
  expect(samples.map(inSeconds)).toEqual([1, 2, 3]);
  expect(samples[0].stores).toMatchObject(
    ['core', BACKEND].map((name, index) => ({
      name,
      requests: 0,
      latency: 2000,
      fileBytes: world.stores[index].fileBytes,
    })),
  );
  const lab = labOf();
  lab.until(3);
  expect(lab.all('sample')).toEqual([]);
});

test.each<[Command, number | null]>([
  [{ type: 'etcd-outage', store: 'core', mode: 'dead', seconds: 2 }, null],
  [{ type: 'etcd-outage', store: 'core', mode: 'no-quorum', seconds: 2 }, null],
  [{ type: 'slow-disk', store: 'core', fsyncMilliseconds: 70, seconds: 2 }, 70_000],
])('under %j the latency of that store is %s', (command, latency) => {
  expect(sampled(command).samples[0].stores.map((store) => store.latency)).toEqual([latency, 2000]);
});

test('the latency of a store includes what is left of an election', () => {
  const { world, samples } = sampled({ type: 'etcd-leader-change', store: 'core' });
  expect(samples[0].stores[0].latency).toBe(world.stores[0].leaderlessUntil - SECOND);
});

test('a server that is down has no seats and no memory', () => {
  const [down, up] = sampled(restartOf({ servers: 0 })).samples[0].servers;
  expect([down.memoryBytes, new Set(down.levels.map(({ limit }) => limit))]).toEqual([0, new Set([0])]);
  // The levels share 400 + 200 seats, each with its own rounding.
  expect(up.levels.reduce((sum, { limit }) => sum + limit, 0)).toBeCloseTo(600, -1);
});

test("a sample counts etcd's reads and writes, and the seats and memory of requests in flight", () => {
  const lab = labOf({ version: '1.32' });
  Object.assign(lab.world, { sampling: true });
  lab.ask('pods', 'get');
  lab.ask('pods', 'update');
  lab.until(0.9999);
  lab.send({ resource: 'pods', user: 'alice' }, 'list', { resourceVersion: 0 });
  lab.until(2);
  const [busy, idle] = lab.all('sample');
  expect(busy.stores[0].requests).toBe(2);
  expect(busy.servers[0].memoryParts?.lists).toBeGreaterThan(1_000_000);
  expect(idle.servers[0].memoryParts?.lists).toBe(0);
  expect(busy.servers[0].levels.filter(({ seatsInUse }) => seatsInUse > 0)).toMatchObject([
    { name: 'global-default', seatsInUse: 1 },
  ]);
});

test.each([
  ['at the start', [], 0, [10, 20]],
  ['after a restart', [restartOf({ downSeconds: 1.5 })], 6, [16, 26]],
])('limits are adjusted every 10 s of the life of a process: %s', (_, commands, from, moments) => {
  const lab = labOf();
  for (const command of commands) lab.inject(command);
  lab.until(from);
  const adjusted = [];
  for (let second = from + 1; second <= from + 21; second++) {
    lab.level('catch-all').limit = -1;
    lab.until(second);
    if (lab.level('catch-all').limit !== -1) adjusted.push(second);
  }
  expect(adjusted).toEqual(moments);
});

test('without quorum, watches of etcd end after three election timeouts, and caches 30 s later', () => {
  const lab = labOf({ flags: EVENTS_APART, etcd: { flags: { 'election-timeout': 2000 } } });
  const [uncached] = ['secrets', 'events', 'pods'].map((resource) => lab.watch(resource));
  lab.outage(40.5, 'no-quorum');
  lab.until(45);
  expect(lab.all('watch-end')).toMatchObject([
    { request: uncached, how: 'error', status: 500, at: 7 * SECOND },
    { how: 'closed', at: 38 * SECOND },
  ]);
  expect(lab.cacheLog('pods')).toEqual(['37 cold', '40.5 warm']);
});

test('the time without quorum starts again with each outage', () => {
  const lab = labOf();
  lab.watch('secrets');
  lab.outage(3.5, 'no-quorum');
  lab.until(4.5);
  lab.outage(3, 'no-quorum');
  lab.until(10);
  expect(lab.all('watch-end')).toEqual([]);
});

test('a server that is cut off from etcd does not hear that its watches are canceled', () => {
  const lab = labOf();
  lab.watch('secrets');
  lab.inject({ type: 'partition', server: 0, seconds: 50 });
  lab.outage(40, 'no-quorum');
  lab.until(45);
  expect([...lab.all('watch-end'), ...lab.all('cache')]).toEqual([]);
});
