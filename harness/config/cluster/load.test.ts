import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parseDocuments } from '../../io/yaml.ts';
import { packageFile } from '../../io/package-root.ts';
import { MODELED_FLAGS } from './flags/index.ts';
import { inspectCluster, parseCluster } from './load.ts';
import { resolveCluster } from './resolve.ts';
import { clusterOf, fixture, loadFiles } from './testing/files.ts';

const FLOW_CONTROL = readFileSync(fixture('flow-control.yaml'), 'utf8');
const withManifest = (manifest: string) =>
  loadFiles({ 'cluster.yaml': 'kubernetesVersion: 1.34\nmanifests: [apf/m.yaml]', 'apf/m.yaml': manifest });

describe('a file as people save it', () => {
  test('reads like a clean one', async () => {
    const text =
      '\uFEFF---\n---\nkubernetesVersion: 1.30\nnodes: "40"\nclients:\napiServers:\n  flags: [--event-ttl=2h]\n';
    expect(
      await loadFiles({ 'cluster.yaml': Buffer.from(text.replaceAll('\n', '\r\n'), 'utf16le') }),
    ).toEqual({
      apiVersion: 'stampede/v1',
      kind: 'Cluster',
      kubernetesVersion: '1.30',
      nodes: 40,
      apiServers: { flags: { 'event-ttl': '2h' } },
    });
  });

  test('may have values as they are typed, and anchors under an x- key', async () => {
    const text = [
      'x-machine: &machine { memory: 8gi }',
      'kubernetesVersion: V1.33',
      'apiServers: *machine',
      'etcd: { version: V3.5.9, disk: { throughput: 250MB/s }, flags: { quota-backend-bytes: 4gib } }',
      'resources: { pods: { writesPerSecond: 1.125 } }',
    ];
    const { server, stores, resources } = resolveCluster(
      await loadFiles({ 'cluster.yaml': text.join('\n') }),
    ).setup;
    expect(server).toMatchObject({
      memoryBytes: 2 ** 33,
      behavior: { release: { name: '1.33' }, etcdCapable: false },
    });
    expect(stores[0]).toMatchObject({ quotaBytes: 2 ** 32, disk: { bytesPerSecond: 250e6 } });
    expect(resources[0].writesPerSecond).toBe(1.125);
  });

  test.each([
    [
      'nodes: 5.000',
      ':2:1: nodes: "5.000" is ambiguous, since its point may part thousands; write 5000 or 5',
    ],
    ['nodes: 1.234', 'write 1234 or 1.234'],
    ['resources: { pods: { writesPerSecond: 1.500 } }', 'write 1500 or 1.5'],
    ['resources: { pods: { objectSize: 1.024 } }', 'write 1024 or 1.024'],
    ['etcd: { disk: { throughput: 1.000MB/s } }', 'write 1000 or 1'],
    ['etcd: { disk: { throughput: 250Mb/s } }', 'expected bytes a second'],
    ['clients: [{ name: a, replicas: 2.000 }]', 'write 2000 or 2'],
    ['clients: [{ name: a, profile: { requests: { burst: 2.000 } } }]', 'write 2000 or 2'],
    [
      'apiServers: { flags: { max-requests-inflight: 3.000 } }',
      'a plain whole number of requests, found "3.000"',
    ],
  ])('gets a message for %s', async (line, message) => {
    await expect(loadFiles({ 'cluster.yaml': `kubernetesVersion: 1.34\n${line}` })).rejects.toThrow(message);
  });

  test.each([
    [1.3, '1.30'],
    [1.34, '1.34'],
    ['v1.33.4-eks-3abbec1', '1.33'],
    ['v1.31.4+k3s1', '1.31'],
  ])('%s is release %s', (kubernetesVersion, name) => {
    expect(resolveCluster(parseCluster({ kubernetesVersion })).setup.server.behavior.release.name).toBe(name);
  });
});

