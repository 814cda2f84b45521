import { readdirSync, readFileSync } from 'node:fs';
import { applyPatch } from 'diff';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { guard } from '../../../model/apiserver/testing/webhooks.ts';
import { COMMAND_TYPES } from '../../../model/commands.ts';
import { observe } from '../../../model/testing/clusters.ts';
import { fixedSet } from '../../../properties/scenarios/fixed-set.ts';
import { importCluster } from '../../ingest/import/import.ts';
import { written } from '../../ingest/import/testing/files.ts';
import { lint } from '../../inspect/lint/lint.ts';
import { packageFile } from '../../io/package-root.ts';
import { changeOf } from '../../search/advice/file-change.ts';
import { loadCluster, parseCluster } from '../cluster/load.ts';
import { resolveCluster } from '../cluster/resolve.ts';
import { addonNamed } from './addon.ts';
import { ADDON_NAMES } from './names.ts';

const clusterOf = (addons: readonly string[], fields: object = {}) =>
  parseCluster({ kubernetesVersion: '1.34', nodes: 4, addons, ...fields });
const clientOf = (cluster, name: string) => cluster.clients.find((client) => client.name === name);
const watchedBy = (cluster, name: string) =>
  clientOf(cluster, name).informers.map(({ resource }) => resource);
const ADMISSION = 'kyverno-admission-controller';

test('each file has a name, and a row with its version on the page of add-ons', () => {
  expect(readdirSync(packageFile('addons')).sort()).toEqual(ADDON_NAMES.map((name) => `${name}.yaml`).sort());
  const page = readFileSync(packageFile('docs/evidence/addons.md'), 'utf8');
  for (const name of ADDON_NAMES) expect(page).toContain(`/${name}.yaml) | ${addonNamed(name).version} |`);
});

test.each(ADDON_NAMES)('%s loads to a cluster that needs no file, and loads again as it is', (name) => {
  const cluster = clusterOf([name]);
  expect(cluster).not.toHaveProperty('addons');
  expect(parseCluster(JSON.parse(JSON.stringify(cluster)))).toEqual(cluster);
  expect(resolveCluster(cluster).assumed).toContainEqual(expect.stringMatching(`^addons.${name}: `));
});

test('all of them together are served, and catch up after a restart', () => {
  const { seen } = observe({ kubernetesVersion: '1.34', addons: [...ADDON_NAMES] }, [
    { type: 'restart-clients' },
  ]);
  expect(seen('caught-up')).toHaveLength(1);
  expect(seen('process').filter(({ state }) => state === 'exited')).toEqual([]);
});

test('amounts follow the nodes, the pods and their writes', () => {
  const cluster = clusterOf(['cilium', 'calico'], {
    nodes: 1000,
    resources: { pods: { objects: 9000, writesPerSecond: 100 } },
  });
  expect(cluster.resources).toMatchObject({
    'ciliumnodes.cilium.io': { objects: 1000 },
    'ciliumendpoints.cilium.io': { objects: 9000, writesPerSecond: 33 },
  });
  expect([cluster, clusterOf(['calico'])].map((one) => clientOf(one, 'calico-typha').replicas)).toEqual([
    5, 3,
  ]);
});

test('one that watches everything takes in what the file and other add-ons declare', () => {
  const cluster = clusterOf(['argo-cd', 'cilium', 'kube-state-metrics', 'metrics-server'], {
    resources: { jobs: {}, 'misc-*.example.com': { types: 3 } },
  });
  const watched = watchedBy(cluster, 'argocd-application-controller');
  expect(watched).toEqual(
    expect.arrayContaining(['jobs.batch', 'misc-*.example.com', 'ciliumnodes.cilium.io']),
  );
  expect(watched.join()).not.toMatch(/events|ciliumendpoints|metrics|deployments\.apps/);
  expect(watchedBy(cluster, 'kube-state-metrics').join()).toMatch(/^(?!.*(misc|cronjobs)).*jobs\.batch/);
});

describe('what the file says', () => {
  test('replaces single fields of a client, a resource and a webhook', () => {
    const cluster = clusterOf(['kyverno'], {
      clients: [{ name: ADMISSION, replicas: 3 }],
      resources: { 'clusterpolicies.kyverno.io': { objects: 7 } },
      webhooks: { 'validate.kyverno.svc-fail': { failurePolicy: 'Ignore' } },
    });
    expect(clientOf(cluster, ADMISSION)).toMatchObject({ replicas: 3, qps: 100 });
    expect(cluster.resources!['clusterpolicies.kyverno.io']).toMatchObject({ objects: 7, scope: 'Cluster' });
    expect(resolveCluster(cluster).setup.webhooks).toMatchObject([{ failsOpen: true }]);
  });

  test("of the real webhooks replaces the add-on's, and its client stands behind them", () => {
    const real = { ...guard(), metadata: { name: 'kyverno-resource-validating-webhook-cfg' } };
    const cluster = clusterOf(['kyverno'], { manifests: [real] });
    expect(resolveCluster(cluster).setup.webhooks).toMatchObject([{ name: 'policy.example.com' }]);
    expect(clientOf(cluster, ADMISSION).serves).toBe('policy/policy');
  });

  test('is refused for an add-on that there is none of', () => {
    expect(() => clusterOf(['argocd'])).toThrow('did you mean "argo-cd"');
  });

  test.each(['', 'clients:\n  - name: mine\n'])(
    "is where advice on an add-on's client goes: %j",
    async (own) => {
      const text = `kubernetesVersion: "1.34"\naddons: [coredns, kyverno]\n${own}`;
      const cluster = await loadCluster(written({ 'cluster.yaml': text }).paths[0]);
      const patch = changeOf(cluster, (draft) => void (clientOf(draft, ADMISSION).qps = 7));
      const mended = parse(applyPatch(text, patch) as string);
      expect(mended.clients.at(-1)).toEqual({ name: ADMISSION, qps: 7 });
      expect(parseCluster(mended).clients).toHaveLength(cluster.clients!.length);
    },
  );
});

