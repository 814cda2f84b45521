import { describe, expect, test } from 'vitest';
import { SECOND } from '../kernel/units.ts';
import { LEASES } from './built-in.ts';
import { addNodes, restartClients } from './index.ts';
import { bench, gaps, inTurn, timeOf, trace, verbs } from './testing/bench.ts';

/** Two nodes with three pods each. Their kubelets renew nothing that the controller could see. */
function silentNodes(kubernetesVersion = '1.34') {
  const cluster = bench({ kubernetesVersion, nodes: 2, resources: { pods: { objects: 6 } } }, [
    'kubelet',
    'kube-controller-manager',
  ]);
  cluster.answer = ({ caller }) => caller.purpose === 'node-lease' && { status: 204 };
  return cluster;
}
type Cluster = ReturnType<typeof silentNodes>;
const lost = (cluster: Cluster) =>
  cluster
    .seen('node-lost')
    .map((seen) => `${seen.node} at ${timeOf(seen)}`)
    .join(', ');
const writes = ({ requests }: Cluster) =>
  requests.filter(({ caller }) => caller.user.endsWith(':node-controller'));

test("a lost node's condition, its taint and each pod that is there are written once, node after node", () => {
  const cluster = silentNodes();
  cluster.write('pods', 2, { deletes: true });
  cluster.write('pods', 9);
  cluster.run(120);
  const pods = (...objects: number[]) => objects.map((object) => `update pods/status ${object}`);
  expect(lost(cluster)).toBe('0 at 55, 1 at 55');
  expect(
    writes(cluster).map(
      ({ verb, caller, object }) => `${verb} ${caller.resource}/${caller.subresource} ${object}`,
    ),
  ).toEqual([
    ...['update nodes/status 0', 'patch nodes/ 0', ...pods(0, 4)],
    ...['update nodes/status 1', 'patch nodes/ 1', ...pods(1, 3, 5, 9)],
  ]);
});

test('the pods of a node that was deleted are still written', () => {
  const cluster = silentNodes();
  cluster.write('nodes', 1, { deletes: true });
  cluster.run(60);
  expect(writes(cluster).map(({ object }) => object)).toEqual([0, 0, 0, 2, 4, 1, 3, 5]);
});

test.each([
  ['a renewal starts the grace period again', LEASES, 1, {}, '0 at 55, 1 at 75'],
  ['a deleted lease does not', LEASES, 1, { deletes: true }, '0 at 55, 1 at 55'],
  ["nor does a write of the node's status", 'nodes', 1, {}, '0 at 55, 1 at 55'],
  ['a lease of no node means nothing', LEASES, 2, {}, '0 at 55, 1 at 55'],
])('%s', (_, resource, object, options, expected) => {
  const cluster = silentNodes();
  cluster.run(20);
  cluster.write(resource, object, options);
  cluster.run(70);
  expect(lost(cluster)).toBe(expected);
});

test('a node that comes back can be lost again, and one that is heard from midway has its writes finished', () => {
  const cluster = silentNodes();
  cluster.latency = ({ caller }) => (caller.user.endsWith(':node-controller') ? 2 : 0.001);
  cluster.run(56);
  cluster.write(LEASES, 0);
  cluster.run(70);
  expect(lost(cluster)).toBe('0 at 55, 1 at 55, 0 at 110');
  expect(gaps(writes(cluster))).toEqual([...Array(9).fill(2), 37, 2, 2, 2, 2]);
});

test('a relist restarts the clocks of only those nodes whose renewal it is the first to show', () => {
  const cluster = silentNodes();
  cluster.write(LEASES, 0);
  cluster.run(20);
  cluster.end('error', 500, LEASES);
  cluster.write(LEASES, 1);
  cluster.run(70);
  expect(lost(cluster)).toBe('0 at 55, 1 at 75');
});

test('a new leader judges no node before it has listed the leases, nor one that has no lease', () => {
  const [blind, seeing] = [silentNodes(), silentNodes()];
  blind.answer = ({ caller }) =>
    caller.resource === LEASES && caller.purpose !== 'leader-lease' && { status: 500 };
  for (const cluster of [blind, seeing]) {
    cluster.write(LEASES, 0, { deletes: true });
    restartClients(cluster.world, 'kube-controller-manager');
    cluster.run(100);
  }
  expect([blind, seeing].map((cluster) => cluster.seen('node-lost').map(({ node }) => node))).toEqual([
    [],
    [1],
  ]);
});

test("another client's informer on leases tells the controller nothing", () => {
  const clients = [{ name: 'app', informers: [{ resource: LEASES }] }];
  const cluster = bench({ nodes: 1, clients }, ['kubelet', 'kube-controller-manager', 'app']);
  cluster.answer = ({ caller }) =>
    caller.purpose === 'informer' && caller.client !== 'app' && { status: 500 };
  cluster.end('closed', 0, LEASES);
  cluster.run(60);
  expect(lost(cluster)).toBe('0 at 55');
});

