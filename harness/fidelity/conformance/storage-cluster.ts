/** The cluster that a storage episode was recorded on. */
import { flowControlConfig } from '../../../model/apf/config.ts';
import type { Setup } from '../../../model/setup.ts';
import { labSetup } from './model-lab.ts';
import type { StorageSetup } from './storage-steps.ts';

/** The resources that episodes name, by the name that the model has for each. */
export const RESOURCES: ReadonlyMap<string, string> = new Map([
  ['configmaps', 'configmaps'],
  ['secrets', 'secrets'],
  ['events', 'events'],
  ['events.events.k8s.io', 'events'],
  ['leases', 'leases.coordination.k8s.io'],
  ['widgets', 'widgets.crd.example.com'],
  ['gadgets', 'gadgets.extension.example.com'],
]);

/** Only its text is used: it tells the second store from the first. */
const SECOND_STORE = 'http://events-etcd:2379';

export function storageSetupOf(kubernetes: string, recorded: StorageSetup): Setup {
  const named = Object.entries(recorded.apiserver).map(([flag, value]) => [
    flag,
    String(value).replace(/\$EVENTS\d?/g, SECOND_STORE),
  ]);
  const empty = { objects: 0, writesPerSecond: 0, createsPerSecond: 0 };
  const cluster = {
    kubernetesVersion: kubernetes,
    // Nothing supervised the recorded server, so no outage got it killed.
    apiServers: { flags: Object.fromEntries(named), livenessProbe: { exclude: ['etcd'] } },
    resources: {
      ...Object.fromEntries(
        ['pods', 'services', 'configmaps', 'secrets', 'events'].map((name) => [name, empty]),
      ),
      'widgets.crd.example.com': { ...empty, servedBy: 'crd' },
      // The recorded backend was a stub that had an object of every name.
      'gadgets.extension.example.com': { ...empty, objects: 1000, servedBy: 'aggregated' },
    },
  };
  const withEtcd = (flags: object, members: number, manifests: object[] = []): Setup =>
    labSetup({ ...cluster, manifests, etcd: { version: recorded.etcdVersion, members, flags } });
  const second = withEtcd(recorded.eventsEtcd ?? {}, 1);
  const core = withEtcd(
    recorded.coreEtcd,
    recorded.coreMembers,
    tenantManifests(second, recorded.tenantSeats),
  );
  return {
    ...core,
    stores: core.stores.map((store, index) => (store.role === 'override' ? second.stores[index] : store)),
  };
}

/** A level for the user `tenant`, with no queue and the fewest shares that give it `seats`. */
function tenantManifests({ server }: Setup, seats: number | undefined): object[] {
  if (seats === undefined) return [];
  const { levels } = flowControlConfig({ release: server.behavior.release });
  const others = levels.reduce((sum, { shares }) => sum + shares, 0);
  const shares = Math.floor(((seats - 1) * others) / (server.flowControl.totalSeats - (seats - 1))) + 1;
  const object = { apiVersion: 'flowcontrol.apiserver.k8s.io/v1', metadata: { name: 'tenant' } };
  const limited = {
    nominalConcurrencyShares: shares,
    borrowingLimitPercent: 0,
    limitResponse: { type: 'Reject' },
  };
  const rule = {
    subjects: [{ kind: 'User', user: { name: 'tenant' } }],
    resourceRules: [
      { verbs: ['*'], apiGroups: ['*'], resources: ['*'], namespaces: ['*'], clusterScope: true },
    ],
  };
  return [
    { ...object, kind: 'PriorityLevelConfiguration', spec: { type: 'Limited', limited } },
    {
      ...object,
      kind: 'FlowSchema',
      spec: { priorityLevelConfiguration: { name: 'tenant' }, rules: [rule] },
    },
  ];
}
