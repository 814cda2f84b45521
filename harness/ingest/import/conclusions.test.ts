import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { loadCluster } from '../../config/cluster/load.ts';
import { lint } from '../../inspect/lint/lint.ts';
import { LONGEST_PLACED } from '../../io/manifests.ts';
import { tarOf } from '../../io/testing/archives.ts';
import { importCluster } from './import.ts';
import { stampede } from './testing/command.ts';
import { captured, imported, written } from './testing/files.ts';

const controlPlane = (kind: string, spec: object) =>
  stringify({ apiVersion: 'controlplane.cluster.x-k8s.io/v1beta2', kind, spec });
const kubeadm = (replicas: number, etcd?: object) =>
  controlPlane('KubeadmControlPlane', {
    replicas,
    version: 'v1.33.4',
    kubeadmConfigSpec: { clusterConfiguration: { etcd } },
  });
const level = (name: string) => ({
  apiVersion: 'flowcontrol.apiserver.k8s.io/v1',
  kind: 'PriorityLevelConfiguration',
  metadata: { name },
  spec: { type: 'Limited', limited: { limitResponse: { type: 'Reject' } } },
});
const role = 'apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\n';

describe('a named file that gives nothing', () => {
  test.each([
    [role, /ClusterRole.* bears on the model/],
    ['{"apiVersion":"v1","kind":"List","items":[]}', /sets nothing that is modeled/],
    ['# TYPE go_info gauge\ngo_info 1', /none of the metrics/],
  ])('is named, with the reason: %j', async (other, reason) => {
    const files = { plane: kubeadm(3), other };
    expect((await imported(files)).warnings).toEqual([expect.stringMatching(reason)]);
    const { findings } = await lint(written({ other }).paths);
    expect(findings).toMatchObject([{ file: expect.stringMatching(/other$/), severity: 'warning' }]);
  });

  test('may be a folder', async () => {
    const [used] = written({ used: kubeadm(3) }).paths;
    const { folder } = written({ 'role.yaml': role });
    expect((await importCluster([used, folder])).warnings).toMatchObject([{ file: folder }]);
  });

  test('is not one whose variables are used', async () => {
    const { warnings } = await imported(
      { unit: 'kube-apiserver --event-ttl=${TTL}', env: 'TTL=10m' },
      '1.34',
    );
    expect(warnings).toEqual([]);
  });
});

describe('in a folder', () => {
  test('a stray file stops nothing, and one that should have been read is named', async () => {
    const { folder } = written({
      'app.log': 'Error: etcd is slow\nTry again.\nGave up: no time\n',
      'notes.md': 'About etcd: see\n```yaml\nkind: Pod\n```\n',
      'plane.yaml': kubeadm(3),
      'values.yaml': 'a: [',
    });
    const { cluster, warnings, text } = await importCluster([folder]);
    expect(cluster.kubernetesVersion).toBe('1.33.4');
    expect(text).toMatch(/Passed over: .*app\.log/);
    expect(warnings.map(({ file }) => file?.slice(folder.length + 1))).toEqual(['notes.md', 'values.yaml']);
  });

  test('a broken manifest of the control plane is an error', async () => {
    const { folder } = written({ 'a.yaml': kubeadm(3), 'b.yaml': `${stringify(level('x'))}  more: [` });
    await expect(importCluster([folder])).rejects.toThrow(/b\.yaml:\d+/);
  });

  test("an aggregated server's log is not kube-apiserver's", async () => {
    const flags = [
      'audit-log-path=""',
      'authentication-kubeconfig="/k"',
      'audit-log-mode="batch"',
      'request-timeout="9s"',
    ];
    const log = flags.map((flag) => `I0105 12:00:00.1 1 flags.go:64] FLAG: --${flag}`).join('\n');
    const { folder } = written({ 'metrics-server.log': log, 'plane.yaml': kubeadm(3) });
    expect((await importCluster([folder])).cluster.apiServers).toEqual({ count: 3 });
  });
});