test.each([
  [200, [1, 1]],
  [500, [0, 0]],
])(
  'after the controller got %i for its write, the kubelets correct their status %j times',
  (status, corrections) => {
    const cluster = silentNodes();
    restartClients(cluster.world, 'kubelet');
    cluster.run(1);
    cluster.answer = ({ caller }) =>
      caller.purpose === 'node-lease'
        ? { status: 204 }
        : caller.user.endsWith(':node-controller') &&
          caller.resource === 'nodes' &&
          caller.subresource === 'status' && { status };
    cluster.run(status === 200 ? 340 : 290);
    const later = cluster
      .sent('write')
      .filter(({ caller, at }) => caller.client === 'kubelet' && at > SECOND);
    expect([0, 1].map((node) => later.filter(({ caller }) => caller.replica === node).length)).toEqual(
      corrections,
    );
  },
);

test('a new kubelet fetches its lease and patches its status at once, each with a timeout of 10 s', () => {
  const cluster = bench({ nodes: 1 }, ['kubelet']);
  addNodes(cluster.world, 1);
  cluster.run(1);
  const beats = cluster.requests.filter(
    ({ caller }) => caller.replica === 1 && caller.purpose !== 'informer',
  );
  expect([trace(beats), beats.map(({ timeout }) => timeout / SECOND)]).toEqual([
    '0 get, 0 patch, 0 update',
    [10, 10, 10],
  ]);
});

test.each([
  [
    'a lease that cannot be created is fetched again',
    [{ status: 404 }, { status: 500 }],
    '0 get, 0 create, 0.2 get, 0.2 update',
  ],
  [
    'an update that finds no lease is a failure like any other',
    [undefined, { status: 404 }],
    '0 get, 0 update, 0 update',
  ],
])('%s', (_, answers, expected) => {
  const cluster = bench({ nodes: 1 }, ['kubelet']);
  const next = inTurn(...answers);
  cluster.answer = (request) => request.caller.purpose === 'node-lease' && next(request);
  restartClients(cluster.world);
  cluster.run(5);
  expect(trace(cluster.sent('node-lease'))).toBe(expected);
});

test('steady kubelets are spread over the 10 s of a lease and the 5 minutes of a status', () => {
  const cluster = bench({ nodes: 60 }, ['kubelet']);
  cluster.run(5);
  expect(Math.abs(cluster.sent('node-lease').length - 30)).toBeLessThan(12);
  expect(cluster.sent('write').length).toBeLessThan(6);
});

test('a kubelet whose status is on its way when the controller overwrites it does not hang up or send another', () => {
  const cluster = silentNodes();
  const isStatus = ({ caller }: Cluster['requests'][0]) =>
    caller.client === 'kubelet' && caller.purpose === 'write';
  cluster.latency = (request) => (isStatus(request) ? 9 : 0.001);
  cluster.run(50);
  restartClients(cluster.world, 'kubelet');
  cluster.run(30);
  expect([
    lost(cluster),
    trace(cluster.requests.filter((sent) => isStatus(sent) && timeOf(sent) >= 50)),
  ]).toEqual(['0 at 55, 1 at 55', '50 patch, 50 patch']);
});

describe('from 1.37', () => {
  const reads = (cluster: Cluster) => writes(cluster).filter(({ verb }) => verb === 'get');

  test.each([200, 404])('a node is lost once the read of its lease has got %i', (status) => {
    const cluster = silentNodes('1.37');
    cluster.answer = ({ caller, verb }) =>
      caller.purpose === 'node-lease'
        ? { status: 204 }
        : caller.purpose === 'write' && verb === 'get' && { status };
    cluster.run(70);
    expect(lost(cluster)).toBe('0 at 55, 1 at 55');
    expect(verbs(writes(cluster))).toBe('get update patch update update update '.repeat(2).trim());
  });

  test('no node is lost while its lease cannot be read, and each check reads it again', () => {
    const cluster = silentNodes('1.37');
    cluster.answer = ({ caller, at }) =>
      caller.purpose === 'node-lease'
        ? { status: 204 }
        : caller.purpose === 'write' && at < 62 * SECOND && { status: 500 };
    cluster.run(70);
    expect(reads(cluster).map(timeOf)).toEqual([55, 55, 60, 60, 65, 65]);
    expect(lost(cluster)).toBe('0 at 65, 1 at 65');
  });

  test('one lease that is newer than the informer stops all judging, until the informer has caught up', () => {
    const cluster = silentNodes('1.37');
    let blind = true;
    cluster.answer = ({ caller }) =>
      caller.purpose === 'node-lease'
        ? { status: 204 }
        : caller.purpose === 'informer' && blind && { status: 429, retryAfter: 1 };
    cluster.end('error', 410, LEASES);
    cluster.write(LEASES, 0);
    cluster.run(100);
    expect([lost(cluster), reads(cluster).length]).toEqual(['', 1]);
    blind = false;
    cluster.run(45);
    expect(cluster.seen('node-lost').map(({ node }) => node)).toEqual([1]);
  });
});
