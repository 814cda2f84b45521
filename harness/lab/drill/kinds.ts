/** The resources that the lab can fill with objects, and the least that makes each object valid. */
import type { ResourceSetup } from '../../../model/setup.ts';
import { LEASES } from '../../config/cluster/built-in-resources.ts';
import type { KubeObject } from '../servers/client.ts';

export interface Place {
  readonly name: string;
  readonly namespace: string;
  readonly node: string;
}

export interface Kind {
  readonly kind: string;
  readonly hasStatus: boolean;
  body(place: Place): object;
  /** What an update changes, for the real controller manager to see. */
  heartbeat?(): object;
}

const nodeIsReady = (): object => ({
  status: { conditions: [{ type: 'Ready', status: 'True', lastHeartbeatTime: new Date().toISOString() }] },
});
const renewal = (): object => ({ spec: { renewTime: new Date().toISOString().replace('Z', '000Z') } });

// Workloads are absent: the real controller manager would answer each with objects that the file never declared.
const BUILT_IN = new Map<string, Kind>(
  Object.entries({
    pods: {
      kind: 'Pod',
      hasStatus: true,
      body: ({ node }) => ({ spec: { nodeName: node, containers: [{ name: 'app', image: 'none' }] } }),
    },
    nodes: { kind: 'Node', hasStatus: true, body: nodeIsReady, heartbeat: nodeIsReady },
    services: {
      kind: 'Service',
      hasStatus: true,
      body: () => ({ spec: { type: 'ExternalName', externalName: 'service.invalid' } }),
    },
    events: {
      kind: 'Event',
      hasStatus: false,
      body: ({ name, namespace }) => ({ involvedObject: { kind: 'Pod', name, namespace } }),
    },
    [LEASES]: { kind: 'Lease', hasStatus: false, body: renewal, heartbeat: renewal },
    configmaps: { kind: 'ConfigMap', hasStatus: false, body: () => ({}) },
    secrets: { kind: 'Secret', hasStatus: false, body: () => ({}) },
  } satisfies Record<string, Kind>),
);

export function labCanHold({ name, servedBy }: Pick<ResourceSetup, 'name' | 'servedBy'>): boolean {
  return servedBy === 'crd' || (servedBy === 'built-in' && BUILT_IN.has(name));
}

export function kindOf({ name, plural }: ResourceSetup): Kind {
  return BUILT_IN.get(name) ?? { kind: `Of${plural.replaceAll('-', '')}`, hasStatus: true, body: () => ({}) };
}

export function apiVersionOf({ group }: ResourceSetup): string {
  return group === '' ? 'v1' : `${group}/v1`;
}

export function definitionOf(resource: ResourceSetup): KubeObject {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    // A group under k8s.io is refused without this.
    metadata: { name: resource.name, annotations: { 'api-approved.kubernetes.io': 'unapproved' } },
    spec: {
      group: resource.group,
      scope: resource.namespaces > 0 ? 'Namespaced' : 'Cluster',
      names: { plural: resource.plural, kind: kindOf(resource).kind },
      versions: [{ name: 'v1', served: true, storage: true, schema, subresources: { status: {} } }],
    },
  };
}
