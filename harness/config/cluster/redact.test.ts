import { expect, test } from 'vitest';
import { parseCluster } from './load.ts';
import { clusterOf, loadFiles, setupOf } from './testing/files.ts';

const OVERRIDES =
  '/events#https://root:SEKRET@a,/pods#b?password=SEKRET,/secrets#https://root:SEKRET@a,/nodes#kine:SEKRET@core,/services#https://c:2379';
const WITH_SECRETS = {
  apiServers: {
    flags: [
      '--oidc-client-secret=SEKRET',
      '--event-ttl=2h',
      '--etcd-servers=kine:SEKRET@core',
      `--etcd-servers-overrides=${OVERRIDES}`,
    ],
  },
  etcd: {
    flags: { 'initial-cluster-token': 'SEKRET', 'heartbeat-interval': 50 },
    overrides: { events: { flags: { 'discovery-password': 'SEKRET' } } },
  },
  manifests: [
    {
      kind: 'APIService',
      metadata: { name: 'v1.example.com', annotations: { token: 'SEKRET' } },
      spec: { group: 'example.com', caBundle: 'SEKRET', service: { name: 'SEKRET' } },
    },
  ],
};

test('a cluster keeps only what the model uses, and reads again as itself', () => {
  const cluster = clusterOf(WITH_SECRETS);
  expect(JSON.stringify(cluster)).not.toMatch(/SEKRET|oidc|token/);
  expect(cluster.apiServers?.flags).toEqual({
    'event-ttl': '2h',
    'etcd-servers-overrides': '/events#hidden-1,/pods#hidden-2,/secrets#hidden-1,/services#https://c:2379',
  });
  expect(parseCluster(cluster)).toEqual(cluster);
});

test('resources share a store as their addresses said', () => {
  const { resources, stores } = setupOf(WITH_SECRETS);
  const storeOf = (name: string) => stores[resources.find((resource) => resource.name === name)!.store].name;
  expect(['events', 'secrets', 'pods', 'nodes'].map(storeOf)).toEqual(['events', 'events', 'pods', 'core']);
});

test.each([
  'apiServers: { flags: --oidc-client-secret=SEKRET }',
  'apiServers: { flags: ["--etcd-servers-overrides=/events#https://root:a,SEKRET,b@host"] }',
  'apiServers: { flags: ["--token=SEKRET --v=2"] }',
  'manifests: ["https://me:SEKRET@host/apf.yaml"]',
])('an error does not quote a secret: %s', async (text) => {
  const loading = loadFiles({ 'cluster.yaml': `kubernetesVersion: 1.34\n${text}` });
  await expect(loading).rejects.toThrow(/^cluster.yaml:2:(?!.*SEKRET)/s);
});