test('a support bundle reads the same as a folder and as an archive', async () => {
  const uid = 'a1';
  const crd = { metadata: { name: 'as.b.io', uid }, spec: { group: 'b.io', names: { plural: 'as' } } };
  const node = (name: string) => ({
    metadata: { name, uid },
    status: { nodeInfo: { kubeletVersion: 'v1.32.1' } },
  });
  const files = {
    'cluster-info/cluster_version.json': JSON.stringify({ info: { gitVersion: 'v1.32.5' } }),
    'cluster-resources/custom-resource-definitions.json': JSON.stringify({ metadata: {}, items: [crd] }),
    'cluster-resources/custom-resources/as.yaml': '- kind: A\n  address: ***HIDDEN***\n',
    'cluster-resources/nodes.json': JSON.stringify([node('a'), node('b')]),
    'cluster-resources/pods/logs/web.log': 'Started: now\nand then\nStopped: later',
  };
  const { cluster, warnings } = await importCluster([written(files).folder]);
  expect(cluster).toMatchObject({ kubernetesVersion: '1.32.5', nodes: 2, manifests: [{ spec: crd.spec }] });
  expect(warnings).toEqual([]);
  expect(await imported({ 'bundle.tar.gz': gzipSync(await tarOf(files)) })).toMatchObject({
    cluster,
    warnings,
  });
});

describe('rendered manifests', () => {
  const [a, b] = [stringify(level('a')), stringify(level('b'))];
  const rules =
    'apiVersion: v1\nkind: ConfigMap\ndata:\n  t: |\n    {{ $labels.pod }}\n    name: "{{ .Values.x }}"\n';
  const repeated = 'apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  labels: { app: a, app: a }\n';
  const FORMS = {
    'a template in a ConfigMap and a repeated key elsewhere': [a, repeated, rules, b].join('---\n'),
    'a dry run with a hook': `NAME: x\nSTATUS: pending-install\nHOOKS:\n---\n${a}MANIFEST:\n---\n${b}\nNOTES:\nRun: this\n  now\nplease`,
    "a registry's header": `Pulled: example.com/chart:1\nDigest: sha256:ab\n---\n${a}---\n${b}`,
    'indented JSON in a row': ['a', 'b'].map((name) => JSON.stringify(level(name), null, 2)).join('\n'),
    'JSON with nothing between':
      JSON.stringify({ kind: 'Note', text: '} {' }) +
      JSON.stringify([level('a')]) +
      JSON.stringify(level('b')),
  };
  const padded = Object.entries(FORMS).map(([name, text]) => [`${name}, long`, text + '\n'.repeat(70_000)]);

  test.each([...Object.entries(FORMS), ...padded])('%s', async (_, text) => {
    const { paths } = written({
      'chart.yaml': text,
      cluster: 'kubernetesVersion: "1.34"\nmanifests: [chart.yaml]',
    });
    const clean = await imported(`${a}---\n${b}`, '1.34');
    expect(await imported(text, '1.34')).toMatchObject({ cluster: clean.cluster, warnings: [] });
    expect((await loadCluster(paths[1])).manifests).toEqual(clean.cluster.manifests);
  });

  test('a repeated key in an object that is read is an error, and no template is blamed', async () => {
    await expect(imported(`${rules}---\n${a}kind: FlowSchema`)).rejects.toThrow(
      /:17:1: the key "kind" appears twice/,
    );
  });

  test('a fault keeps its line in a long file', async () => {
    const text = `${'\n'.repeat(70_000)}${a}---\n${b.replace('Reject', 'Drop')}`;
    const { findings } = await lint(written({ text }).paths);
    expect(findings.filter(({ severity }) => severity === 'error')).toMatchObject([{ line: 70_019 }]);
  });
});

describe('a list too long to hold', () => {
  const filler = 'x'.repeat(LONGEST_PLACED / 20);
  const items = Array.from({ length: 30 }, (_, index) => ({ metadata: { name: `n${index}`, filler } }));
  const list = { apiVersion: 'v1', kind: 'NodeList', items };

  test.each([JSON.stringify, stringify])('is read whole (%#)', async (print) => {
    expect((await imported(print(list), '1.34')).cluster.nodes).toBe(30);
  });

  test('is refused if it is cut short, also in a folder', async () => {
    const { folder } = written({ 'a.yaml': kubeadm(3), 'nodes.json': JSON.stringify(list).slice(0, -100) });
    await expect(importCluster([folder])).rejects.toThrow(/nodes\.json:1: the JSON is cut short/);
  });
});

