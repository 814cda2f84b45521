/** Objects as real clusters have them. The server adds their defaults and `managedFields`. */
import { randomBytes } from 'node:crypto';
import type { KubeObject } from '../../../harness/lab/servers/client.ts';

/** Each copy of a specimen gets text of the same length in place of these. */
export const MARKS = {
  number: '9876543',
  node: 'node-98765',
  /** Shared by the ten replicas of one application. */
  application: 'aaaaffffaaaa',
  /** Different in every copy. */
  unique: 'c0ffee'.repeat(6),
  /** What an update changes. */
  edit: 'edit-0000000',
};

export interface Specimen {
  readonly resource: string;
  /** The URL of its collection, in its namespace if it has one. */
  readonly url: string;
  /** Its key in etcd, up to its name. */
  readonly key: string;
  readonly object: KubeObject;
  /** Written afterwards, by another field manager. */
  readonly status?: object;
}

const { number, node, application, unique, edit } = MARKS;
const TIME = '2026-03-01T10:00:00Z';
const IMAGE = `registry.example.com/shop/${application}:1.4.2`;
const times = <Value>(length: number, make: (index: number) => Value): Value[] =>
  Array.from({ length }, (_, index) => make(index));

const labels = {
  'app.kubernetes.io/name': `shop-${application}`,
  'app.kubernetes.io/managed-by': 'Helm',
  'pod-template-hash': application,
};

function metadata(name = `shop-${number}`): KubeObject['metadata'] {
  return { name, labels, annotations: { 'example.com/revision': edit } };
}

function container(index: number, variables: number): object {
  const probe = { httpGet: { path: '/healthz', port: 8080 + index }, periodSeconds: 10 };
  const size = { cpu: '250m', memory: '256Mi' };
  return {
    name: `container-${index}`,
    image: IMAGE,
    ports: [{ name: `http-${index}`, containerPort: 8080 + index }],
    env: times(variables, (place) => ({ name: `SHOP_SETTING_${place}`, value: `${application}-${place}` })),
    resources: { requests: size, limits: size },
    volumeMounts: [{ name: 'kube-api-access', mountPath: '/var/run/secrets/kubernetes.io/serviceaccount' }],
    ...(variables > 0 && {
      livenessProbe: probe,
      readinessProbe: probe,
      securityContext: { runAsNonRoot: true, capabilities: { drop: ['ALL'] } },
    }),
  };
}

function podSpec(containers: number, variables: number): object {
  const sources = [
    { serviceAccountToken: { path: 'token', expirationSeconds: 3607 } },
    { configMap: { name: 'kube-root-ca.crt', items: [{ key: 'ca.crt', path: 'ca.crt' }] } },
  ];
  return {
    containers: times(containers, (index) => container(index, variables)),
    serviceAccountName: 'shop',
    volumes: [{ name: 'kube-api-access', projected: { sources } }],
  };
}

function conditions(...types: string[]): object[] {
  return types.map((type) => ({ type, status: 'True', lastTransitionTime: TIME }));
}

function core(kind: string, object: Omit<KubeObject, 'apiVersion' | 'kind'>, status?: object): Specimen {
  const resource = `${kind.toLowerCase()}s`;
  return {
    resource,
    url: `/api/v1/namespaces/default/${resource}`,
    key: `/registry/${resource}/default/`,
    object: { apiVersion: 'v1', kind, metadata: metadata(), ...object },
    status,
  };
}

export function pod(containers: number, variables: number): Specimen {
  const owner = { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: `shop-${application}`, uid: application };
  const status = {
    phase: 'Running',
    conditions: conditions('Initialized', 'Ready', 'ContainersReady', 'PodScheduled'),
    hostIP: '10.1.2.3',
    podIP: '10.200.30.40',
    startTime: TIME,
    containerStatuses: times(containers, (index) => ({
      name: `container-${index}`,
      ready: true,
      started: true,
      restartCount: 0,
      state: { running: { startedAt: TIME } },
      image: IMAGE,
      imageID: `${IMAGE}@sha256:${application.repeat(5)}`,
      containerID: `containerd://${unique}`,
    })),
  };
  const spec = { ...podSpec(containers, variables), nodeName: node };
  return core('Pod', { metadata: { ...metadata(), ownerReferences: [owner] }, spec }, status);
}

export function replicaSet(containers: number, variables: number): Specimen {
  const template = { metadata: { labels }, spec: podSpec(containers, variables) };
  const spec = { replicas: 10, selector: { matchLabels: labels }, template };
  return {
    resource: 'replicasets.apps',
    url: '/apis/apps/v1/namespaces/default/replicasets',
    key: '/registry/replicasets/default/',
    object: { apiVersion: 'apps/v1', kind: 'ReplicaSet', metadata: metadata(), spec },
  };
}

export function lease(): Specimen {
  const spec = { holderIdentity: node, leaseDurationSeconds: 40, renewTime: '2026-03-01T10:00:00.000000Z' };
  const ownerReferences = [{ apiVersion: 'v1', kind: 'Node', name: node, uid: unique }];
  const own = { name: node, annotations: { edit }, ownerReferences };
  return {
    resource: 'leases.coordination.k8s.io',
    url: '/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases',
    key: '/registry/leases/kube-node-lease/',
    object: { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: own, spec },
  };
}

export function machine(): Specimen {
  const capacity = { cpu: '16', memory: '64Gi', pods: '110', 'ephemeral-storage': '100Gi' };
  const status = {
    capacity,
    allocatable: capacity,
    conditions: conditions('MemoryPressure', 'DiskPressure', 'PIDPressure', 'Ready'),
    addresses: [{ type: 'Hostname', address: node }],
    images: times(30, (index) => ({ names: [`${IMAGE}@sha256:${unique}${index}`, IMAGE], sizeBytes: 1e8 })),
  };
  return {
    ...core('Node', { metadata: metadata(node) }, status),
    url: '/api/v1/nodes',
    key: '/registry/minions/',
  };
}

/** Keys and archives, which do not compress. */
export function secret(bytes: number): Specimen {
  return core('Secret', { data: { 'tls.key': randomBytes(bytes).toString('base64') } });
}

export function configMap(bytes: number): Specimen {
  return core('ConfigMap', { binaryData: { archive: randomBytes(bytes).toString('base64') } });
}

/** A custom resource that embeds a pod's spec, as those of many operators do. */
export function widget(containers: number, variables: number): Specimen {
  const spec = podSpec(containers, variables);
  return {
    resource: 'widgets.example.com',
    url: '/apis/example.com/v1/namespaces/default/widgets',
    key: '/registry/example.com/widgets/default/',
    object: { apiVersion: 'example.com/v1', kind: 'Widget', metadata: metadata(), spec },
  };
}

function schemaOf(value: unknown): object {
  const description = 'One sentence or two that say what the field is for, as generated definitions have.';
  if (Array.isArray(value)) {
    const example: unknown = typeof value[0] === 'object' ? Object.assign({}, ...value) : value[0];
    return { type: 'array', description, items: schemaOf(example) };
  }
  if (typeof value !== 'object' || value === null) return { type: typeof value, description };
  const fields = Object.entries(value).map(([name, field]) => [name, schemaOf(field)]);
  return { type: 'object', description, properties: Object.fromEntries(fields) };
}

/** Of widgets, with a schema of about 50 fields. */
export function definition(group = 'example.com'): KubeObject {
  const schema = { openAPIV3Schema: schemaOf({ spec: podSpec(1, 1) }) };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `widgets.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { plural: 'widgets', kind: 'Widget' },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  };
}
