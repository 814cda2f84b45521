/** The FlowSchemas and priority levels that an apiserver creates for itself. */
import type { Release } from '../versions.ts';
import {
  FLOW_CONTROL_API_VERSION as apiVersion,
  type FlowSchema,
  type PriorityLevel,
  type ResourceRule,
  type Rule,
  type Subject,
} from './objects.ts';

function limited(
  name: string,
  shares: number,
  lendablePercent: number,
  queues = 0,
  handSize = 0,
): PriorityLevel {
  const queuing = { queues, handSize, queueLengthLimit: 50 };
  const limitResponse = queues === 0 ? { type: 'Reject' as const } : { type: 'Queue' as const, queuing };
  return {
    apiVersion,
    kind: 'PriorityLevelConfiguration',
    metadata: { name },
    spec: { type: 'Limited', limited: { nominalConcurrencyShares: shares, lendablePercent, limitResponse } },
  };
}

export const DEFAULT_LEVELS: readonly PriorityLevel[] = [
  {
    apiVersion,
    kind: 'PriorityLevelConfiguration',
    metadata: { name: 'exempt' },
    spec: { type: 'Exempt', exempt: { nominalConcurrencyShares: 0, lendablePercent: 0 } },
  },
  limited('leader-election', 10, 0, 16, 4),
  limited('node-high', 40, 25, 64, 6),
  limited('system', 30, 33, 64, 6),
  limited('workload-high', 40, 50, 128, 6),
  limited('workload-low', 100, 90, 128, 6),
  limited('global-default', 20, 50, 128, 6),
  limited('catch-all', 5, 0),
];

function schema(
  name: string,
  matchingPrecedence: number,
  level: string,
  type: 'ByUser' | 'ByNamespace' | null,
  subjects: readonly Subject[],
  requests: Omit<Rule, 'subjects'>,
): FlowSchema {
  return {
    apiVersion,
    kind: 'FlowSchema',
    metadata: { name },
    spec: {
      priorityLevelConfiguration: { name: level },
      matchingPrecedence,
      ...(type && { distinguisherMethod: { type } }),
      rules: [{ subjects, ...requests }],
    },
  };
}

const user = (name: string): Subject => ({ kind: 'User', user: { name } });
const group = (name: string): Subject => ({ kind: 'Group', group: { name } });
const systemAccount = (name: string): Subject => ({
  kind: 'ServiceAccount',
  serviceAccount: { namespace: 'kube-system', name },
});
const ANY = ['*'];
const locks = (apiGroup: string, ...resources: string[]): ResourceRule => ({
  verbs: ['get', 'create', 'update'],
  apiGroups: [apiGroup],
  resources,
  namespaces: ANY,
});

const EVERYONE = [group('system:unauthenticated'), group('system:authenticated')];
const NODES = [group('system:nodes')];
const CONTROLLER_MANAGER = user('system:kube-controller-manager');
const SCHEDULER = user('system:kube-scheduler');

const LEASE_LOCKS = locks('coordination.k8s.io', 'leases');
const EVERYTHING = {
  resourceRules: [{ verbs: ANY, apiGroups: ANY, resources: ANY, clusterScope: true, namespaces: ANY }],
  nonResourceRules: [{ verbs: ANY, nonResourceURLs: ANY }],
};
const PROBES = { nonResourceRules: [{ verbs: ['get'], nonResourceURLs: ['/healthz', '/readyz', '/livez'] }] };
const HEARTBEATS = {
  resourceRules: [
    {
      verbs: ANY,
      apiGroups: [''],
      resources: ['nodes', 'nodes/status'],
      clusterScope: true,
      namespaces: ANY,
    },
    { ...LEASE_LOCKS, verbs: ANY },
  ],
};

// prettier-ignore
const SCHEMAS = [
  schema('exempt',                       1,     'exempt',          null,          [group('system:masters')],         EVERYTHING),
  schema('probes',                       2,     'exempt',          null,          EVERYONE,                          PROBES),
  schema('system-leader-election',       100,   'leader-election', 'ByUser',      [CONTROLLER_MANAGER, SCHEDULER, systemAccount('*')], { resourceRules: [LEASE_LOCKS] }),
  schema('system-node-high',             400,   'node-high',       'ByUser',      NODES,                             HEARTBEATS),
  schema('system-nodes',                 500,   'system',          'ByUser',      NODES,                             EVERYTHING),
  schema('kube-controller-manager',      800,   'workload-high',   'ByNamespace', [CONTROLLER_MANAGER],              EVERYTHING),
  schema('kube-scheduler',               800,   'workload-high',   'ByNamespace', [SCHEDULER],                       EVERYTHING),
  schema('kube-system-service-accounts', 900,   'workload-high',   'ByNamespace', [systemAccount('*')],              EVERYTHING),
  schema('service-accounts',             9000,  'workload-low',    'ByUser',      [group('system:serviceaccounts')], EVERYTHING),
  schema('global-default',               9900,  'global-default',  'ByUser',      EVERYONE,                          EVERYTHING),
  schema('catch-all',                    10000, 'catch-all',       'ByUser',      EVERYONE,                          EVERYTHING),
];

const LEGACY_LOCK_SCHEMAS = [
  schema(
    'endpoint-controller',
    150,
    'workload-high',
    'ByUser',
    [
      CONTROLLER_MANAGER,
      systemAccount('endpoint-controller'),
      systemAccount('endpointslicemirroring-controller'),
    ],
    { resourceRules: [locks('', 'endpoints')] },
  ),
  schema('workload-leader-election', 200, 'leader-election', 'ByUser', [systemAccount('*')], {
    resourceRules: [locks('', 'endpoints', 'configmaps'), LEASE_LOCKS],
  }),
];

export function defaultSchemas(release: Release): readonly FlowSchema[] {
  return release.legacyLockSchemas ? [...SCHEMAS, ...LEGACY_LOCK_SCHEMAS] : SCHEMAS;
}
