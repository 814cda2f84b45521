/** The clients that every cluster has. */
import type { ClientSetup, InformerSetup, ResourceSetup } from '../setup.ts';
import type { Release } from '../versions.ts';
import { extend, type Profile } from './profile.ts';
import { clientGo } from './profiles/go.ts';

export const BUILT_IN_CLIENT_NAMES = [
  'kubelet',
  'kube-scheduler',
  'kube-controller-manager',
  'workload',
  'event-recorder',
  'outsider',
] as const;

export const COMPONENT_NAMES = ['kube-scheduler', 'kube-controller-manager'] as const;

export const LEASES = 'leases.coordination.k8s.io';

/** What the scheduler watches besides pods, where the cluster declares it. */
const SCHEDULER_WATCHES = [
  'nodes',
  'services',
  'namespaces',
  'persistentvolumes',
  'persistentvolumeclaims',
  'replicationcontrollers',
  'replicasets.apps',
  'statefulsets.apps',
  'poddisruptionbudgets.policy',
  'storageclasses.storage.k8s.io',
  'csinodes.storage.k8s.io',
  'csidrivers.storage.k8s.io',
  'csistoragecapacities.storage.k8s.io',
];

/** The scheduler and the controller manager turn compression off, since they are near their apiserver. */
const NEARBY = { encoding: 'protobuf', gzip: false } as const;

interface Surroundings {
  readonly release: Release;
  readonly kubeletRelease: Release;
  readonly resources: readonly ResourceSetup[];
  /** Beside each apiserver runs a scheduler and a controller manager. */
  readonly serverCount: number;
}

export function resourceNamed(resources: readonly ResourceSetup[], name: string): number {
  return resources.findIndex((resource) => resource.name === name);
}

export function builtInClients(surroundings: Surroundings): ClientSetup[] {
  const profile = clientGo(surroundings.release);
  return [
    kubelet(surroundings),
    scheduler(surroundings),
    controllerManager(surroundings),
    builtIn('workload', 'system:serviceaccount:kube-system:workload', profile, { duty: 'workload' }),
    builtIn('event-recorder', 'event-recorder', profile, { duty: 'events', groups: ['system:nodes'] }),
    builtIn('outsider', 'outsider', profile, { duty: 'outsider' }),
  ];
}

function builtIn(
  name: (typeof BUILT_IN_CLIENT_NAMES)[number],
  user: string,
  profile: Profile,
  own: Partial<ClientSetup>,
): ClientSetup {
  return {
    name,
    replicas: 1,
    profile,
    user,
    groups: [],
    leaderElection: false,
    floods: false,
    watchEventsPerSecond: 0,
    bytesPerSecond: 0,
    informers: [],
    polls: [],
    writes: [],
    ...own,
  };
}

function informersOn(
  resources: readonly ResourceSetup[],
  watched: (resource: ResourceSetup) => boolean,
): InformerSetup[] {
  return resources.flatMap((resource, index) => (watched(resource) ? [{ resource: index }] : []));
}

function kubelet({ kubeletRelease, resources }: Surroundings): ClientSetup {
  const services = resourceNamed(resources, 'services');
  const profile = extend(clientGo(kubeletRelease), { requests: { encoding: 'protobuf' } });
  return builtIn('kubelet', 'system:node:$(NODE_NAME)', profile, {
    duty: 'kubelet',
    replicas: 'per-node',
    qps: 50,
    burst: 100,
    informers: [
      { resource: resourceNamed(resources, 'pods'), fieldSelector: 'spec.nodeName=$(NODE_NAME)' },
      { resource: resourceNamed(resources, 'nodes'), fieldSelector: 'metadata.name=$(NODE_NAME)' },
      kubeletRelease.kubeletSelectsServices
        ? { resource: services, fieldSelector: 'spec.clusterIP!=None' }
        : { resource: services },
    ],
  });
}

function scheduler({ release, resources, serverCount }: Surroundings): ClientSetup {
  const profile = extend(clientGo(release), { requests: NEARBY, leaderElection: { standbyWatches: true } });
  const unfinished = 'status.phase!=Succeeded,status.phase!=Failed';
  return builtIn('kube-scheduler', 'system:kube-scheduler', profile, {
    replicas: serverCount,
    qps: 50,
    burst: 100,
    leaderElection: true,
    informers: [
      { resource: resourceNamed(resources, 'pods'), fieldSelector: unfinished },
      ...informersOn(resources, ({ name }) => SCHEDULER_WATCHES.includes(name)),
    ],
  });
}

/** Its garbage collector watches everything but events; its node controller needs the leases. */
function controllerManager({ release, resources, serverCount }: Surroundings): ClientSetup {
  const profile = extend(clientGo(release), {
    requests: NEARBY,
    informer: { start: release.controllerManagerWatchList ? 'watch-list' : 'list' },
    leaderElection: { release: 'none' },
  });
  const watched = ({ name, cached }: ResourceSetup): boolean =>
    name === LEASES || name === 'nodes' || (cached && name !== 'events');
  return builtIn('kube-controller-manager', 'system:kube-controller-manager', profile, {
    duty: 'node-controller',
    replicas: serverCount,
    qps: 20,
    burst: 30,
    leaderElection: true,
    informers: informersOn(resources, watched),
  });
}
