import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { logOf, times, type Sent } from '../audit-log/testing/lines.ts';
import { imported } from './testing/files.ts';

/** Ten minutes long. */
const withLog = (requests: Sent[]) => logOf([{ at: 0, verb: 'get' }, ...requests, { at: 600, verb: 'get' }]);
const clusterOf = async (requests: Sent[]) => (await imported(withLog(requests), '1.34')).cluster;
const kubelets = times(4, (node): Sent => ({
  at: node,
  verb: 'update',
  resource: 'leases.coordination.k8s.io',
  namespace: 'kube-node-lease',
  name: `n${node}`,
  user: `system:node:n${node}`,
  agent: 'kubelet/v1.32.3 (linux/amd64)',
}));

test('a list and its watch are an informer, and an agent on every node runs per node', async () => {
  const agent = (node: number, verb: string): Sent => ({
    at: node,
    verb,
    user: 'system:serviceaccount:logs:agent',
    groups: ['system:serviceaccounts'],
    pod: `agent-${node}`,
    query: `fieldSelector=spec.nodeName%3Dn${node}&resourceVersion=0`,
  });
  const cluster = await clusterOf([
    ...kubelets,
    ...times(4, (node) => [agent(node, 'list'), agent(node, 'watch')]).flat(),
  ]);
  expect(cluster).toMatchObject({ nodes: 4, kubelet: { version: '1.32.3' } });
  expect(cluster.clients).toEqual([
    {
      name: 'agent',
      replicas: 'per-node',
      user: 'system:serviceaccount:logs:agent',
      informers: [{ resource: 'pods', fieldSelector: 'spec.nodeName=$(NODE_NAME)' }],
    },
  ]);
});

test('lists without a watch are polls, at the rate of one replica, and later pages do not count', async () => {
  const poll = (index: number, query: string): Sent => ({
    at: index * 5,
    verb: 'list',
    ip: `10.0.0.${index % 2}`,
    groups: ['team'],
    agent: 'kopf/1.44',
    namespace: 'web',
    query: `labelSelector=app%3Dweb&limit=500${query}`,
  });
  const { clients } = await clusterOf(
    times(120, (index) => [poll(index, ''), poll(index, '&continue=abc')]).flat(),
  );
  expect(clients).toEqual([
    {
      name: 'operator',
      replicas: 2,
      profile: 'kopf',
      user: 'operator',
      groups: ['team'],
      polls: [
        {
          resource: 'pods',
          namespace: 'web',
          labelSelector: 'app=web',
          interval: '10s',
          resourceVersion: '',
          limit: 500,
        },
      ],
    },
  ]);
});

test("a leader's lease is leader election, and a custom resource is declared", async () => {
  const cluster = await clusterOf([
    ...times(300, (index): Sent => ({
      at: index * 2,
      verb: 'update',
      resource: 'leases.coordination.k8s.io',
      namespace: 'iot',
      name: 'lock',
    })),
    ...times(10, (index): Sent => ({
      at: index,
      verb: 'patch',
      resource: 'devices.iot.example.com',
      subresource: 'status',
      namespace: `site-${index}`,
    })),
    { at: 1, verb: 'create', resource: 'tokenreviews.authentication.k8s.io' },
    { at: 1, verb: 'list', resource: 'secrets', status: 403 },
  ]);
  expect(cluster.resources).toEqual({ 'devices.iot.example.com': {} });
  expect(cluster.clients).toEqual([
    {
      name: 'operator',
      user: 'operator',
      leaderElection: true,
      writes: [{ resource: 'devices.iot.example.com', verb: 'patch', subresource: 'status', interval: '1m' }],
    },
  ]);
});

test('users that differ only in a number are replicas of one client', async () => {
  const { clients } = await clusterOf(
    times(20, (index) => ({
      at: index,
      verb: 'list',
      user: `system:serviceaccount:ci-${index}:k8s-runner`,
      namespace: `ci-${index}`,
      query: 'resourceVersion=0',
    })),
  );
  expect(clients).toMatchObject([
    {
      replicas: 20,
      user: 'system:serviceaccount:ci-$(INDEX):k8s-runner',
      polls: [{ namespace: 'ci-$(INDEX)', interval: '10m', resourceVersion: '0' }],
    },
  ]);
});

test("the control plane's own writes are background load, and not a client", async () => {
  const controller = {
    user: 'system:serviceaccount:kube-system:job-controller',
    agent: 'kube-controller-manager/v1.34.3',
  };
  const cluster = await clusterOf([
    ...kubelets,
    { at: 0, verb: 'watch', ...controller },
    ...times(60, (at) => ({ at, verb: 'create', ...controller })),
    ...times(300, (at) => ({ at, verb: 'patch', ...controller })),
  ]);
  expect(cluster.clients).toBeUndefined();
  expect(cluster.resources).toEqual({
    pods: { writesPerSecond: 0.5, createsPerSecond: 0.1, deletesPerSecond: 0.1 },
  });
});

test("several servers' logs add up over one time, and a copy or a second stage counts once", async () => {
  const log = withLog(times(60, (index) => ({ at: index * 10, verb: 'list' })));
  const { cluster } = await imported({
    a: gzipSync(log),
    another: log.replaceAll('request-', 'other-request-'),
    overlap: log.split('\n').slice(20).join('\n'),
    b: log + log.replaceAll('ResponseComplete', 'RequestReceived'),
    c: log.replaceAll('ResponseComplete', 'RequestReceived').replace(/operator|request-/g, 'other'),
  });
  expect(cluster.clients?.map(({ polls }) => polls?.[0].interval)).toEqual(['5s', '10s']);
});

test('a short log gets a warning, and a name that is taken or odd stays text', async () => {
  const { cluster, warnings } = await imported(
    logOf(['etcd', '__proto__', 'a\u001b[2J'].map((user) => ({ at: 0, verb: 'list', user }))),
    '1.34',
  );
  expect(cluster.clients?.map(({ name }) => name)).toEqual(['__proto__', 'etcd-2']);
  expect(warnings).toEqual([
    expect.stringContaining('covers only 1 s'),
    expect.stringContaining('the client is left out'),
  ]);
});
