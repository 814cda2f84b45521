import { describe, expect, test } from 'vitest';
import { BACKEND, EVENTS_APART, Lab, labOf, START, WIDGETS } from '../apiserver/testing/lab.ts';
import type { Command } from '../commands.ts';
import { SECOND } from '../kernel/units.ts';
import { inSeconds, restartOf, smallSetup } from '../testing/clusters.ts';

const CLIENTS = [{ name: 'alice' }, { name: 'bob' }];

describe('a fault is announced as it starts and as it ends', () => {
  const lasting = (lab: Lab, command: Command, length: number) => {
    lab.until(1);
    lab.inject(command);
    lab.until(5);
    expect(lab.all('fault')).toMatchObject([
      { kind: 'fault', at: SECOND, id: 0, phase: 'started', command },
      { kind: 'fault', at: (1 + length) * SECOND, id: 0, phase: 'ended', command },
    ]);
  };

  test.each<[Command, number]>([
    [{ type: 'drop-watches', reset: false }, 0],
    [{ type: 'compact', store: 'core' }, 0],
    [{ type: 'reinitialize-cache', resource: 'pods', servers: 0, extraFillSeconds: 2 }, 3],
    [{ type: 'slow-disk', store: 'core', fsyncMilliseconds: 9, seconds: 2 }, 2],
    [{ type: 'etcd-outage', store: 'core', mode: 'dead', seconds: 2 }, 2],
    [{ type: 'packet-loss', percent: 1, seconds: 2 }, 2],
    [{ type: 'partition', server: 0, seconds: 2 }, 2],
    [{ type: 'partition', client: 'alice', seconds: 2 }, 2],
    [{ type: 'deny', client: 'alice', resource: 'pods', seconds: 2 }, 2],
    [{ type: 'missing-resource', client: 'alice', resource: 'pods', seconds: 2 }, 2],
    [{ type: 'failing-conversion', resource: WIDGETS, seconds: 2 }, 2],
    [{ type: 'slow-backend', backend: BACKEND, delaySeconds: 1, seconds: 2 }, 2],
    [{ type: 'backend-outage', backend: BACKEND, seconds: 2 }, 2],
  ])('%j lasts %d s', (command, length) => lasting(labOf({ clients: CLIENTS }), command, length));

  test.each<[Command, number, string]>([
    [{ type: 'write-burst', resource: 'services', writes: 4, seconds: 2 }, 2, 'workload services'],
    [{ type: 'delete', resource: 'services', objects: 1 }, 0, 'workload services'],
    [{ type: 'list-flood', listsPerSecond: 5, seconds: 2 }, 2, 'outsider pods'],
    [{ type: 'event-storm', eventsPerSecond: 5, seconds: 2 }, 2, 'event-recorder events'],
    [{ type: 'restart-clients', client: 'kubelet' }, 0, 'kubelet services'],
    [{ type: 'add-nodes', percent: 1 }, 0, 'kubelet services'],
  ])('%j lasts %d s, and sets off requests of %s', (command, length, sender) => {
    const lab = new Lab(smallSetup({ nodes: 1, resources: { events: { objects: 0 } } }));
    lasting(lab, command, length);
    lab.until(15);
    expect(lab.all('request').map(({ caller }) => `${caller.client} ${caller.resource}`)).toContain(sender);
  });

  test('a leader change lasts until the followers have given up on the leader, and synced their votes', () => {
    const lab = labOf();
    const { patience } = lab.world.stores[0];
    lab.inject({ type: 'etcd-leader-change', store: 'core' });
    lab.until(3);
    expect(lab.all('fault')[1].at).toBe(patience + 4000);
    expect(lab.all('election')).toMatchObject([{ reason: 'leader-stopped', silence: patience }]);
  });
});

test('faults that overlap end each in its own time, and the condition with the last', () => {
  const lab = labOf();
  for (const length of [2, 3, 1]) lab.outage(length, 'no-quorum');
  expect(Math.floor(inSeconds(lab.ask('pods', 'get')))).toBe(3);
  const ends = lab.all('fault').filter(({ phase }) => phase === 'ended');
  expect(ends.map((end) => [end.id, inSeconds(end)])).toEqual([
    [2, 1],
    [0, 2],
    [1, 3],
  ]);
});

test.each<Command>([
  { type: 'partition', server: 2, seconds: 1 },
  { type: 'reinitialize-cache', resource: 'pods', servers: 2, extraFillSeconds: 0 },
  { type: 'partition', client: 'nobody', seconds: 1 },
  { type: 'backend-outage', backend: 'example.net', seconds: 1 },
  { type: 'failing-conversion', resource: 'things.example.net', seconds: 1 },
])('%j names what a cluster of two servers lacks, and starts no fault', (command) => {
  const lab = labOf({ servers: 2 });
  lab.inject(command);
  expect(lab.all('fault')).toEqual([]);
});

