import { expect, test } from 'vitest';
import { guard, SERVICE } from '../../../model/apiserver/testing/webhooks.ts';
import { importCluster } from '../../ingest/import/import.ts';
import { written } from '../../ingest/import/testing/files.ts';
import { basisOf } from '../../report/basis.ts';
import { replay } from '../../search/replay.ts';
import { loadCluster, parseCluster } from './load.ts';
import { resolveCluster } from './resolve.ts';
import { parseScenario, printScenario } from './scenario-file.ts';

const clusterOf = (fields: object) => parseCluster({ kubernetesVersion: '1.34', nodes: 1, ...fields });
const flags = (given: object) => ({ apiServers: { flags: given } });
const POLICY = { apiVersion: 'admissionregistration.k8s.io/v1', kind: 'ValidatingAdmissionPolicy' };

test.each([
  [{}, []],
  [flags({ 'encryption-provider-config': '/kms', v: 2 }), ['kube-apiserver --encryption-provider-config']],
  [flags({ 'enable-admission-plugins': 'NodeRestriction', 'audit-webhook-config-file': '' }), []],
  [flags({ 'enable-admission-plugins': 'EventRateLimit' }), ['kube-apiserver --enable-admission-plugins']],
  [
    { etcd: { flags: ['--experimental-compaction-batch-limit=50'] } },
    ['etcd --experimental-compaction-batch-limit'],
  ],
  [
    flags({ 'feature-gates': 'CBORServingAndStorage=true,WatchList=false,HPAScaleToZero=true' }),
    ['the feature gate CBORServingAndStorage'],
  ],
  [
    { ...flags({ 'feature-gates': 'SomethingNew=true' }), kubernetesVersion: '1.38' },
    ['the feature gate SomethingNew'],
  ],
  [{ manifests: [guard()] }, [`restarts of ${SERVICE}, which no client serves`]],
  [
    { manifests: [guard({ matchConditions: [{ name: 'a' }] })], clients: [{ name: 'a', serves: SERVICE }] },
    ['the matchConditions of policy.example.com'],
  ],
])('of %j, %j is named', (fields, named) => {
  expect(resolveCluster(clusterOf(fields)).unmodeled).toEqual(named);
});

test('an object among the manifests is named', async () => {
  const { paths } = written({
    'cluster.yaml': 'kubernetesVersion: "1.34"\nmanifests: [all.json]',
    'all.json': JSON.stringify([guard(), POLICY, { kind: 'ClusterRole' }]),
  });
  expect((await loadCluster(paths[0])).unmodeled).toEqual(['ValidatingAdmissionPolicy objects']);
});

test('import writes down what it leaves out', async () => {
  const { paths } = written({
    unit: 'kube-apiserver --event-ttl=10m --authorization-webhook-config-file=/hunter2',
    'policy.json': JSON.stringify(POLICY),
  });
  const { cluster, text } = await importCluster(paths, '1.34');
  expect(cluster.unmodeled).toEqual([
    'kube-apiserver --authorization-webhook-config-file',
    'ValidatingAdmissionPolicy objects',
  ]);
  expect(text).not.toContain('hunter2');
});

test("a saved scenario's result still names a flag, without its value", () => {
  const cluster = clusterOf(flags({ 'audit-webhook-config-file': '/hunter2' }));
  const saved = printScenario({
    apiVersion: 'stampede/v1',
    kind: 'Scenario',
    seed: 1,
    commands: [],
    cluster,
  });
  const result = replay(parseScenario(JSON.parse(saved)), { narrate: false });
  expect(basisOf(result)).toContainEqual(['Not modeled', ['kube-apiserver --audit-webhook-config-file']]);
  expect(saved).not.toContain('hunter2');
});
