import { expect, test } from 'vitest';
import { raiseAlarm } from './apiserver/store-upkeep.ts';
import { BACKEND, labOf, WIDGETS } from './apiserver/testing/lab.ts';
import { describeState, differencesBetween } from './changes.ts';
import type { Command } from './commands.ts';
import { restartOf } from './testing/clusters.ts';

const newLab = () => labOf({ clients: [{ name: 'a' }, { name: 'b' }] });
const chill = (...resources: string[]) =>
  resources.map((resource): Command => ({
    type: 'reinitialize-cache',
    resource,
    servers: 0,
    extraFillSeconds: 0,
  }));

test('a state is described by its servers, its stores, its watches and the network', () => {
  const lab = newLab();
  lab.watch('pods');
  lab.ask('pods', 'get');
  lab.send('pods', 'get');
  expect(Object.fromEntries(describeState(lab.world))).toEqual({
    'apiserver 0': 'ready',
    'caches of apiserver 0': 'warm',
    'etcd (core)': 'healthy',
    'file of etcd (core)': '3 MiB',
    'aggregated server example.org': 'healthy',
    'file of aggregated server example.org': '1 MiB',
    'open watches': '1',
    'packet loss': '0%',
    'clients cut off': 'none',
    refused: 'nothing',
  });
});

test.each<[string, Command[]]>([
  ['apiserver 0: ready → ready, cut off from etcd', [{ type: 'partition', server: 0, seconds: 9 }]],
  ['apiserver 0: ready → shutting down', [restartOf({ graceful: true })]],
  ['caches of apiserver 0: warm → pods cold', chill('pods')],
  ['caches of apiserver 0: warm → pods, nodes, services cold', chill('services', 'pods', 'nodes')],
  ['caches of apiserver 0: warm → 4 cold', chill('pods', 'nodes', 'services', WIDGETS)],
  [
    'caches of apiserver 0: warm → all cold',
    chill('pods', 'nodes', 'services', WIDGETS, 'leases.coordination.k8s.io'),
  ],
  ['etcd (core): healthy → down', [{ type: 'etcd-outage', store: 'core', mode: 'dead', seconds: 9 }]],
  ['etcd (core): healthy → electing a leader', [{ type: 'etcd-leader-change', store: 'core' }]],
  ['etcd (core): healthy → defragmenting', [{ type: 'defragment', store: 'core' }]],
  [
    'etcd (core): healthy → without quorum, fsync takes 40 ms',
    [
      { type: 'slow-disk', store: 'core', fsyncMilliseconds: 40, seconds: 9 },
      { type: 'etcd-outage', store: 'core', mode: 'no-quorum', seconds: 9 },
    ],
  ],
  [
    'aggregated server example.org: healthy → answers 2000 ms late',
    [{ type: 'slow-backend', backend: BACKEND, delaySeconds: 2, seconds: 9 }],
  ],
  ['packet loss: 0% → 30%', [{ type: 'packet-loss', percent: 30, seconds: 9 }]],
  ['clients cut off: none → a, b', ['a', 'b'].map((client) => ({ type: 'partition', client, seconds: 9 }))],
  [
    'refused: nothing → pods for a (403), nodes for b (404)',
    [
      { type: 'deny', client: 'a', resource: 'pods', seconds: 9 },
      { type: 'missing-resource', client: 'b', resource: 'nodes', seconds: 9 },
    ],
  ],
])('the only change is told as "%s"', (told, commands) => {
  const lab = newLab();
  const before = describeState(lab.world);
  for (const command of commands) lab.inject(command);
  expect(differencesBetween(before, describeState(lab.world))).toEqual([told]);
});

test('a server that fails its probes is not ready, and a store under its alarm is out of space', () => {
  const lab = newLab();
  lab.outage(9);
  raiseAlarm(lab.world, 0);
  lab.until(3);
  expect(Object.fromEntries(describeState(lab.world))).toMatchObject({
    'apiserver 0': 'not ready',
    'etcd (core)': 'down, out of space',
  });
});
