/** Made-up files in the shapes that the readers are given, at any size. */
import { readFileSync } from 'node:fs';
import { stringify } from 'yaml';
import { packageFile } from '../../harness/io/package-root.ts';
import type { Reading } from './read-once.ts';

const times = <Item>(count: number, make: (index: number) => Item): Item[] =>
  Array.from({ length: count }, (_, index) => make(index));
const hash = (index: number): string =>
  Math.imul(index + 1, 0x9e3779b1)
    .toString(16)
    .slice(-7);
const AT = '2026-01-05T10:00:00Z';

function metadata(name: string, index: number): object {
  const uid = `${hash(index)}0-4c44-ac50-4f15-ec199d09${hash(index).slice(-4)}`;
  return { name, uid, resourceVersion: String(1_000_000 + index), creationTimestamp: AT };
}

/** With two containers: 4.6 kB, and 13 kB as `kubectl get` indents it. */
export function pod(index: number): object {
  const app = `service-${index % 900}`;
  const image = (name: string): string => `registry.example.com/team/${name}:1.${index % 40}.0`;
  const probe = { httpGet: { path: '/healthz', port: 8080, scheme: 'HTTP' }, periodSeconds: 10 };
  const container = (name: string): object => ({
    name,
    image: image(name),
    imagePullPolicy: 'IfNotPresent',
    args: ['--port=8080', '--log-level=info', `--config=/etc/${name}/config.yaml`],
    env: times(8, (number) => ({ name: `SETTING_${number}`, value: `value-${hash(index + number)}` })),
    ports: [{ containerPort: 8080, name: 'http', protocol: 'TCP' }],
    livenessProbe: probe,
    readinessProbe: probe,
    resources: { limits: { memory: '512Mi' }, requests: { cpu: '100m', memory: '256Mi' } },
    terminationMessagePath: '/dev/termination-log',
    volumeMounts: times(3, (number) => ({ name: `volume-${number}`, mountPath: `/var/run/${number}` })),
  });
  const running = (name: string): object => ({
    name,
    image: image(name),
    imageID: `${image(name)}@sha256:${hash(index).repeat(9)}`,
    containerID: `containerd://${hash(index + 1).repeat(9)}`,
    ready: true,
    restartCount: 0,
    state: { running: { startedAt: AT } },
  });
  const conditions = ['PodReadyToStartContainers', 'Initialized', 'Ready', 'ContainersReady', 'PodScheduled'];
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      ...metadata(`${app}-${hash(index)}`, index),
      namespace: `team-${index % 300}`,
      labels: { app, 'pod-template-hash': hash(index % 900) },
      annotations: { 'prometheus.io/scrape': 'true', 'checksum/config': hash(index % 900).repeat(9) },
      ownerReferences: [{ apiVersion: 'apps/v1', kind: 'ReplicaSet', controller: true, ...metadata(app, 0) }],
    },
    spec: {
      containers: [app, 'proxy'].map(container),
      nodeName: `node-${index % 5000}`,
      serviceAccountName: app,
      tolerations: ['not-ready', 'unreachable'].map((key) => ({
        key,
        effect: 'NoExecute',
        operator: 'Exists',
      })),
      volumes: times(3, (number) => ({
        name: `volume-${number}`,
        configMap: { name: app, defaultMode: 420 },
      })),
    },
    status: {
      phase: 'Running',
      podIP: `10.${(index >> 16) & 255}.${(index >> 8) & 255}.${index & 255}`,
      conditions: conditions.map((type) => ({
        type,
        status: 'True',
        lastProbeTime: null,
        lastTransitionTime: AT,
      })),
      containerStatuses: [app, 'proxy'].map(running),
    },
  };
}

export function node(index: number): object {
  const images = times(30, (number) => ({ names: [`example.com/app@sha256:${hash(number).repeat(9)}`] }));
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { ...metadata(`node-${index}`, index), labels: { 'kubernetes.io/os': 'linux' } },
    status: { capacity: { cpu: '16', memory: '64Gi' }, nodeInfo: { kubeletVersion: 'v1.34.3' }, images },
  };
}

export function crd(index: number): object {
  const field = { type: 'string', description: 'What the field is for, at some length. '.repeat(4) };
  const properties = Object.fromEntries(times(150, (number) => [`field${number}`, field]));
  const [plural, group] = [`things${index}`, 'example.com'];
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: metadata(`${plural}.${group}`, index),
    spec: {
      group,
      names: { plural },
      versions: [{ name: 'v1', schema: { openAPIV3Schema: { properties } } }],
    },
  };
}

const listOf = (items: object[]): object => ({ apiVersion: 'v1', items, kind: 'List' });
const asJson = (value: object): string => JSON.stringify(value, null, 4);
const asYaml = (value: object): string => stringify(value, { aliasDuplicateObjects: false });

function cluster(clients: number): object {
  const client = (index: number): object => ({
    name: `operator-${index}`,
    replicas: 2,
    informers: [{ resource: 'pods' }, { resource: 'nodes' }],
  });
  return { kubernetesVersion: '1.34', nodes: 100, clients: times(clients, client) };
}

function scrape(resources: number): string {
  const series = (index: number): string[] => [
    `apiserver_storage_objects{resource="things${index}.example.com"} ${index}`,
    ...times(
      100,
      (le) => `apiserver_request_duration_seconds_bucket{resource="things${index}",le="${le}"} 7`,
    ),
  ];
  return times(resources, series).flat().join('\n');
}

function merged(parts: number): string {
  const stored = JSON.parse(
    readFileSync(packageFile('harness/report/testing/result-v1.json'), 'utf8'),
  ) as object;
  const one = { ...stored, parts: undefined };
  return asJson({ ...one, parts: times(parts, () => one) });
}

export interface Input {
  readonly reader: Reading['reader'];
  readonly usual: number;
  readonly make: (size: number) => string;
}

export const INPUTS: Readonly<Record<string, Input>> = {
  'clients in a cluster file': { reader: 'cluster', usual: 100, make: (size) => asYaml(cluster(size)) },
  'commands in a scenario': {
    reader: 'scenario',
    usual: 100,
    make: (size) =>
      asJson({
        seed: 1,
        cluster: cluster(size / 10),
        commands: times(size, () => ({ type: 'wait', seconds: 1 })),
      }),
  },
  'parts of a stored result': { reader: 'result', usual: 10, make: merged },
  'Nodes as JSON': { reader: 'import', usual: 500, make: (size) => asJson(listOf(times(size, node))) },
  'Nodes as YAML': { reader: 'import', usual: 500, make: (size) => asYaml(listOf(times(size, node))) },
  'CRDs as JSON': { reader: 'import', usual: 90, make: (size) => asJson(listOf(times(size, crd))) },
  'CRDs as YAML documents': {
    reader: 'import',
    usual: 90,
    make: (size) => times(size, crd).map(asYaml).join('---\n'),
  },
  'resources in a scrape': { reader: 'import', usual: 300, make: scrape },
  'characters in a label': {
    reader: 'import',
    usual: 20_000,
    make: (size) => `apiserver_storage_objects{resource="pods",note="${'x'.repeat(size)}"} 5\n`,
  },
  'flags in a command line': {
    reader: 'import',
    usual: 1000,
    make: (size) => `kube-apiserver ${times(size, (index) => `--flag-${index}=1`).join(' \\\n')}`,
  },
  'blank lines': { reader: 'import', usual: 20_000, make: (size) => `${'\n'.repeat(size)}--event-ttl=1h\n` },
};
