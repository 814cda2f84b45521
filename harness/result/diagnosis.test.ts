import { expect, test } from 'vitest';
import { parseCluster } from '../config/cluster/load.ts';
import { resolveCluster } from '../config/cluster/resolve.ts';
import { replay } from '../search/replay.ts';
import { subjectOf } from '../search/subject.ts';
import { diagnose } from './diagnosis.ts';

const RESTART = {
  type: 'restart-apiserver',
  servers: 'all',
  graceful: false,
  downSeconds: 10,
  extraFillSeconds: 0,
};
const ROLLOUT = { type: 'restart-clients', client: 'agent' };

function verdictsOn(changes, ...commands) {
  const cluster = parseCluster({ kubernetesVersion: '1.34', nodes: 1, apiServers: { count: 1 }, ...changes });
  const { verdicts } = replay({ apiVersion: 'stampede/v1', kind: 'Scenario', cluster, seed: 1, commands });
  return Object.fromEntries(verdicts.map((verdict) => [verdict.property, verdict]));
}

const withAgent = (fields) => ({
  clients: [{ name: 'agent', informers: [{ resource: 'pods' }], ...fields }],
});

test("a full etcd is the configuration's, and the cause of what follows", () => {
  const verdicts = verdictsOn(
    {
      etcd: { flags: { 'quota-backend-bytes': '48Mi' } },
      resources: { events: { objectSize: '64Ki', createsPerSecond: 1 } },
    },
    { type: 'wait', seconds: 60 },
  );
  expect(verdicts['etcd-within-quota']).toMatchObject({ likelihood: 'routine', owner: 'configuration' });
  expect(verdicts['etcd-within-quota'].cause).toBeUndefined();
  for (const effect of ['heartbeats-survive', 'events-isolated'])
    expect(verdicts[effect]).toMatchObject({ status: 'violated', cause: 'etcd-within-quota' });
});

test("a hot loop is its client's, and names the promise that it broke", () => {
  const verdicts = verdictsOn(withAgent({ profile: 'hot-loop' }), RESTART);
  expect(verdicts['no-retry-storm']).toMatchObject({
    owner: 'client',
    offenders: ['agent'],
    checks: ['no-hot-loop'],
  });
  expect(verdicts['backoff-on-failure']).toMatchObject({ owner: 'client', cause: 'no-retry-storm' });
});

test.each([
  ['routine', [RESTART]],
  ['unlucky', [RESTART, ROLLOUT]],
  ['extreme', [RESTART, ROLLOUT, { type: 'drop-watches', servers: 'all' }]],
])(
  'a violation is %s by the events that it takes, and what held has no diagnosis',
  (likelihood, commands) => {
    const verdicts = verdictsOn(withAgent({ profile: 'hot-loop' }), ...commands);
    expect(verdicts['no-retry-storm'].likelihood).toBe(likelihood);
    const { status, owner } = verdicts['etcd-within-quota'];
    expect([status, owner]).toEqual(['held', undefined]);
  },
);

test('harm from stock defaults is a known fault of Kubernetes, unless the user turned its mend off', () => {
  const coldStart = [
    { type: 'reinitialize-cache', resource: 'pods', servers: 'all', extraFillSeconds: 20 },
    { type: 'restart-clients', client: 'kubelet' },
  ];
  const herd = { nodes: 16, resources: { pods: { objects: 1000 } } };
  expect(verdictsOn({ ...herd, kubernetesVersion: '1.30' }, ...coldStart)['bounded-etcd-load']).toMatchObject(
    {
      owner: 'kubernetes',
      upstream: { wayOut: expect.stringContaining('1.31') },
    },
  );
  const flags = { 'feature-gates': 'ResilientWatchCacheInitialization=false' };
  const ungated = { ...herd, kubernetesVersion: '1.31', apiServers: { count: 1, flags } };
  const { owner, upstream } = verdictsOn(ungated, ...coldStart)['bounded-etcd-load'];
  expect([owner, upstream]).toEqual(['configuration', undefined]);
});

test("an exit after a slow start is Kubernetes' own", () => {
  expect(verdictsOn({}, { ...RESTART, extraFillSeconds: 20 })['servers-stay-up']).toMatchObject({
    status: 'violated',
    owner: 'kubernetes',
    upstream: { name: 'A cold cache of services ends the server' },
  });
});

test("a provider's user is not told to change the apiservers' flags", () => {
  const wayOut = (changes) => {
    const cluster = parseCluster({ kubernetesVersion: '1.34', ...changes });
    const run = {
      cluster,
      setup: resolveCluster(cluster).setup,
      commands: [],
      signs: [],
      properties: [],
      findings: [],
    };
    return diagnose('ready-means-warm', { offender: 'kube-apiserver' }, run).upstream!.wayOut;
  };
  expect(wayOut({})).toContain('--storage-initialization-timeout');
  expect(wayOut({ provider: 'gke' })).toBe('Only the provider can change this.');
});

test.each([
  [30, 'bounded-etcd-load'],
  [10, undefined],
])('with scans from 20 s and kills from %i s, the cause of the last kill is %s', (since, cause) => {
  const cluster = parseCluster({ kubernetesVersion: '1.34' });
  const kill = { offender: 'outsider', at: 40 };
  const run = {
    ...subjectOf(cluster),
    commands: [],
    signs: [],
    properties: [{ name: 'bounded-etcd-load' }, { name: 'servers-stay-up' }],
    findings: [{ violations: [{ offender: 'kubelet', at: 20 }] }, { violations: [kill], since }],
  };
  expect(diagnose('servers-stay-up', kill, run).cause).toBe(cause);
});

test('lists that a lagging cache sends to etcd are a known fault, which its gate mends', () => {
  const commands = [
    RESTART,
    { type: 'wait', seconds: 25 },
    { type: 'packet-loss', percent: 30, seconds: 60 },
    { type: 'list-flood', listsPerSecond: 30, seconds: 60 },
  ];
  const verdictWith = (flags) => {
    const cluster = parseCluster({ kubernetesVersion: '1.37', nodes: 100, apiServers: { flags } });
    const { verdicts } = replay({ apiVersion: 'stampede/v1', kind: 'Scenario', cluster, seed: 2, commands });
    return verdicts.find(({ property }) => property === 'bounded-etcd-load');
  };
  expect(verdictWith({})).toMatchObject({
    owner: 'kubernetes',
    upstream: { name: 'A cache that lags sends its lists to etcd' },
  });
  expect(verdictWith({ 'feature-gates': 'ConsistentListFromCacheSkipTimeoutFallback=true' }).status).toBe(
    'held',
  );
});

test("what follows the first of many kills is its consequence, and its owner's", () => {
  const verdicts = verdictsOn(
    {
      apiServers: { count: 1, memory: '3Gi' },
      resources: { 'widgets.example.com': { objects: 5000, objectSize: '8Ki' } },
      clients: [
        {
          name: 'agent',
          replicas: 200,
          profile: 'hot-loop',
          informers: [{ resource: 'widgets.example.com' }],
        },
      ],
    },
    RESTART,
  );
  expect(verdicts['servers-stay-up']).toMatchObject({ status: 'violated', owner: 'client' });
  expect(verdicts['eventual-convergence']).toMatchObject({ status: 'violated', owner: 'client' });
  expect(verdicts['heartbeats-survive']).toMatchObject({ cause: expect.any(String), owner: 'client' });
});