test("lint warns of an add-on's webhook on the add-on's line", async () => {
  const { paths } = written({
    'cluster.yaml': 'kubernetesVersion: "1.34"\naddons:\n- kyverno\n- gatekeeper\n',
  });
  const { findings } = await lint(paths);
  expect(new Set(findings.map(({ line }) => line))).toEqual(new Set([4]));
});

test("the fixed set has a restart in which Kyverno's webhook keeps writes out, unless it fails open", () => {
  const refusals = (webhooks: object) => {
    const cluster = clusterOf(['kyverno'], { resources: { pods: { writesPerSecond: 5 } }, webhooks });
    return fixedSet(resolveCluster(cluster).setup, COMMAND_TYPES)
      .filter(([first, ...rest]) => rest.length === 0 && 'graceful' in first && first.servers === 'all')
      .flatMap((commands) => observe(cluster, commands).answers('workload'))
      .filter(({ cause }) => cause === 'webhook').length;
  };
  expect(refusals({})).toBeGreaterThan(10);
  expect(refusals({ 'validate.kyverno.svc-fail': { failurePolicy: 'Ignore' } })).toBe(0);
});

describe('import', () => {
  const workload = (kind: string, name: string, image: string, more: object = {}, args: string[] = []) => ({
    apiVersion: 'apps/v1',
    kind,
    metadata: { name, namespace: 'ops' },
    spec: { ...more, template: { spec: { serviceAccountName: name, containers: [{ name, image, args }] } } },
  });
  const importOf = async (files: Record<string, string>) =>
    parse((await importCluster(written(files).paths, '1.34')).text);

  test('knows add-ons by their images, and takes their replicas and accounts', async () => {
    const items = [
      workload('DaemonSet', 'cni', 'quay.io/cilium/cilium:v1.18.2@sha256:0a'),
      workload('Deployment', 'dns', 'mirror:5000/rancher/mirrored-coredns-coredns', { replicas: 7 }),
      workload('Deployment', 'audit', 'openpolicyagent/gatekeeper:v3', {}, ['--operation=audit']),
      workload('Deployment', 'off', 'quay.io/prometheus/prometheus:v3', { replicas: 0 }),
      workload('StatefulSet', 'aggregator', 'timberio/vector:0.57.0'),
      workload('Deployment', 'app', 'shop/web:1', {}, ['--metrics=http://prometheus:9090']),
    ];
    expect(await importOf({ all: JSON.stringify({ kind: 'List', items }) })).toMatchObject({
      addons: ['cilium', 'coredns', 'gatekeeper'],
      clients: [
        { name: 'cilium-agent', user: 'system:serviceaccount:ops:cni' },
        { name: 'coredns', replicas: 7 },
        { name: 'gatekeeper-audit', replicas: 1 },
      ],
    });
  });

  test('has every node watch for itself where Calico has no Typha', async () => {
    const controllers = workload('Deployment', 'controllers', 'quay.io/calico/kube-controllers:v3');
    const typha = workload('Deployment', 'typha', 'quay.io/calico/typha:v3', { replicas: 2 });
    const replicasAmong = async (...items: object[]) =>
      clientOf(await importOf({ all: JSON.stringify(items) }), 'calico-typha').replicas;
    expect([await replicasAmong(controllers), await replicasAmong(controllers, typha)]).toEqual([
      'per-node',
      2,
    ]);
  });

  test("takes no guest's apiserver for the control plane, among a whole cluster's workloads", async () => {
    const dns = { ...workload('Deployment', 'dns', 'coredns'), metadata: { namespace: 'kube-system' } };
    const guest = workload('Deployment', 'kube-apiserver', 'kube-apiserver:v1.31.0', { replicas: 2 }, [
      '--event-ttl=1m',
    ]);
    expect(await importOf({ all: JSON.stringify([guest]) })).toHaveProperty('apiServers');
    expect(await importOf({ all: JSON.stringify([dns, guest]) })).not.toHaveProperty('apiServers');
  });

  test('knows them by their user agents, and lets the log override what they watch', async () => {
    const watch = {
      kind: 'Event',
      apiVersion: 'audit.k8s.io/v1',
      auditID: 'a',
      stage: 'ResponseStarted',
      verb: 'watch',
      requestURI: '/api/v1/secrets?watch=true',
      user: { username: 'system:serviceaccount:ops:policy' },
      userAgent: 'kyverno/v0.0.0 (linux/amd64)',
      objectRef: { resource: 'secrets', apiVersion: 'v1' },
      responseStatus: { code: 200 },
      requestReceivedTimestamp: '2026-01-01T00:00:00.000000Z',
      stageTimestamp: '2026-01-01T00:00:00.100000Z',
    };
    const file = await importOf({ 'audit.log': `${JSON.stringify(watch)}\n` });
    expect(file.addons).toEqual(['kyverno']);
    expect(clientOf(parseCluster(file), ADMISSION)).toMatchObject({
      user: 'system:serviceaccount:ops:policy',
      serves: 'kyverno/kyverno-svc',
      informers: [{ resource: 'secrets' }],
    });
  });
});
