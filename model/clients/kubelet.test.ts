import { expect, test } from 'vitest';
import type { ApiRequest } from '../protocol.ts';
import { addNodes, restartClients } from './index.ts';
import { bench, gaps, timeOf, verbs } from './testing/bench.ts';

const oneKubelet = (cluster: object = {}) => bench({ nodes: 1, ...cluster }, ['kubelet']);

test('the lease is renewed every 10 s plus up to 4%, and the status sent every 5 m', () => {
  const node = oneKubelet();
  node.run(900);
  expect([...new Set(gaps(node.sent('node-lease')))].sort()).toEqual([10, 10.1, 10.2, 10.3, 10.4]);
  expect(gaps(node.sent('write'))).toEqual([300, 300]);
});

test('after five failed updates it fetches the lease, waiting 0.2 s and doubling to 7 s', () => {
  const node = oneKubelet();
  node.answer = () => ({ status: 500 });
  node.run(40);
  const renewal = node.sent('node-lease').slice(0, 14);
  expect(verbs(renewal)).toBe(`${'update '.repeat(5)}${'get '.repeat(9)}`.trim());
  expect(gaps(renewal).slice(4)).toEqual([0, 0.2, 0.4, 0.8, 1.6, 3.2, 6.4, 7, 7]);
});

test('when only updates fail, it makes five more after the fetch, and then waits for the next renewal', () => {
  const node = oneKubelet();
  node.answer = ({ verb }) => verb !== 'get' && { status: 500 };
  restartClients(node.world);
  node.run(11);
  const five = 'update '.repeat(5);
  expect(verbs(node.sent('node-lease'))).toBe(`get ${five}${five}get ${five}`.trim());
});

test.each([
  ['only patches', 'patch', 'patch get patch get patch get patch get patch'],
  ['all requests', '', 'patch get get get get'],
])(
  'when %s fail, each 10 s has five attempts at the status, all but the first after a read',
  (_, failing, round) => {
    const node = oneKubelet();
    node.answer = ({ verb }) => verb.startsWith(failing) && { status: 500 };
    restartClients(node.world);
    node.run(11);
    expect(verbs(node.sent('write'))).toBe(`${round} ${round}`);
  },
);

test('a new node creates its lease', () => {
  const node = oneKubelet();
  node.answer = ({ verb }) => verb === 'get' && { status: 404 };
  addNodes(node.world, 1);
  node.run(11);
  expect(verbs(node.sent('node-lease').filter(({ caller }) => caller.replica === 1))).toBe(
    'get create update',
  );
});

test.each([
  ['1.30', false],
  ['1.31', true],
])('a kubelet of %s selects among services: %s', (version, filtered) => {
  const node = oneKubelet({ kubernetesVersion: '1.32', kubelet: { version } });
  const { caller } = node.states().find((state) => state.caller.resource === 'services')!;
  expect(node.world.catalog.selections[caller.selection].filtered).toBe(filtered);
});

const controlled = (kubernetesVersion = '1.34') =>
  bench({ kubernetesVersion, nodes: 2, resources: { pods: { objects: 120 } } }, [
    'kubelet',
    'kube-controller-manager',
  ]);
const silence =
  (node: number) =>
  ({ caller }: ApiRequest) =>
    caller.purpose === 'node-lease' && caller.replica === node && { status: 500 };

test.each([
  ['1.31', 45],
  ['1.32', 55],
])('on %s a silent node is lost at %d s, and its writes follow at 20 a second', (version, lostAt) => {
  const cluster = controlled(version);
  cluster.answer = silence(1);
  cluster.run(70);
  expect(cluster.seen('node-lost').map((seen) => [seen.node, timeOf(seen)])).toEqual([[1, lostAt]]);
  const writes = cluster.requests.filter(({ caller }) => caller.user.endsWith(':node-controller'));
  expect(writes.map(({ caller }) => caller.resource)).toEqual(['nodes', 'nodes', ...Array(60).fill('pods')]);
  expect(writes.every(({ object }) => object % 2 === 1)).toBe(true);
  expect(timeOf(writes.at(-1)!)).toBe(lostAt + 1.6);
  const correction = cluster.sent('write').findLast(({ caller }) => caller.user === 'system:node:node-1')!;
  expect(timeOf(correction) - lostAt).toSatisfy((delay: number) => delay >= 0 && delay <= 10);
});

test('healthy nodes are lost when the lease informer is cut off, but not when it relists in time', () => {
  const lost = (outage: number) => {
    const cluster = controlled();
    cluster.answer = ({ caller, at }) =>
      caller.purpose === 'informer' && timeOf({ at }) < outage && { status: 429, retryAfter: 1 };
    cluster.end('error', 410, 'leases.coordination.k8s.io');
    cluster.run(120);
    return cluster.seen('node-lost').length;
  };
  expect([lost(45), lost(60)]).toEqual([0, 2]);
});

test('a new leader starts every clock afresh', () => {
  const cluster = controlled();
  cluster.answer = silence(0);
  cluster.run(40);
  restartClients(cluster.world, 'kube-controller-manager');
  cluster.run(100);
  expect(gaps([...cluster.seen('leadership'), ...cluster.seen('node-lost')])).toEqual([55]);
});

test('a new node that never renews has 60 s', () => {
  const cluster = controlled();
  cluster.answer = silence(3);
  addNodes(cluster.world, 2);
  cluster.write('nodes', 3);
  cluster.run(100);
  expect(cluster.seen('node-lost').map((seen) => [seen.node, timeOf(seen)])).toEqual([[3, 65]]);
});

test('a lost node that is heard from again before its turn is left alone', () => {
  const cluster = bench({ nodes: 2, resources: { pods: { objects: 1000 } } }, [
    'kubelet',
    'kube-controller-manager',
  ]);
  cluster.answer = ({ caller }) => caller.purpose === 'node-lease' && { status: 500 };
  cluster.run(56);
  cluster.answer = () => undefined;
  cluster.run(60);
  expect(cluster.seen('node-lost')).toHaveLength(2);
  expect(cluster.requests.filter(({ caller }) => caller.user.endsWith(':node-controller'))).toHaveLength(502);
});