describe('whose etcd it is', () => {
  const workload = (kind: string, name: string, namespace: string | undefined, container: object) => {
    const spec = { nodeName: 'worker', containers: [container] };
    const apiVersion = kind === 'Pod' ? 'v1' : 'apps/v1';
    const own = kind === 'Pod' ? spec : { replicas: 5, template: { spec } };
    return stringify({ apiVersion, kind, metadata: { name, namespace }, spec: own });
  };
  const etcd = { name: 'etcd', image: 'example.com/etcd:3.6.4', resources: { limits: { memory: '256Mi' } } };
  const server = { command: ['kube-apiserver', '--event-ttl=5m'] };

  test("of an apiserver's variables only those of Go's collector are read", async () => {
    const variables = { GOGC: '63', GOMEMLIMIT: '12GiB', TOKEN: '100' };
    const env = Object.entries(variables).map(([name, value]) => ({ name, value }));
    const { cluster } = await imported(
      workload('Pod', 'kube-apiserver', 'kube-system', { ...server, env }),
      '1.34',
    );
    expect(cluster.apiServers?.env).toEqual({ GOGC: '63', GOMEMLIMIT: '12GiB' });
  });

  test.each([
    workload('Pod', 'etcd-0', 'search', etcd),
    workload('StatefulSet', 'store', undefined, etcd),
    workload('DaemonSet', 'calico-etcd', 'kube-system', etcd),
    workload('Deployment', 'tenant', 'tenant', server),
  ])("another's workload changes nothing (%#)", async (other) => {
    const own = await importCluster([captured('')]);
    const { cluster, warnings } = await importCluster([...written({ other }).paths, captured('')]);
    expect(cluster).toEqual(own.cluster);
    expect(warnings.map(({ message }) => message)).toContainEqual(
      expect.stringContaining('not this control plane'),
    );
  });

  test.each([[['kube-system']], [['shop', 'search']]])(
    'an apiserver beside the pods of %j is a guest',
    async (namespaces) => {
      const pods = [
        workload('Pod', 'karmada-apiserver', 'karmada-system', server),
        workload('Pod', 'etcd-0', 'karmada-system', etcd),
        ...namespaces.map((namespace) => workload('Pod', 'web', namespace, { name: 'web' })),
      ];
      const { cluster, warnings } = await imported(
        { pods: pods.join('---\n'), level: stringify(level('a')) },
        '1.34',
      );
      expect([cluster.apiServers, cluster.etcd]).toEqual([undefined, undefined]);
      expect(warnings.filter((warning) => warning.includes('not this control plane'))).toHaveLength(2);
    },
  );

  test('a hosted control plane has the etcd of its own namespace', async () => {
    const { cluster } = await imported({
      a: workload('StatefulSet', 'etcd', 'hosted', etcd),
      b: workload('Deployment', 'api', 'hosted', server),
      c: workload('StatefulSet', 'etcd', 'search', { ...etcd, image: 'example.com/etcd:3.7.0' }),
    });
    expect(cluster.etcd).toEqual({ version: '3.6.4', memory: '256Mi', members: 5 });
  });

  test.each([
    [kubeadm(1, { local: { dataDir: '/data' } }), 1],
    [kubeadm(5), 5],
    [kubeadm(5, { external: { endpoints: ['a', 'b', 'c'] } }), 3],
    [controlPlane('RKE2ControlPlane', { replicas: 5 }), 5],
    [
      controlPlane('RKE2ControlPlane', { replicas: 5, serverConfig: { externalDatastoreSecret: {} } }),
      undefined,
    ],
    ['kube-apiserver --apiserver-count=5 --etcd-servers=https://127.0.0.1:2379', 5],
  ])('stacked replicas are members (%#)', async (text, members) => {
    expect((await imported(text)).cluster.etcd?.members).toBe(members);
  });
});

