/** One flood of consistent pod lists, run again with one thing changed at a time. */
import { SECOND } from '../model/kernel/units.ts';
import { parseScenario, type Scenario } from '../harness/config/cluster/scenario-file.ts';
import { isRecord } from '../harness/io/yaml.ts';
import { count } from '../text/words.ts';
import type { Measures } from './measures.ts';
import { play } from './play.ts';

export const CASCADE_SCENARIO = 'cascade.yaml';
/** Near the tipping point one run could be luck. */
export const CASCADE_SEEDS = 3;

/** Each figure is the worst over the seeds. */
export interface CascadeRun {
  readonly change: string;
  /** Merged into the scenario's cluster. A list replaces the one that was there. */
  readonly patch: Record<string, unknown>;
  /** `cascade` is nodes past their grace period and leaders lost, with every seed. `partial` is any less. */
  readonly outcome: 'cascade' | 'partial' | 'none';
  readonly podCopies: number;
  readonly slowestWriteSeconds: number;
  readonly elections: number;
  readonly failedLeaseRequests: number;
  readonly silentNodes: number;
  readonly leadersLost: number;
  readonly serversKilled: number;
}

const FLOW_CONTROL = 'flowcontrol.apiserver.k8s.io/v1';
const CONFINED = { apiVersion: FLOW_CONTROL, metadata: { name: 'dashboard' } };
const CONFINEMENT = [
  {
    ...CONFINED,
    kind: 'PriorityLevelConfiguration',
    spec: {
      type: 'Limited',
      limited: { nominalConcurrencyShares: 2, borrowingLimitPercent: 0, limitResponse: { type: 'Reject' } },
    },
  },
  {
    ...CONFINED,
    kind: 'FlowSchema',
    spec: {
      priorityLevelConfiguration: { name: 'dashboard' },
      rules: [
        {
          subjects: [{ kind: 'ServiceAccount', serviceAccount: { namespace: 'default', name: 'dashboard' } }],
          resourceRules: [{ verbs: ['list'], apiGroups: [''], resources: ['pods'], clusterScope: true }],
        },
      ],
    },
  },
];

const OLD_ETCD = { version: '3.5.12' };
const withFlags = (flags: Record<string, unknown>): Record<string, unknown> => ({ apiServers: { flags } });

function changesTo({ cluster: { clients = [] } }: Scenario): [string, Record<string, unknown>][] {
  const atVersionZero = clients.map((client) => ({
    ...client,
    polls: client.polls?.map((poll) => ({ ...poll, resourceVersion: '0' })),
  }));
  return [
    ['None', {}],
    ['Kubernetes 1.31', { kubernetesVersion: '1.31' }],
    ['Kubernetes 1.37', { kubernetesVersion: '1.37' }],
    ['Kubernetes 1.33 on etcd 3.5.12', { kubernetesVersion: '1.33', etcd: OLD_ETCD }],
    ['Kubernetes 1.37 on etcd 3.5.12', { kubernetesVersion: '1.37', etcd: OLD_ETCD }],
    [
      'The same, with lists priced by count, not size',
      {
        kubernetesVersion: '1.37',
        etcd: OLD_ETCD,
        ...withFlags({ 'feature-gates': 'SizeBasedListCostEstimate=false' }),
      },
    ],
    ['The dashboard lists at resourceVersion "0"', { clients: atVersionZero }],
    ['A FlowSchema confines the dashboard', { manifests: CONFINEMENT }],
    ['Flow control off', withFlags({ 'enable-priority-and-fairness': false })],
    ['Twice the seats', withFlags({ 'max-requests-inflight': 800, 'max-mutating-requests-inflight': 400 })],
    ['A WAL disk', { etcd: { walDisk: { fsync: '500us', throughput: '1G' } } }],
    ['An etcd for events', withFlags({ 'etcd-servers-overrides': '/events#https://etcd-events:2379' })],
    ['etcd with 16 cores', { etcd: { cpu: 16 } }],
    ['etcd with 32Gi of memory', { etcd: { memory: '32Gi' } }],
    ['apiservers with 16Gi of memory', { apiServers: { memory: '16Gi' } }],
  ];
}

export function measureCascade(scenario: Scenario): CascadeRun[] {
  return changesTo(scenario).map(([change, patch]) => {
    const changed = parseScenario(merged(scenario, { cluster: patch }));
    const runs = Array.from(
      { length: CASCADE_SEEDS },
      (_, index) =>
        play({ ...changed, seed: changed.seed + index }, { samples: true, untilCaughtUp: true }).measures,
    );
    const worst = (figure: (measures: Measures) => number): number => Math.max(...runs.map(figure));
    const isHarmed = worst(({ silentNodes, leadersLost }) => silentNodes.size + leadersLost) > 0;
    return {
      change,
      patch,
      outcome: runs.every(isCascade) ? 'cascade' : isHarmed ? 'partial' : 'none',
      podCopies: Math.round(worst(({ podCopies }) => podCopies)),
      slowestWriteSeconds: worst(({ slowestWrite }) => slowestWrite) / SECOND,
      elections: worst(({ elections }) => elections),
      failedLeaseRequests: worst(({ nodeLeases }) => nodeLeases.failed),
      silentNodes: worst(({ silentNodes }) => silentNodes.size),
      leadersLost: worst(({ leadersLost }) => leadersLost),
      serversKilled: worst(({ serversKilled }) => serversKilled),
    };
  });
}

export function isCascade({ silentNodes, leadersLost }: Measures): boolean {
  return silentNodes.size > 0 && leadersLost > 0;
}

export function describeHarm({ podCopies, silentNodes, leadersLost }: Measures): string {
  return (
    `etcd scanned ${count(podCopies, 'copy', 'copies')} of the pods; ` +
    `${count(silentNodes.size, 'node')} missed the grace period, and ${count(leadersLost, 'leader')} lost the lease`
  );
}

function merged(base: unknown, patch: unknown): unknown {
  if (!isRecord(base) || !isRecord(patch)) return patch;
  const changed = Object.entries(patch).map(([key, value]) => [key, merged(base[key], value)]);
  return { ...base, ...Object.fromEntries(changed) };
}
