/** The one table of what differs between Kubernetes releases. Nothing else compares version numbers. */
import { SECOND, type Micros } from './kernel/units.ts';

export const RELEASE_NAMES = ['1.30', '1.31', '1.32', '1.33', '1.34', '1.35', '1.36', '1.37'] as const;
export type ReleaseName = (typeof RELEASE_NAMES)[number];

/** How often a kubelet renews its lease, in every release. */
export const NODE_LEASE_RENEWAL = 10 * SECOND;

/** Capitals are locked, `-` is a gate that does not exist yet, and `gone` keeps its last value. */
export type GateState = 'on' | 'off' | 'ON' | 'OFF' | '-' | 'gone';

// prettier-ignore
const GATES = {
  //                                           1.30   1.31   1.32   1.33   1.34   1.35   1.36    1.37
  ResilientWatchCacheInitialization:          ['-',   'on',  'on',  'on',  'ON',  'ON',  'ON',   'gone'],
  WatchCacheInitializationPostStartHook:      ['-',   'off', 'off', 'off', 'off', 'off', 'on',   'ON'],
  ConsistentListFromCache:                    ['off', 'on',  'on',  'on',  'ON',  'ON',  'ON',   'gone'],
  ConsistentListFromCacheSkipTimeoutFallback: ['-',   '-',   '-',   '-',   '-',   '-',   '-',    'off'],
  ListFromCacheSnapshot:                      ['-',   '-',   '-',   'off', 'on',  'on',  'on',   'on'],
  WatchList:                                  ['off', 'off', 'on',  'off', 'on',  'on',  'on',   'on'],
  WatchFromStorageWithoutResourceVersion:     ['off', 'off', 'off', 'OFF', 'OFF', 'OFF', 'gone', 'gone'],
  SeparateCacheWatchRPC:                      ['on',  'on',  'on',  'off', 'off', 'off', 'OFF',  'OFF'],
  BtreeWatchCache:                            ['-',   '-',   'on',  'ON',  'ON',  'ON',  'ON',   'gone'],
  DetectCacheInconsistency:                   ['-',   '-',   '-',   '-',   'on',  'on',  'on',   'on'],
  ConcurrentWatchObjectDecode:                ['-',   'off', 'off', 'off', 'off', 'off', 'off',  'on'],
  EtcdRangeStream:                            ['-',   '-',   '-',   '-',   '-',   '-',   '-',    'on'],
  WatchListCompression:                       ['-',   '-',   '-',   '-',   '-',   '-',   '-',    'on'],
  SizeBasedListCostEstimate:                  ['-',   '-',   '-',   '-',   'on',  'on',  'on',   'on'],
  StreamingCollectionEncodingToProtobuf:      ['-',   '-',   '-',   'on',  'ON',  'ON',  'ON',   'ON'],
} as const satisfies Record<string, readonly GateState[]>;

export type GateName = keyof typeof GATES;
export type Gates = Readonly<Record<GateName, boolean>>;
export const GATE_NAMES = Object.keys(GATES) as GateName[];

export interface Release {
  readonly name: ReleaseName;
  /** Whether real servers of this release were recorded, or it is known from upstream source only. */
  readonly evidence: 'recorded' | 'source';
  readonly gates: Readonly<Record<GateName, GateState>>;

  /** Consistent lists need an etcd that reports watch progress; 1.30 trusts the gate alone. */
  readonly checksEtcdSupport: boolean;
  /** A list with a limit can be served by the cache at a version other than "0". */
  readonly cacheServesLimits: boolean;
  /** A consistent list that the cache cannot catch up for is sent to etcd. */
  readonly staleListFallsBack: boolean;
  /** A warming cache's Retry-After grows with the time that it has been warming. */
  readonly warmingRetryAfterGrows: boolean;
  /** The ring's window follows `--request-timeout`. */
  readonly ringFollowsRequestTimeout: boolean;
  /** An exact list ahead of etcd gets 504, not a bare 500. */
  readonly futureExactListTimesOut: boolean;
  /** `/readyz` and `/livez` also check the stores of `--etcd-servers-overrides`. */
  readonly probesOverrideStores: boolean;

  /** Exempt load is set aside before the limited levels share out the seats. */
  readonly exemptSeatsSetAside: boolean;
  /** The defaults have the `endpoint-controller` and `workload-leader-election` schemas. */
  readonly legacyLockSchemas: boolean;
  readonly servesFlowControlV1beta3: boolean;
  /** A plain watch that begins with initial events is priced as a list. */
  readonly pricesInitialEvents: boolean;
  /** Object counts reach the work estimator. Before 1.30.10 they do not, and lists take one seat. */
  readonly estimatorSeesObjects: boolean;
  /** Open watches reach the work estimator. Before 1.30.4 they do not. */
  readonly estimatorSeesWatches: boolean;