test('the pods of a whole cluster are counted once, and those of one namespace are not', async () => {
  const pods = (namespaces: number) =>
    stringify({
      apiVersion: 'v1',
      kind: 'PodList',
      items: Array.from({ length: 6 }, (_, index) => ({
        metadata: { name: `web-${index}`, namespace: `team-${index % namespaces}` },
        spec: { nodeName: `node-${index % 2}` },
      })),
    });
  const { cluster } = await imported({ all: pods(3), copy: pods(3) });
  expect(cluster).toMatchObject({ nodes: 2, resources: { pods: { objects: 6 } } });
  await expect(imported(pods(1))).rejects.toThrow('nothing in its objects (Pod)');
});

test.each([
  'kube-apiserver --emulated-version=1.33',
  '{"serverVersion":{"minor":"34","emulationMinor":"33","gitVersion":"v1.34.1"}}',
])('an emulated version is passed on from %j', async (text) => {
  expect((await imported(text, '1.34')).cluster.apiServers?.flags).toEqual({ 'emulated-version': '1.33' });
});

describe('under emulation, gates are those of the emulated release', () => {
  const scrape = (consistent: number) => `kubernetes_build_info{git_version="v1.34.1"} 1
kubernetes_feature_enabled{name="ListFromCacheSnapshot",stage="ALPHA"} 0
kubernetes_feature_enabled{name="ConsistentListFromCache",stage="BETA"} ${consistent}
`;
  const emulating = { 'emulated-version': '1.33' };
  const inconsistent = { ...emulating, 'feature-gates': 'ConsistentListFromCache=false' };

  test.each([
    [
      { args: 'kube-apiserver --emulated-version=1.33 --feature-gates=ConsistentListFromCache=false' },
      inconsistent,
    ],
    [
      { metrics: scrape(1), args: '--emulated-version=1.33 --max-requests-inflight=400' },
      { ...emulating, 'max-requests-inflight': '400' },
    ],
    [
      { metrics: `${scrape(0)}version_info{binary="1.34",component="kube",emulation="1.33"} 1\n` },
      inconsistent,
    ],
  ])('(%#)', async (files, flags) => {
    const { cluster, warnings } = await imported(files, '1.34');
    expect([cluster.apiServers?.flags, warnings]).toEqual([flags, []]);
  });
});

test('too many FlowSchemas are refused before any is read, wherever they stand', async () => {
  const schemas = Array.from(
    { length: 2001 },
    () => '{ "kind": "FlowSchema", "apiVersion": "flowcontrol.apiserver.k8s.io/v1" }',
  );
  const { paths } = written({
    'loose.yaml': schemas.join('\n---\n'),
    'cluster.yaml': `kubernetesVersion: "1.34"\nmanifests:\n- ${schemas.join('\n- ')}\n- [unclosed`,
  });
  const refusal = /^[^\n]*2001 FlowSchemas are past the limit of 2000$/;
  await expect(lint([paths[0]])).rejects.toThrow(refusal);
  await expect(importCluster([paths[0]])).rejects.toThrow(refusal);
  await expect(loadCluster(paths[1])).rejects.toThrow(refusal);
});