test.each<[Command, string[]]>([
  [{ type: 'drop-watches', reset: false }, ['alice pods', 'alice secrets', 'bob pods']],
  [{ type: 'drop-watches', client: 'alice', reset: false }, ['alice pods', 'alice secrets']],
  [{ type: 'missing-resource', client: 'alice', resource: 'pods', seconds: 1 }, ['alice pods']],
  [{ type: 'deny', client: 'alice', resource: 'pods', seconds: 1 }, []],
])('%j closes the watches %j, and no other request', (command, closed) => {
  const lab = labOf({ clients: CLIENTS });
  for (const resource of ['pods', 'secrets']) lab.watch({ resource, user: 'alice' });
  lab.watch({ resource: 'pods', user: 'bob' });
  const get = lab.send({ resource: 'pods', user: 'alice' }, 'get');
  lab.inject(command);
  expect(
    lab.all('watch-end').map(({ how, request: { caller } }) => `${how} ${caller.client} ${caller.resource}`),
  ).toEqual(closed.map((watch) => `closed ${watch}`));
  expect(lab.answer(get).status).toBe(200);
});

test.each<[Command, number[]]>([
  [{ type: 'reinitialize-cache', resource: WIDGETS, servers: 1, extraFillSeconds: 0 }, [1]],
  [{ type: 'reinitialize-cache', resource: WIDGETS, servers: 'all', extraFillSeconds: 0 }, [0, 1, 2]],
  [{ type: 'failing-conversion', resource: WIDGETS, seconds: 1 }, [0, 1, 2]],
])('%j turns that cache cold on the servers %j', (command, servers) => {
  const lab = labOf({ servers: 3 });
  lab.inject(command);
  expect(lab.all('cache')).toMatchObject(
    servers.map((server) => ({ server, resource: WIDGETS, state: 'cold' })),
  );
});

test('a compaction is of one store, and reaches the snapshots', () => {
  const lab = labOf({ flags: { ...EVENTS_APART, 'etcd-compaction-interval': '24h' } });
  lab.inject({ type: 'compact', store: 'core' });
  lab.until(15);
  const exact = { resourceVersion: START, match: 'Exact' } as const;
  expect(['pods', 'events'].map((resource) => lab.ask(resource, 'list', exact).status)).toEqual([410, 200]);
});

test.each([
  [1, 1],
  [59, 2],
])('%d percent more of five nodes is %d, and the steady rate is told again', (percent, added) => {
  const lab = new Lab(smallSetup({ nodes: 5 }));
  lab.inject({ type: 'add-nodes', percent });
  lab.until(15);
  const kubelets = lab.all('request').filter(({ caller }) => caller.client === 'kubelet');
  expect(new Set(kubelets.map(({ caller }) => caller.replica)).size).toBe(5 + added);
  const [before, after] = lab.all('steady-rate');
  expect(after.requestsPerSecond).toBeGreaterThan(before.requestsPerSecond);
});

describe('a restart', () => {
  const downs = (lab: Lab) =>
    lab
      .all('server')
      .flatMap((seen) => (seen.state === 'down' ? `${seen.server} at ${inSeconds(seen)}` : []));

  // Each server is down for 1.5 s and takes 4 s to start. Its first probe is at the next whole second.
  test.each([
    [{ servers: 1 }, ['1 at 0'], 6],
    [{ servers: 'all' }, ['0 at 0', '1 at 0'], 6],
    [{ servers: 'rolling' }, ['0 at 0', '1 at 6'], 12],
    [{ servers: 1, graceful: true }, ['1 at 1'], 7],
    [{ servers: 1, extraFillSeconds: 9.5 }, ['1 at 0'], 15],
    [{ servers: 'rolling', extraFillSeconds: 4.5 }, ['0 at 0', '1 at 11'], 21],
  ] as const)('with %j stops %j, and is over at %d s', (fields, stopped, end) => {
    const lab = labOf({ servers: 2 });
    lab.inject(restartOf({ downSeconds: 1.5, ...fields }));
    lab.until(25);
    expect([downs(lab), inSeconds(lab.all('fault')[1])]).toEqual([stopped, end]);
  });

  test('in turn waits at most 5 minutes for a server to be ready, and not at all for the last', () => {
    const lab = labOf({ servers: 2, apiServers: { livenessProbe: { exclude: ['etcd'] } } });
    lab.until(10);
    lab.outage(400, 'no-quorum');
    lab.inject(restartOf({ servers: 'rolling', downSeconds: 1.5 }));
    lab.until(320);
    expect(downs(lab).filter((down) => down.startsWith('1'))).toEqual(['1 at 310']);
    expect(lab.all('fault').at(-1)).toMatchObject({ id: 1, phase: 'ended', at: 316 * SECOND });
  });

  test('upgrades only when it says so', () => {
    const { server: upgrade } = labOf({ version: '1.31' }).world.setup;
    const lab = new Lab({ ...labOf({ version: '1.30' }).world.setup, upgrade });
    lab.inject(restartOf());
    lab.until(7);
    expect(lab.ask('pods', 'list').source).toBe('etcd');
  });
});
