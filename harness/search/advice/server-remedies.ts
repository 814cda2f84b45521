/** Changes to the apiservers and to etcd. */
import { exceedsReply, wholeRange } from '../../../model/etcd/range.ts';
import { GIB, MILLISECOND, MINUTE } from '../../../model/kernel/units.ts';
import { RELEASE_NAMES, releaseOf, type GateName } from '../../../model/versions.ts';
import { listed } from '../../../text/words.ts';
import { ADVISED_QUOTA } from '../../config/cluster/flags/etcd.ts';
import { DEFAULTS } from '../../config/cluster/sizing.ts';
import { setEtcdFlags, setServerFlags, type Candidate, type Proposer } from './remedy.ts';

const NEWEST = RELEASE_NAMES[RELEASE_NAMES.length - 1];
const PROTECTIVE_GATES: readonly GateName[] = [
  'ResilientWatchCacheInitialization',
  'WatchCacheInitializationPostStartHook',
  'ConsistentListFromCache',
  'ListFromCacheSnapshot',
  'ConsistentListFromCacheSkipTimeoutFallback',
];
const CONCURRENT_FILL_GATES: readonly GateName[] = [
  'ConcurrentWatchObjectDecode',
  'WatchListClient',
  'WatchList',
];

function when(applies: boolean, title: string, apply: Candidate['apply']): Candidate[] {
  return applies ? [{ title, apply }] : [];
}

/** The next release, which is all that one upgrade may take, and the newest. */
export const newerRelease: Proposer = ({ setup }) => {
  const newer = RELEASE_NAMES.slice(RELEASE_NAMES.indexOf(setup.server.behavior.release.name) + 1);
  return newer
    .filter((release, place) => place === 0 || release === NEWEST)
    .map((release) => ({
      title: `Upgrade to Kubernetes ${release}${releaseOf(release).evidence === 'source' ? ', which is modeled from source alone' : ''}`,
      apply(cluster) {
        cluster.kubernetesVersion = release;
        if (cluster.kubelet?.version !== undefined) cluster.kubelet.version = release;
      },
    }));
};

export const featureGate: Proposer = ({ setup }) => {
  const { release, gates } = setup.server.behavior;
  // Only a fill that streams decodes concurrently.
  const concurrentFill = release.cacheMayStreamItsFill ? [CONCURRENT_FILL_GATES] : [];
  return [...PROTECTIVE_GATES.map((gate) => [gate]), ...concurrentFill].flatMap((together) => {
    const off = together.filter((gate) => !gates[gate]);
    const possible = off.length > 0 && off.every((gate) => release.gates[gate] !== '-');
    return when(
      possible,
      `Turn on the feature ${off.length > 1 ? 'gates' : 'gate'} ${listed(off)}`,
      (cluster) => {
        const written = cluster.apiServers?.flags?.['feature-gates']?.split(',') ?? [];
        const others = written.filter(
          (setting) => setting !== '' && !off.some((gate) => setting.includes(`${gate}=`)),
        );
        setServerFlags(cluster, {
          'feature-gates': [...others, ...off.map((gate) => `${gate}=true`)].join(','),
        });
      },
    );
  });
};

export const newerEtcd: Proposer = ({ setup }) =>
  when(!setup.server.behavior.etcdCapable, `Upgrade etcd to ${DEFAULTS.etcdVersion}`, (cluster) => {
    (cluster.etcd ??= {}).version = DEFAULTS.etcdVersion;
  });

/** For a resource whose fill no other etcd can send. */
export const streamingEtcd: Proposer = ({ setup: { server, resources } }) =>
  when(
    server.behavior.gates.EtcdRangeStream &&
      !server.behavior.streamsRanges &&
      resources.some(({ objects, objectBytes }) => exceedsReply(wholeRange(objects), objectBytes)),
    'Upgrade etcd to 3.7, which streams large ranges',
    (cluster) => {
      (cluster.etcd ??= {}).version = '3.7.0';
    },
  );

export const longerReadinessWait: Proposer = ({ setup: { server } }) =>
  when(
    server.behavior.gates.WatchCacheInitializationPostStartHook &&
      server.storageInitializationTimeout < 3 * MINUTE,
    'Let the readiness hook wait 3 minutes for the caches',
    (cluster) => setServerFlags(cluster, { 'storage-initialization-timeout': '3m' }),
  );

export const moreMemory: Proposer = ({ setup }) => {
  const memory = `${Math.ceil((4 * setup.server.memoryBytes) / GIB)}Gi`;
  return when(true, `Give each apiserver ${memory} of memory`, (cluster) => {
    (cluster.apiServers ??= {}).memory = memory;
  });
};

export const moreCores: Proposer = ({ setup }) => {
  const cpu = 2 * setup.server.cpu;
  return when(true, `Give each apiserver ${cpu} cores`, (cluster) => {
    (cluster.apiServers ??= {}).cpu = cpu;
  });
};

export const eventsStore: Proposer = ({ setup }) =>
  when(
    setup.resources.some(({ name, store }) => name === 'events' && store === 0),
    'Keep events in an etcd of their own',
    (cluster) => {
      const others = cluster.apiServers?.flags?.['etcd-servers-overrides'] || [];
      setServerFlags(cluster, {
        'etcd-servers-overrides': [others, '/events#https://etcd-events:2379'].flat().join(','),
      });
    },
  );

export const walDisk: Proposer = ({ setup }) =>
  when(setup.stores[0].walDisk === null, "Give etcd's WAL a disk of its own", (cluster) =>
    setEtcdFlags(cluster, { 'wal-dir': '/var/lib/etcd-wal' }),
  );

export const longerElectionTimeout: Proposer = ({ setup }) =>
  when(
    setup.stores[0].electionTimeout < 2500 * MILLISECOND,
    "Lengthen etcd's election timeout to 2.5 s",
    (cluster) => setEtcdFlags(cluster, { 'heartbeat-interval': '250', 'election-timeout': '2500' }),
  );

export const largerQuota: Proposer = ({ setup: { stores } }) =>
  when(
    stores[0].quotaBytes > 0 && stores[0].quotaBytes < ADVISED_QUOTA,
    "Raise etcd's quota to 8 GiB",
    (cluster) => setEtcdFlags(cluster, { 'quota-backend-bytes': String(ADVISED_QUOTA) }),
  );

export const compaction: Proposer = ({ setup }) =>
  when(setup.server.compactionInterval === 0, 'Let the apiserver compact etcd every 5 minutes', (cluster) =>
    setServerFlags(cluster, { 'etcd-compaction-interval': '5m' }),
  );

/** Moves the group of the largest custom resource, since an APIService takes a whole group. */
export const aggregatedServer: Proposer = ({ setup }) => {
  const custom = setup.resources.filter(({ servedBy }) => servedBy === 'crd');
  const [largest] = custom.sort(
    (one, other) => other.objects * other.objectBytes - one.objects * one.objectBytes,
  );
  return when(custom.length > 0, `Serve ${largest?.group} from an aggregated API server`, (cluster) => {
    for (const [name, resource] of Object.entries(cluster.resources ?? {})) {
      if (name.slice(name.indexOf('.') + 1) === largest.group) resource.servedBy = 'aggregated';
    }
  });
};
