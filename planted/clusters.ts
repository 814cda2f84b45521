/** Ordinary clusters: the example, and the example with one usual difference. Every search setting is the default. */
import type { Cluster } from '../harness/config/cluster/cluster.ts';
import { loadCluster, parseCluster } from '../harness/config/cluster/load.ts';
import { packageFile } from '../harness/io/package-root.ts';

const VARIANTS = {
  example: (): object => ({}),
  // One write for each node cannot fill a flow's queues.
  'fewer nodes': (): object => ({ nodes: 100 }),
  // Here a list costs far more memory, so that too many at once can do harm.
  '1.30': (): object => ({ kubernetesVersion: '1.30' }),
  // A flood fits only while lists are streamed and the heap is held down.
  'little memory': ({ apiServers }: Cluster): object => ({
    apiServers: { ...apiServers, memory: '3Gi', env: { GOMEMLIMIT: '2200MiB' } },
  }),
  // From 1.35 a server's own informers wait for the example's large caches too, which would hide a broken hook.
  'hook on 1.34': ({ apiServers }: Cluster): object => ({
    kubernetesVersion: '1.34',
    apiServers: { ...apiServers, flags: { 'feature-gates': 'WatchCacheInitializationPostStartHook=true' } },
  }),
  // From 1.34 the probes check the events store too, so its failure spreads even without a bug.
  'events store': ({ apiServers }: Cluster): object => ({
    kubernetesVersion: '1.33',
    apiServers: { ...apiServers, flags: { 'etcd-servers-overrides': '/events#https://events:2379' } },
  }),
  // With the default deadline, a leader gives up in a restart even without a bug.
  'patient leader': ({ clients = [] }: Cluster): object => ({
    clients: clients.map((client) =>
      client.leaderElection
        ? { ...client, profile: { leaderElection: { leaseDuration: '65s', renewDeadline: '60s' } } }
        : client,
    ),
  }),
  'no pings': (): object => ({
    nodes: 10,
    clients: [{ name: 'operator', profile: 'kopf', informers: [{ resource: 'services' }] }],
  }),
  // Each list would need an hour to be read. Ended after a minute, they hold four of the ten seats on average.
  'stalled readers': (): object => ({
    nodes: 2,
    apiServers: { count: 1, flags: { 'enable-priority-and-fairness': false, 'max-requests-inflight': 10 } },
    resources: { secrets: { objects: 400, objectSize: '100k' } },
    clients: [
      { name: 'backup', replicas: 12, bandwidth: '10k', polls: [{ resource: 'secrets', interval: '3m' }] },
      { name: 'controller', profile: { informer: { start: 'list' } }, informers: [{ resource: 'pods' }] },
    ],
  }),
  // Before 1.35 a first list is not streamed, and only its selector keeps it from etcd.
  'busy nodes': (): object => ({
    kubernetesVersion: '1.34',
    nodes: 20,
    apiServers: { count: 1 },
    resources: { endpointslices: { objects: 500 }, 'pods.metrics.k8s.io': { servedBy: 'aggregated' } },
    clients: [{ name: 'operator', profile: 'controller-runtime', informers: [{ resource: 'services' }] }],
  }),
  // One sees every write and soon fails open. The other guards the pods of every namespace but its own.
  webhooks: ({ manifests = [] }: Cluster): object => ({
    manifests: [
      ...manifests,
      webhookIn('audit', '*', { failurePolicy: 'Ignore', timeoutSeconds: 1 }),
      webhookIn('policy', 'pods', {
        namespaceSelector: {
          matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['policy'] }],
        },
      }),
    ],
  }),
};

function webhookIn(namespace: string, resource: string, fields: object): object {
  const rules = [{ operations: ['*'], apiGroups: ['*'], resources: [resource] }];
  const clientConfig = { service: { namespace, name: 'webhook' } };
  return {
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: namespace },
    webhooks: [{ name: `${namespace}.example.com`, clientConfig, rules, ...fields }],
  };
}

/** Or the mended cluster of a counterexample, where only the bug's mechanism keeps it whole. */
export type ClusterName = keyof typeof VARIANTS | { readonly twinOf: string };

export async function clusterNamed(name: ClusterName = 'example'): Promise<Cluster> {
  if (typeof name === 'object') return loadCluster(packageFile('counterexamples', name.twinOf, 'twin.yaml'));
  const example = await loadCluster(packageFile('examples/production.yaml'));
  return parseCluster({ ...example, ...VARIANTS[name](example) });
}