describe('errors', () => {
  test('come together, each with its place', async () => {
    const text = [
      'kubernetesVersion: "1.34"',
      'nodez: 5',
      'apiServers:',
      '  memory: lots',
      '  flags:',
      '    - --v=2',
      '    - --event-ttl=60',
      'manifests: [absent.yaml]',
      'clients:',
      '  - { name: a, profile: clientgo }',
    ];
    await expect(loadFiles({ 'cluster.yaml': text.join('\n') })).rejects.toHaveProperty(
      'message',
      [
        'cluster.yaml:2:1: nodez: unknown field; did you mean "nodes"?',
        'cluster.yaml:4:3: apiServers.memory: expected a quantity such as 8Gi, 500m or 4096, found "lots"',
        'cluster.yaml:7:7: apiServers.flags[1]: --event-ttl: expected a duration with a unit, such as 30s or 5m, found "60"',
        'cluster.yaml:8:13: manifests[0]: "absent.yaml": no such file',
        'cluster.yaml:10:16: clients[0].profile: unknown profile "clientgo"; did you mean "client-go"?',
      ].join('\n'),
    );
  });

  const client = (fields: object) => ({ clients: [{ name: 'a', ...fields }] });
  const informer = (fields: object) => client({ informers: [{ resource: 'pods', ...fields }] });
  const resource = (name: string, spec: object = {}) => ({ resources: { [name]: spec } });
  test.each([
    [{ kubernetesVersion: undefined }, 'kubernetesVersion: is required'],
    [{ kubernetesVersion: 'latest' }, 'expected a version such as 1.34'],
    [{ apiVersion: 'stampede/v2' }, 'apiVersion: expected "stampede/v1", found "stampede/v2"'],
    [{ kind: 'Scenario' }, '`npx kube-stampede replay` runs a scenario'],
    [
      { kind: 'FlowSchema', kubernetesVersion: undefined },
      '`npx kube-stampede import` builds a cluster file',
    ],
    [{ nodes: 1e9 }, 'nodes: 1000000000 is past the limit of 100000'],
    [JSON.parse('{"resources": {"__proto__": {}}}'), 'resources.__proto__: unknown field'],
    [resource('constructor'), 'is not a built-in resource; write others as plural.group'],
    [resource('pod'), 'resources.pod: is not a built-in resource; did you mean "pods"?'],
    [resource('deployment.apps'), 'did you mean "deployments.apps"?'],
    [resource('pods', { servedBy: 'crd' }), 'pods is built in'],
    [resource('pods', { conversionTime: '1ms' }), 'only a CRD has a conversion webhook'],
    [resource('nodes', { namespaces: 3 }), 'nodes is cluster-scoped'],
    [resource('w-*.example.com'), 'a name with a * needs types'],
    [resource('w.example.com', { types: 3 }), 'needs a * in the plural'],
    [resource('w-*.example.com', { types: 5000, writesPerSecond: 100 }), '500000 requests a second in all'],
    [{ resources: { leases: {}, 'leases.coordination.k8s.io': {} } }, 'names the same resource as "leases"'],
    [client({ name: 'kubelet' }), '"kubelet" is built in'],
    [{ clients: [{ name: 'a' }, { name: 'a' }] }, 'clients[1].name: another client is named "a"'],
    [client({ replicas: 'pernode' }), 'did you mean "per-node"?'],
    [client({ replicas: 1e6 }), 'clients[0].replicas: 1000000 is past the limit of 100000'],
    [
      client({ profile: { extend: 'kopf' } }),
      'clients[0].profile.extend: unknown field; did you mean "extends"?',
    ],
    [client({ profile: './mine.yaml' }), 'is a path, which only a cluster file can have'],
    [client({ user: '{{ .Values.user }}' }), 'is an unrendered template'],
    [{ clients: [{ polls: [{}] }, { name: 'etcd' }] }, 'clients[1].name: "etcd" is built in'],
    [{ resources: { 'a-*.x.io': { types: 5000 }, pods: {} } }, '5001 types are past the limit of 5000'],
    [
      { manifests: Array(2001).fill({ kind: 'FlowSchema' }) },
      /^manifests: 2001 FlowSchemas are past the limit of 2000$/,
    ],
    [client({ floods: true }), 'a flood is made of polls'],
    [client({ user: 'u-$(index)' }), 'did you mean "$(INDEX)"?'],
    [client({ polls: [{ resource: 'pods' }] }), 'clients[0].polls[0].interval: is required'],
    [client({ replicas: 1e4, polls: [{ resource: 'pods', interval: '1ms' }] }), 'past the limit of 100000'],
    [client({ replicas: 1e5, informers: Array(11).fill({ resource: 'pods' }) }), 'past the limit of 1000000'],
    [informer({ resource: 'secret' }), 'did you mean "secrets"?'],
    [{ ...resource('widgets.example.com'), ...informer({ resource: 'widgets' }) }, '"widgets.example.com"?'],
    [informer({ matches: '2%' }), 'needs a labelSelector or a fieldSelector'],
    [informer({ resource: 'nodes', namespace: 'a' }), 'nodes is cluster-scoped'],
    [{ etcd: { overrides: { events: {} } } }, 'the flag etcd-servers-overrides makes one'],
    [{ etcd: { flags: { 'heartbeat-interval': 250 } } }, 'election-timeout (1000) must be at least 5 times'],
    [{ etcd: { flags: ['--a=1 --b=2'] } }, 'holds several flags'],
    [{ commands: { only: ['slow-disks'] } }, 'did you mean "slow-disk"?'],
    [{ commands: { only: [], except: [] } }, 'give only or except, not both'],
    [{ commands: { except: ['wait'] } }, 'wait is always allowed'],
    [{ budgets: { convergeWithin: 300 } }, 'expected a duration with a unit'],
    [{ accepted: [{ property: 'no-retry-storms' }] }, 'did you mean "no-retry-storm"?'],
    [{ accepted: [{ property: 'no-retry-storm', client: 'kubelets' }] }, 'did you mean "kubelet"?'],
  ])('name the cause (%#)', (fields, message) => expect(() => clusterOf(fields)).toThrow(message));

  test.each([
    ['# nothing\n', 'cluster.yaml: is empty'],
    ['kubernetesVersion: 1.34\n---\nkind: FlowSchema', 'cluster.yaml:3:1: a second document begins here'],
    ['- a', 'expected a cluster'],
  ])('tell when the file is no cluster (%#)', async (text, message) => {
    await expect(loadFiles({ 'cluster.yaml': text })).rejects.toThrow(message);
  });

  test('a release out of range loads, and is refused with its line when it is to run', async () => {
    const cluster = await loadFiles({ 'cluster.yaml': 'name: old\nkubernetesVersion: 1.29' });
    expect(() => resolveCluster(cluster)).toThrow(
      'cluster.yaml:2:1: kubernetesVersion: "1.29" is not among the modeled releases, 1.30 to 1.38',
    );
  });

  test('inspectCluster returns them without throwing', async () => {
    const [document] = parseDocuments('kubernetesVersion: 1.29\nnodes: many', 'c.yaml');
    expect(await inspectCluster(document, '.')).toMatchObject({
      problems: [{ line: 2 }],
      warnings: [{ line: 1 }],
    });
  });
});