  /** client-go starts an informer with a streaming list. */
  readonly clientWatchList: boolean;
  readonly controllerManagerWatchList: boolean;
  /** client-go's reflector resets its backoff every 2 minutes, even during a steady failure. */
  readonly backoffResetsPeriodically: boolean;
  /** The kubelet watches services with a field selector that leaves out headless ones. */
  readonly kubeletSelectsServices: boolean;
  /** client-go reads its lease before it releases it (recorded on 1.34, not on 1.30). */
  readonly leaseReleaseReadsFirst: boolean;
  readonly nodeGracePeriod: Micros;
}

/** A release's row. Without a patch number it describes the latest patch. */
export function releaseOf(name: ReleaseName, patch = Number.MAX_SAFE_INTEGER): Release {
  const column = RELEASE_NAMES.indexOf(name);
  const from = (first: ReleaseName): boolean => column >= RELEASE_NAMES.indexOf(first);
  const gates = Object.fromEntries(GATE_NAMES.map((gate) => [gate, GATES[gate][column]]));
  return {
    name,
    evidence: from('1.35') ? 'source' : 'recorded',
    gates: gates as Record<GateName, GateState>,
    checksEtcdSupport: from('1.31'),
    cacheServesLimits: from('1.31'),
    staleListFallsBack: from('1.31'),
    warmingRetryAfterGrows: from('1.33'),
    ringFollowsRequestTimeout: from('1.33'),
    futureExactListTimesOut: from('1.34'),
    probesOverrideStores: from('1.34'),
    exemptSeatsSetAside: from('1.31'),
    legacyLockSchemas: !from('1.34'),
    servesFlowControlV1beta3: !from('1.32'),
    pricesInitialEvents: from('1.35'),
    estimatorSeesObjects: from('1.31') || patch >= 10,
    estimatorSeesWatches: from('1.31') || patch >= 4,
    clientWatchList: from('1.35'),
    controllerManagerWatchList: name === '1.32' || from('1.34'),
    backoffResetsPeriodically: from('1.36'),
    kubeletSelectsServices: from('1.31'),
    leaseReleaseReadsFirst: from('1.34'),
    nodeGracePeriod: (from('1.32') ? 50 : 40) * SECOND,
  };
}

/** Reads `1.34`, `v1.34.3` or `v1.33.4-eks-1`. Undefined for anything else, or an unknown release. */
export function parseRelease(version: string): Release | undefined {
  const [, minor, patch] = /^v?(1\.\d+)(?:\.(\d+))?(?:[-+].*)?$/.exec(version.trim()) ?? [];
  const name = RELEASE_NAMES.find((known) => known === minor);
  return name && releaseOf(name, patch === undefined ? undefined : Number(patch));
}

/** The gates in force: the release's defaults, under what `--feature-gates` sets. */
export function gatesOf(release: Release, set: Readonly<Record<string, boolean>> = {}): Gates {
  const column = RELEASE_NAMES.indexOf(release.name);
  const byDefault = (gate: GateName): boolean => {
    const states: readonly GateState[] = GATES[gate].slice(0, column + 1);
    return states.findLast((state) => state !== 'gone')?.toLowerCase() === 'on';
  };
  return Object.fromEntries(GATE_NAMES.map((gate) => [gate, set[gate] ?? byDefault(gate)])) as Gates;
}

/** Whether an etcd version reports watch progress on request: 3.4.31, 3.5.13, or later. */
export function etcdIsCapable(version: string): boolean {
  const [major, minor, patch = Number.MAX_SAFE_INTEGER] = (version.match(/\d+/g) ?? []).map(Number);
  if (major !== 3) return major > 3;
  return minor > 5 || (minor === 5 && patch >= 13) || (minor === 4 && patch >= 31);
}

/** How one apiserver behaves: its release, its gates and what its etcd allows. */
export interface Behavior {
  readonly release: Release;
  readonly gates: Gates;
  readonly etcdCapable: boolean;
  /** Lists with no `resourceVersion` are served from the cache. */
  readonly consistentLists: boolean;
}

export function behaviorOf(release: Release, gates: Gates, etcdCapable: boolean): Behavior {
  const consistentLists = gates.ConsistentListFromCache && (etcdCapable || !release.checksEtcdSupport);
  return { release, gates, etcdCapable, consistentLists };
}
