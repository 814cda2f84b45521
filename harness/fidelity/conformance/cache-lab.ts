/** What the rows about the watch cache have in common: the server that they were recorded on, and how a watch looks. */
import { z } from 'zod';
import { SECOND } from '../../../model/kernel/units.ts';
import type { ApiRequest } from '../../../model/protocol.ts';
import { etcdOf, ModelLab, rowSetup } from './model-lab.ts';

/** A request with no headers after this long is recorded as blocked. */
export const BLOCKED_AFTER = 5 * SECOND;

export const serverFields = {
  etcdCapable: z.boolean().default(true),
  featureGates: z.record(z.string(), z.boolean()).default({}),
  compactor: z.boolean().default(true),
};

export const matchField = z
  .enum(['unset', 'NotOlderThan', 'Exact'])
  .default('unset')
  .transform((match) => (match === 'unset' ? '' : match));

export const selectorField = z.enum(['none', 'label', 'field', 'name']);
export type Selector = z.infer<typeof selectorField>;

export interface CacheServer {
  readonly kubernetes: string;
  readonly etcdCapable: boolean;
  readonly featureGates: Readonly<Record<string, boolean>>;
  /** False for `--etcd-compaction-interval=0`. */
  readonly compactor?: boolean;
}

/** A compactor's first round is too far off to disturb a row. */
export function serverFlags({
  featureGates,
  compactor = true,
}: Omit<CacheServer, 'kubernetes'>): Record<string, string> {
  const gates = Object.entries(featureGates).map(([name, on]) => `${name}=${on}`);
  return {
    'etcd-compaction-interval': compactor ? '8760h' : '0',
    ...(gates.length > 0 && { 'feature-gates': gates.join(',') }),
  };
}

export function cacheLab(server: CacheServer, pods: object, nodes = 1): ModelLab {
  const { kubernetes, etcdCapable } = server;
  const cluster = {
    kubernetesVersion: kubernetes,
    nodes,
    apiServers: { flags: serverFlags(server) },
    etcd: etcdOf(etcdCapable),
    resources: {
      pods: { objectSize: 1024, writesPerSecond: 0, ...pods },
      events: { objects: 0, createsPerSecond: 0, namespaces: 1 },
    },
  };
  return new ModelLab(rowSetup(cluster));
}

export interface WatchSoFar {
  readonly events: number;
  readonly bookmark: boolean;
  readonly watchError?: number;
  readonly stream: 'open' | 'closed' | 'broken';
}

export function watchSoFar(lab: ModelLab, watch: ApiRequest): WatchSoFar {
  const initial = lab.seen('initial-events', watch).at(0);
  const end = lab.seen('watch-end', watch).at(0);
  return {
    events: (initial?.view.count ?? 0) + lab.seen('watch-event', watch).length,
    bookmark:
      lab.seen('bookmark', watch).length > 0 ||
      (initial !== undefined && watch.sendInitialEvents && watch.bookmarks),
    watchError: end?.how === 'error' ? end.status : undefined,
    stream: end === undefined ? 'open' : end.how === 'reset' ? 'broken' : 'closed',
  };
}