describe('other makers', () => {
  const seats = { 'max-requests-inflight': '900' };

  test.each([
    ['RKE2ControlPlane', { serverConfig: { kubeAPIServer: { extraArgs: ['--max-requests-inflight=900'] } } }],
    [
      'KThreesControlPlane',
      { kthreesConfigSpec: { serverConfig: { kubeAPIServerArg: ['max-requests-inflight=900'] } } },
    ],
    [
      'RKE2ControlPlane',
      {
        files: [
          {
            path: '/etc/rancher/rke2/config.yaml.d/a.yaml',
            content: 'kube-apiserver-arg+: max-requests-inflight=900',
          },
        ],
      },
    ],
  ])('%s (%#)', async (kind, spec) => {
    const { cluster } = await imported(
      controlPlane(kind, { version: 'v1.31.4+rke2r1', replicas: 5, ...spec }),
    );
    expect(cluster).toMatchObject({ kubernetesVersion: '1.31.4', apiServers: { count: 5, flags: seats } });
  });

  test("a drop-in replaces RKE2's list unless it has a +, and limits are read", async () => {
    const { cluster, warnings } = await imported({
      'config.yaml': 'kube-apiserver-arg: [event-ttl=5m]\netcd-arg: [election-timeout=2000]',
      'config.yaml.d/1.yaml': 'kube-apiserver-arg: [max-requests-inflight=900]\netcd-arg+: [wal-dir=/w]',
      'config.yaml.d/2.yaml': 'control-plane-resource-limits: kube-apiserver-memory=6Gi,etcd-cpu=2',
    });
    expect(warnings).toEqual([expect.stringContaining('no file names the Kubernetes release')]);
    expect(cluster.apiServers).toEqual({ memory: '6Gi', flags: seats });
    expect(cluster.etcd).toMatchObject({ cpu: '2', flags: { 'election-timeout': '2000', 'wal-dir': '/w' } });
  });

  test("a k3s server's Node has its arguments", async () => {
    const args = JSON.stringify(['server', '--kube-apiserver-arg', '--max-requests-inflight=900']);
    const metadata = { name: 'a', annotations: { 'k3s.io/node-args': args } };
    const { cluster } = await imported(stringify({ apiVersion: 'v1', kind: 'Node', metadata }));
    expect(cluster.apiServers?.flags).toEqual(seats);
  });

  test("Gardener's Shoot and its two Etcds", async () => {
    const kubeAPIServer = {
      requests: { maxNonMutatingInflight: 900 },
      watchCacheSizes: { resources: [{ apiGroup: 'apps', resource: 'deployments', size: 0 }] },
    };
    const spec = {
      kubernetes: { version: '1.31', kubeAPIServer },
      provider: { workers: [{ minimum: 3 }, { minimum: 4 }] },
    };
    const etcd = (name: string, spec: object) =>
      stringify({ apiVersion: 'druid.gardener.cloud/v1alpha1', kind: 'Etcd', metadata: { name }, spec });
    const { cluster, warnings } = await imported({
      shoot: stringify({ apiVersion: 'core.gardener.cloud/v1beta1', kind: 'Shoot', spec }),
      main: etcd('etcd-main', { replicas: 1 }),
      events: etcd('etcd-events', { replicas: 3, etcd: { quota: '1Gi' } }),
    });
    expect(warnings).toEqual([]);
    expect(cluster).toMatchObject({
      kubernetesVersion: '1.31',
      nodes: 7,
      apiServers: { flags: { ...seats, 'watch-cache-sizes': 'deployments.apps#0' } },
      etcd: {
        members: 1,
        flags: { 'quota-backend-bytes': String(8 * 2 ** 30), 'auto-compaction-retention': '30m' },
        overrides: { events: { flags: { 'quota-backend-bytes': String(2 ** 30) } } },
      },
    });
  });
});