describe('other files', () => {
  test('manifests are inlined, and other kinds passed over', async () => {
    const { manifests } = await withManifest(`kind: Deployment\n---\n${FLOW_CONTROL}`);
    expect(manifests?.map(({ kind }) => kind)).toEqual(['PriorityLevelConfiguration', 'FlowSchema']);
  });

  test("an exported default is left to the release's own", async () => {
    const annotated = "metadata:\n  annotations: { apf.kubernetes.io/autoupdate-spec: 'true' }";
    const { manifests } = await withManifest(FLOW_CONTROL.replace('metadata:', annotated));
    expect(manifests?.map(({ kind }) => kind)).toEqual(['FlowSchema']);
  });

  test.each([
    [
      FLOW_CONTROL.replace('handSize: 4', 'handSize: 40'),
      /m\.yaml:11:30: PriorityLevelConfiguration "pipelines": .*handSize/,
    ],
    [
      FLOW_CONTROL.replace('matchingPrecedence', 'matchingPrecendence'),
      /m\.yaml:19:3: .*"matchingPrecedence"/,
    ],
    [
      FLOW_CONTROL.replace('kind: FlowSchema', 'kind: Flowschema'),
      /m\.yaml:14:1: .*did you mean "FlowSchema"/,
    ],
    [
      `${FLOW_CONTROL}---\n${FLOW_CONTROL.replace('8000', '7000')}`,
      /FlowSchema "pipelines" is defined twice/,
    ],
    ['name: {{ include "x" . }}', /m\.yaml:1:7: is an unrendered Helm template/],
    ['kind: Deployment', /cluster\.yaml:2:13: this manifest holds none of the kinds/],
    ['', /"apf\/m.yaml" is empty/],
  ])("a manifest's errors name its own file (%#)", async (manifest, message) => {
    await expect(withManifest(manifest)).rejects.toThrow(message);
  });

  test('a profile file is inlined', async () => {
    const cluster = 'kubernetesVersion: 1.34\nclients: [{ name: a, profile: mine.yaml }]';
    const profile = 'apiVersion: stampede/v1\nkind: Profile\nextends: kopf\n';
    const { clients } = await loadFiles({ 'cluster.yaml': cluster, 'mine.yaml': profile });
    expect(clients?.[0].profile).toMatchObject({ extends: 'kopf' });
    await expect(loadFiles({ 'cluster.yaml': cluster, 'mine.yaml': `${profile}versoin: 1` })).rejects.toThrow(
      'mine.yaml:4:1: versoin: unknown field; did you mean "version"?',
    );
  });
});

test('the reference page names every modeled flag, and its examples load', () => {
  const page = readFileSync(packageFile('docs', 'cluster-file.md'), 'utf8');
  for (const flag of Object.values(MODELED_FLAGS).flat()) expect(page).toContain(`\`${flag}\``);
  const examples = [...page.matchAll(/```yaml\n([^`]*)```/g)].flatMap(([, text]) => parseDocuments(text));
  expect(examples.map(({ value }) => resolveCluster(parseCluster(value)).setup.nodes)).toEqual([500]);
});
