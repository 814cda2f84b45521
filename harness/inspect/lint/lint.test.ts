import { afterEach, describe, expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { recorded } from '../../fidelity/conformance/testing/recorded.ts';
import { stampede } from '../../ingest/import/testing/command.ts';
import { captured, written, type Files } from '../../ingest/import/testing/files.ts';
import type { Finding } from './finding.ts';
import { lint } from './lint.ts';

afterEach(() => vi.unstubAllEnvs());

async function command(files: Files, ...options: string[]) {
  const { status, stdout } = await stampede('lint', ...written(files).paths, '-o', 'json', ...options);
  const { findings } = JSON.parse(stdout) as { findings: Finding[] };
  return { status, errors: findings.filter(({ severity }) => severity === 'error') };
}

async function findings(files: Files, version?: string, given = Object.keys(files).length) {
  const { folder, paths } = written(files);
  const report = await lint(paths.slice(0, given), version);
  return report.findings.map(
    ({ file, line, severity, message }) => `${file.slice(folder.length + 1)}:${line} ${severity} ${message}`,
  );
}

const heartbeats = (scope: object, name = 'heartbeats') =>
  stringify({
    apiVersion: 'flowcontrol.apiserver.k8s.io/v1',
    kind: 'FlowSchema',
    metadata: { name },
    spec: {
      priorityLevelConfiguration: { name: 'system' },
      matchingPrecedence: 50,
      distinguisherMethod: { type: 'ByUser' },
      rules: [
        {
          subjects: [{ kind: 'Group', group: { name: 'system:nodes' } }],
          resourceRules: [
            { verbs: ['*'], apiGroups: ['*'], resources: ['nodes', 'nodes/status', 'leases'], ...scope },
          ],
        },
      ],
    },
  });

describe('agrees with real servers', () => {
  test.each(recorded<{ object: object }, { accepted: boolean; fields?: string[] }>('apf-validation'))(
    'apf-validation line $line',
    async ({ kubernetes, input, observed }) => {
      const { status, errors } = await command(
        { object: JSON.stringify(input.object) },
        '--kubernetes-version',
        kubernetes,
      );
      expect(status).toBe(observed.accepted ? 0 : 1);
      const fields = new Set(errors.map(({ message }) => message.split(': ')[1]));
      expect([...fields].sort()).toEqual(observed.accepted ? [] : (observed.fields ?? ['apiVersion']));
    },
  );

  test.each(
    recorded<{ component: string; etcdVersion?: string; flags: object }, { starts: boolean }>(
      'flag-validation',
    ),
  )('flag-validation line $line', async ({ kubernetes, input, observed }) => {
    const { component, flags, etcdVersion } = input;
    const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
    const pod = stringify({
      apiVersion: 'v1',
      kind: 'Pod',
      spec: { containers: [{ command: [component, ...args] }] },
    });
    const cluster = stringify({
      kubernetesVersion: kubernetes,
      ...(component === 'etcd' ? { etcd: { version: etcdVersion, flags } } : { apiServers: { flags } }),
    });
    const inPod = await command({ pod }, '--kubernetes-version', kubernetes);
    const inCluster = await command({ cluster });
    expect([inPod.status, inCluster.status]).toEqual(observed.starts ? [0, 0] : [1, 1]);
    expect(inCluster.errors).toHaveLength(inPod.errors.length);
  });
});

test("kubeadm's own manifests have no findings", async () => {
  expect(
    await lint([captured('kubeadm-etcd-1.34.yaml'), captured('kubeadm-kube-apiserver-1.34.yaml')]),
  ).toEqual({ findings: [], releases: ['1.34'] });
});

test('a schema for heartbeats with no scope is refused, and its mended form is warned of', async () => {
  expect(await findings({ schema: heartbeats({}) })).toEqual([
    expect.stringMatching(/^schema:\d+ error .*spec\.rules\[0\]\.resourceRules\[0\]\.namespaces/),
  ]);
  expect(await findings({ schema: heartbeats({ clusterScope: true, namespaces: ['*'] }) })).toContainEqual(
    expect.stringMatching(/ warning .*node-high/),
  );
});

describe('an invalid object', () => {
  const scope = { clusterScope: true, namespaces: ['*'] };
  const schema = (name: string, level: string, within: object = scope) =>
    heartbeats(within, name).replace('name: system\n', `name: ${level}\n`);
  const level = (name: string, nominalConcurrencyShares = 10) =>
    stringify({
      apiVersion: 'flowcontrol.apiserver.k8s.io/v1',
      kind: 'PriorityLevelConfiguration',
      metadata: { name },
      spec: { type: 'Limited', limited: { nominalConcurrencyShares, limitResponse: { type: 'Reject' } } },
    });

  test.each([
    ['schema', schema('broken', 'system', {})],
    ['level', level('broken', -1)],
    [
      'CRD',
      'apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: { name: broken }',
    ],
  ])('hides no warning about the others: a %s', async (_, broken) => {
    const others = { moving: heartbeats(scope), stray: schema('stray', 'absent'), unused: level('unused') };
    const warnings = await findings(others);
    expect(warnings).toEqual([
      expect.stringMatching(/^moving:\d+ warning .*out of node-high/),
      expect.stringMatching(/^stray:\d+ warning .*"absent" does not exist/),
      expect.stringMatching(/^unused:\d+ warning .*no FlowSchema names this level/),
    ]);
    expect(await findings({ broken, ...others })).toEqual([
      expect.stringMatching(/^broken:\d+ error /),
      ...warnings,
    ]);
  });

  test.each([
    ['a level unused', { broken: schema('s', 'own', {}), sound: level('own') }],
    ['a level missing', { broken: level('own', -1), sound: schema('s', 'own') }],
  ])('does not make %s', async (_, files) => {
    expect(await findings(files)).toEqual([expect.stringMatching(/^broken:\d+ error /)]);
  });
});

test("a cluster file's findings are on the lines of the file that has them, each once", async () => {
  const cluster =
    'kubernetesVersion: 1.30\nnodez: 5\nmanifests: [schema.yaml]\netcd:\n  flags:\n    - --quota-backend-bytes=8Gi\nclients:\n  - name: operator\n    user: system:serviceaccount:iot:operator\n    leaderElection: true\n';
  expect(await findings({ cluster, 'schema.yaml': heartbeats({}) })).toEqual([
    expect.stringMatching(/^cluster:2 error .*did you mean "nodes"/),
    expect.stringMatching(/^cluster:6 error .*quota-backend-bytes/),
    expect.stringMatching(/^schema\.yaml:\d+ error /),
  ]);
  expect(
    await findings(
      {
        cluster: cluster.replace('nodez', 'nodes').replace('8Gi', '1'),
        'schema.yaml': 'kind: List\nitems: []',
      },
      undefined,
      1,
    ),
  ).toEqual([expect.stringMatching(/^cluster:10 warning .*workload-low/)]);
});

test("files beside a cluster file are judged on its release, and --kubernetes-version overrides the file's", async () => {
  const files = { cluster: 'kubernetesVersion: 1.30', args: '--feature-gates=APIPriorityAndFairness=true' };
  expect(await findings(files)).toEqual([]);
  expect(await findings(files, '1.31')).toEqual([
    expect.stringMatching(/^args:1 error .*1\.31 has no feature gate/),
  ]);
});

test('fragments are judged together, and whole command lines each alone', async () => {
  const timeout = 'ETCD_ELECTION_TIMEOUT=2500';
  expect(await findings({ unit: 'etcd --heartbeat-interval=250', timeout })).toEqual([]);
  expect(await findings({ config: 'initial-cluster-state: new\nheartbeat-interval: 250', timeout })).toEqual([
    expect.stringMatching(/^config:2 error/),
  ]);
});

test.each([
  ['kube-apiserver --etcd-servers-overrides=example.com/widgets#http://b', /custom resource/],
  ['kube-apiserver --etcd-servers-overrides=/event#http://b', /did you mean "events"/],
  ['kube-apiserver --etcd-servers-overrides=/events#http://b', /exclude=etcd/],
  ['kube-apiserver --watch-cache-sizes=pods#1000', /no effect/],
  ['kube-apiserver --watch-cache-sizes=deployments#0', /stays cached/],
  ['kube-apiserver --watch-cache=false', /goes to etcd/],
  ['kube-apiserver --enable-priority-and-fairness=false', /heartbeats/],
  ['kube-apiserver --etcd-compaction-interval=0', /history grows/],
  ['etcd --auto-compaction-mode=revision --auto-compaction-retention=5m', /never compacts/],
  ['etcd --auto-compaction-retention=1000', /means hours/],
  ['etcd --quota-backend-bytes=-1', /removes the quota/],
  ['etcd --quota-backend-bytes=17179869184', /at most 8 GiB/],
  ['etcd --max-request-bytes=33554432', /gains nothing/],
  ['ETCD_VERSION=v3.5.12', /consistent reads/],
  [
    heartbeats({ clusterScope: true }).replace(
      'metadata:',
      'metadata:\n  annotations: { apf.kubernetes.io/autoupdate-spec: "true" }',
    ),
    /server deletes/,
  ],
])('warns of %s', async (input, warning) => {
  expect(await findings({ input })).toEqual([
    expect.stringMatching(new RegExp(` warning .*${warning.source}`)),
  ]);
});

test.each([
  'kube-apiserver --etcd-compaction-interval=0\netcd --auto-compaction-retention=5m',
  'etcd --auto-compaction-mode=revision --auto-compaction-retention=1000 --quota-backend-bytes=8589934592',
  'kube-apiserver --etcd-servers-overrides=/events#http://b --watch-cache-sizes=secrets#0',
])('has nothing against %j', async (input) => {
  expect(await findings({ input }, '1.33')).toEqual([]);
});

test.each([
  ['apiVersion: stampede/v1\nkind: cluster\nkubernetesVersion: 1.34', /^input:2 error kind/],
  ['apiVersion: stampeed/v1\nkind: Cluster\nkubernetesVersion: 1.34', /^input:1 error apiVersion/],
  ['apiVersion: v1\nkind: pod\n---\napiVersion: v1\nkind: Node', /^input:2 warning .*did you mean "Pod"/],
  [
    'apiVersion: stampede/v1\nkind: Scenario\ncluster:\n  kubernetesVersion: 1.34\n  nodez: 1',
    /^input:5 error nodez/,
  ],
])('does not pass over %j', async (input, finding) => {
  expect(await findings({ input })).toEqual([expect.stringMatching(finding)]);
});

test('warnings pass, but not with --strict', async () => {
  const files = { args: '--watch-cache=false' };
  expect([(await command(files)).status, (await command(files, '--strict')).status]).toEqual([0, 1]);
});

test('on GitHub Actions findings are annotations, and JSON stays JSON', async () => {
  vi.stubEnv('GITHUB_ACTIONS', 'true');
  const { paths } = written({ 'a,b\n::notice::x': '\n--event-ttl=100%' });
  const annotation =
    /^::error file=.*a%2Cb%0A%3A%3Anotice%3A%3Ax,line=2,title=stampede lint::--event-ttl: .*100%25"$/m;
  const text = await stampede('lint', ...paths);
  expect(text.stdout).toMatch(annotation);
  expect(text.stdout).not.toMatch(/^::notice/m);
  const json = await stampede('lint', ...paths, '-o', 'json');
  expect(JSON.parse(json.stdout)).toEqual({
    findings: [{ severity: 'error', file: paths[0], line: 2, message: expect.any(String) }],
  });
  expect(json.stderr).toMatch(annotation);
});

test('a file that cannot be read is exit 2, and never a pass', async () => {
  const { paths } = written({ notes: 'hello' });
  for (const file of [paths[0], `${paths[0]}.missing`]) expect((await stampede('lint', file)).status).toBe(2);
});

test('a release with a capital V is the one that is judged', async () => {
  const { paths } = written({ 'cluster.yaml': 'kubernetesVersion: V1.31\n' });
  expect((await lint(paths)).releases).toEqual(['1.31']);
});