describe('a scrape of a running cluster', () => {
  const scrape = (stored: number, resident: number) =>
    `apiserver_storage_size_bytes{storage_cluster_id="a"} ${stored}\ngo_sched_gomaxprocs_threads 2\nprocess_resident_memory_bytes ${resident}\n`;

  test('gives cores, and limits above what is in use', async () => {
    const { cluster, warnings } = await imported(scrape(3.2e9, 20e9), '1.34');
    expect(cluster.apiServers).toEqual({ cpu: 2, memory: '32Gi' });
    expect(cluster.etcd?.flags).toEqual({ 'quota-backend-bytes': String(4 * 2 ** 30) });
    expect(warnings).toHaveLength(2);
  });

  test('leaves defaults that suffice, and yields to limits that are written', async () => {
    expect((await imported(scrape(1e9, 1e9), '1.34')).cluster).toEqual(
      expect.objectContaining({ apiServers: { cpu: 2 } }),
    );
    const { cluster, warnings } = await imported(
      { a: scrape(3.2e9, 1e9), b: 'etcd --quota-backend-bytes=3000000000' },
      '1.34',
    );
    expect(cluster.etcd?.flags).toEqual({ 'quota-backend-bytes': '3000000000' });
    expect(warnings).toEqual([expect.stringContaining('3.2 GB is stored, which is more')]);
  });

  test("a large cluster's etcd keeps the default quota when its flags are known and set none", async () => {
    const nodes = 'apiserver_storage_objects{resource="nodes"} 3000\n';
    const quotaWith = async (files) =>
      (await imported(files, '1.34')).cluster.etcd?.flags?.['quota-backend-bytes'];
    expect(await quotaWith({ nodes })).toBeUndefined();
    expect(await quotaWith({ nodes, etcd: 'etcd --election-timeout=2000' })).toBe(String(2 * 2 ** 30));
  });

  test('keeps the assumed sizes of objects within the database', async () => {
    const counts =
      'apiserver_storage_objects{resource="secrets"} 600000\napiserver_storage_objects{resource="pods"} 75000';
    const { cluster } = await imported(scrape(1.5e9, 1e9) + counts, '1.33');
    expect(cluster.resources).toMatchObject({ secrets: { objectSize: 2000 }, pods: { objectSize: 4000 } });
    expect(cluster.etcd).toBeUndefined();
  });

  test("does not take another program's process for the apiserver's", async () => {
    const text =
      'apiserver_storage_objects{job="api",resource="nodes"} 4\ngo_sched_gomaxprocs_threads{job="dns"} 1';
    expect((await imported(text)).cluster.apiServers).toBeUndefined();
  });
});

describe('a flag that kube-apiserver lacks', () => {
  const errors = async (text: string, version: string) =>
    (await lint(written({ text }).paths, version)).findings.map(
      ({ severity, message }) => `${severity} ${message}`,
    );

  test.each([
    ['max-pods', '1.34', /^error --max-pods: kube-apiserver 1\.34 has no such flag/],
    ['cloud-provider', '1.33', /it is in 1\.30 to 1\.32$/],
    ['tls-curve-preferences', '1.35', /it is in 1\.36 to 1\.38$/],
    ['audit-log-maxages', '1.30', /did you mean "audit-log-maxage"/],
  ])('is an error: %s on %s', async (name, version, message) => {
    const config = stringify({
      kind: 'ClusterConfiguration',
      apiServer: { extraArgs: [{ name, value: '1' }] },
    });
    expect(await errors(config, version)).toEqual([expect.stringMatching(message)]);
  });

  test.each([
    'kube-apiserver --cloud-provider=external --apiserver-count=1 -v 2',
    'docker run --name kube-apiserver --net=host example.com/kube-apiserver:v1.32.1 --profiling',
    'apiServerArguments: { send-retry-after-while-not-ready-once: ["true"] }',
    'apiVersion: kops.k8s.io/v1alpha2\nkind: Cluster\nspec: { kubeAPIServer: { logLevel: 2 } }',
  ])('is not found in %j', async (text) => expect(await errors(text, '1.32')).toEqual([]));
});

test.each([
  'kind: ClusterConfiguration\napiServer:\n  extraArgs: ["event-ttl=1h --oidc-client-secret=hunter2"]',
  'kube-apiserver-arg: [--oidc-client-secret, hunter2]',
  'kube-apiserver --etcd-servers-overrides=/events#https://root:a@hunter2,b;c@db:2379',
  'kube-apiserver --etcd-servers-overrides=events=root:hunter2@db',
  'kube-apiserver --event-ttl=postgres://root:hunter2@db --max-pods=hunter2',
  'apiVersion: v1\nkind: Secret\nstringData: { a: *hunter2, b: "hunter2 }',
  'kubernetesVersion: "1.34"\napiServers: { flags: [--oidc-client-secret=hunter2] }\netcd: { flags: { discovery-password: hunter2 } }',
])('neither import nor lint prints the secret in %j', async (text) => {
  const [file] = written({ 'in.yaml': text }).paths;
  const printed = JSON.stringify([await stampede('import', file), await stampede('lint', file)]);
  expect(printed).toContain('in.yaml');
  expect(printed).not.toContain('hunter2');
});
