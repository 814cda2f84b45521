import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { loadCluster } from '../../config/cluster/load.ts';
import { InputError } from '../../io/input-error.ts';
import { lint } from '../../inspect/lint/lint.ts';
import { importCluster } from './import.ts';
import { stampede } from './testing/command.ts';
import { captured, imported, written } from './testing/files.ts';

const level = (version: string, name: string, limited: object, annotations?: object) => ({
  apiVersion: `flowcontrol.apiserver.k8s.io/${version}`,
  kind: 'PriorityLevelConfiguration',
  metadata: { name, annotations, uid: 'abc' },
  spec: { type: 'Limited', limited: { ...limited, limitResponse: { type: 'Reject' } } },
  status: {},
});

test("a real cluster's files give a file that loads to the same cluster", async () => {
  const { cluster, text } = await importCluster([captured('')]);
  expect(await loadCluster(written({ 'cluster.yaml': text }).paths[0])).toEqual(cluster);
  expect(cluster).toMatchObject({
    kubernetesVersion: '1.34.3',
    nodes: 3,
    etcd: { version: '3.6.5', flags: { 'watch-progress-notify-interval': '5s' } },
    resources: { configmaps: { objects: 51, objectSize: 2159 } },
    clients: [{ name: 'kube-scheduler-extra', user: 'system:kube-scheduler' }],
  });
  expect(text).toMatch(/^nodes: 3 # .*metrics-1\.34\.txt:\d+: apiserver_resource_objects$/m);
  expect(text).toMatch(/at their defaults[^]*# +apiServers\.count: 3/);
});

test('an older API version is converted, with a warning', async () => {
  const { cluster, warnings } = await imported(
    stringify(level('v1beta1', 'batch', { assuredConcurrencyShares: 7 })),
    '1.34',
  );
  expect(cluster.manifests).toMatchObject([
    { apiVersion: 'flowcontrol.apiserver.k8s.io/v1', spec: { limited: { nominalConcurrencyShares: 7 } } },
  ]);
  expect(warnings).toEqual([expect.stringMatching(/^input:1: .*v1beta1 is not served .* converted/)]);
});

test('a default that the server keeps up to date is left to the release, and an edited one is kept', async () => {
  const exported = (name: string, on: string) =>
    level('v1', name, {}, { 'apf.kubernetes.io/autoupdate-spec': on });
  const { cluster, text } = await imported(
    JSON.stringify({ kind: 'List', items: [exported('system', 'true'), exported('workload-low', 'false')] }),
  );
  expect(cluster.manifests?.map(({ metadata }) => metadata)).toEqual([{ name: 'workload-low' }]);
  expect(text).toContain("release's own defaults: system.");
});

test('of two objects with one name the later counts, with a warning', async () => {
  const { cluster, warnings } = await imported(
    {
      a: stringify(level('v1', 'x', { nominalConcurrencyShares: 1 })),
      b: stringify(level('v1', 'x', { nominalConcurrencyShares: 2 })),
    },
    '1.34',
  );
  expect(cluster.manifests).toMatchObject([{ spec: { limited: { nominalConcurrencyShares: 2 } } }]);
  expect(warnings).toEqual([expect.stringMatching(/^b:1: .* same name at a:1/)]);
});

test('no credential reaches the file or a warning', async () => {
  const secret = 'c2VjcmV0';
  const result = await imported({
    args: `--etcd-servers=https://root:${secret}@a:2379\n--oidc-client-secret=${secret}\n--etcd-servers-overrides=/events#https://root:${secret}@b:2379;https://root:a/${secret}@c:2379?token=${secret}`,
    env: `DB_PASSWORD=${secret}\nETCD_ROOT_PASSWORD=${secret}\nETCD_WAL_DIR=/wal/$DB_PASSWORD`,
    k3s: `token: ${secret}\ndatastore-endpoint: postgres://k3s:${secret}@db/k3s`,
    secret: `apiVersion: v1\nkind: Secret\ndata: { key: ${secret} }`,
    service: stringify({
      apiVersion: 'apiregistration.k8s.io/v1',
      kind: 'APIService',
      metadata: { name: 'v1.a.io', annotations: { key: secret } },
      spec: { group: 'a.io', caBundle: secret, service: { name: 'a' } },
    }),
  });
  expect(JSON.stringify(result)).not.toContain(secret);
  expect(result.cluster.apiServers?.flags).toEqual({
    'etcd-servers-overrides': '/events#https://b:2379;https://c:2379',
  });
  expect(result.cluster.manifests).toHaveLength(1);
});

test.each([
  [
    '--quota-backend-bytes=8GiB',
    /plain bytes; it is read as 8589934592/,
    { 'quota-backend-bytes': '8589934592' },
  ],
  ['--heartbeat-interval=250', /5 times heartbeat-interval.*left out/, undefined],
  ['--election-timeout=${TIMEOUT}', /nothing gives "\$\{TIMEOUT\}" a value/, undefined],
  ['--election-timeout=2000 --election-timeout=3000', /given twice/, { 'election-timeout': '3000' }],
  ['--election-timout=2000', /did you mean "election-timeout"/, undefined],
  ['--config-file=/etc/etcd.yml', /add that file/, undefined],
])('warns of etcd %s', async (flags, warning, kept) => {
  const { cluster, warnings } = await imported(`etcd ${flags}`, '1.34');
  expect(warnings).toEqual([expect.stringMatching(warning)]);
  expect(cluster.etcd?.flags).toEqual(kept);
});

test('a release outside the range is kept, with a warning that gives the range', async () => {
  const { cluster, warnings } = await imported('kind: ClusterConfiguration\nkubernetesVersion: v1.29.0');
  expect(cluster.kubernetesVersion).toBe('1.29.0');
  expect(warnings).toEqual([expect.stringMatching(/1\.30 to 1\.38.*--kubernetes-version 1\.30/)]);
});

test('with no release named, one is assumed that accepts the flags', async () => {
  const { cluster, warnings } = await imported('--feature-gates=APIPriorityAndFairness=true');
  expect(cluster.kubernetesVersion).toBe('1.30');
  expect(warnings).toEqual([expect.stringContaining('1.30 is assumed')]);
});

test('a value that a cluster file cannot hold is left out, with its place', async () => {
  const { cluster, warnings } = await imported(
    'cluster:\n  apiServer:\n    resources:\n      limits: { memory: lots }',
    '1.34',
  );
  expect(cluster.apiServers).toBeUndefined();
  expect(warnings).toEqual([expect.stringMatching(/^input:4: apiServers\.memory: .*left out/)]);
});

test('the errors of all files come together, with exit 2 and nothing on standard output', async () => {
  const { paths } = written({
    'chart.yaml':
      '{{- if .Values.enabled }}\napiVersion: {{ template "version" . }}\nkind: FlowSchema\n{{- end }}',
    pod: 'apiVersion: v1\nkind: Pod\nspec:\n  containers:\n  - command: [etcd\n    --election-timeout=1\n   name: x',
  });
  const { status, stdout, stderr } = await stampede('import', ...paths);
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toMatch(/chart\.yaml:1:1: is an unrendered Helm template[^]*pod:\d+:\d+: is not valid YAML/);
});

test('in a folder, what is of no known form is passed over; alone, it is an error', async () => {
  const { folder, paths } = written({
    'notes.md': '# Notes\nkey: [',
    'pki/ca.der': Uint8Array.of(48, 130, 0, 0, 1),
    'deep/etcd.env': 'ETCD_ELECTION_TIMEOUT=2000',
    'cluster.yaml': '',
    hello: 'hello',
  });
  const { cluster, text } = await importCluster([folder, paths[2]]);
  expect(cluster.etcd?.flags).toEqual({ 'election-timeout': '2000' });
  expect(text).toMatch(/Passed over: .*notes\.md/);
  await expect(importCluster([paths[4]])).rejects.toThrow(/hello: is not a manifest/);
});

test("a file's name cannot write into the cluster file", async () => {
  const { cluster, text } = await imported({ 'a\nnodes: 9\n\u001b[0m': '--event-ttl=5m' });
  expect(await loadCluster(written({ file: text }).paths[0])).toEqual(cluster);
  expect(text).not.toContain('\u001b');
});

test('a file as Windows saves it reads like a clean one', async () => {
  const clean = readFileSync(captured('kubeadm-etcd-1.34.yaml'), 'utf8');
  const saved = Buffer.from(`\uFEFF${clean.replaceAll('\n', '\r\n')}`, 'utf16le');
  expect(await imported({ etcd: saved })).toEqual(await imported({ etcd: clean }));
});

test('any bytes give a cluster that loads, or a clear error', async () => {
  const pieces = [
    'etcd ',
    'kube-apiserver ',
    '--event-ttl=',
    '--wal-dir=',
    '--feature-gates=',
    'ETCD_ELECTION_TIMEOUT=',
    '1h',
    '-1',
    '${A}',
    'A=',
    '"',
    "'",
    '\\',
    '\n',
    '\n  ',
    '- ',
    '---\n',
    '[',
    ']',
    '{',
    '}',
    ': ',
    '#',
    '__proto__',
    'kind: Pod\n',
    'kind: FlowSchema\n',
    'kind: ClusterConfiguration\n',
    'kubernetesVersion: ',
    'etcd-arg: ',
    'machine: {}\n',
    'apiserver_storage_objects{resource="pods"} ',
    '{"verb":"list","requestURI":"/","timestamp":"2026-01-01T00:00:00Z"}',
  ];
  const text = fc.array(
    fc.oneof({ weight: 8, arbitrary: fc.constantFrom(...pieces) }, fc.string({ maxLength: 3 })),
    { maxLength: 12 },
  );
  const content = fc.oneof(fc.uint8Array({ maxLength: 40 }), {
    weight: 6,
    arbitrary: text.map((parts) => parts.join('')),
  });
  const orRefusal = (error: unknown) => void expect(error).toBeInstanceOf(InputError);
  let loaded = 0;
  await fc.assert(
    fc.asyncProperty(content, async (input) => {
      const { paths } = written({ input });
      await lint(paths).catch(orRefusal);
      const result = await importCluster(paths).catch(orRefusal);
      if (!result) return;
      expect(await loadCluster(written({ file: result.text }).paths[0])).toEqual(result.cluster);
      loaded++;
    }),
    { seed: 4, numRuns: 120 },
  );
  expect(loaded).toBeGreaterThan(5);
});
