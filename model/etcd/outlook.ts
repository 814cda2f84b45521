/** Where a store's declared rates take its size: the size that a run starts with, and the growth that it reports. */
import { HOUR, KIB, MINUTE, SECOND, type Micros } from '../kernel/units.ts';
import { shareSelected } from '../objects/select.ts';
import type { ClientSetup, Setup } from '../setup.ts';
import { NODE_LEASE_RENEWAL } from '../versions.ts';
import { ENTRY_OVERHEAD } from './space.ts';

/** What an apiserver's own objects take in a new core store (recorded). */
const BOOTSTRAP_BYTES = 512 * KIB;
/** History that is kept for longer than this is reported as growth, not as a steady size. */
const LONGEST_STEADY_HISTORY = 7 * 24 * HOUR;
const REVISION_COMPACTOR_PERIOD = 5 * MINUTE;

export interface Load {
  readonly liveBytes: number;
  readonly revisionsPerSecond: number;
  readonly supersededPerSecond: number;
  /** Bytes a second in objects that are created and never deleted. */
  readonly addedPerSecond: number;
}

export function declaredLoad(setup: Setup, store: number): Load {
  const liveBytes = setup.stores[store].role === 'core' ? BOOTSTRAP_BYTES : 0;
  const load = { liveBytes, revisionsPerSecond: 0, supersededPerSecond: 0, addedPerSecond: 0 };
  for (const part of loadsIn(setup, store)) {
    load.liveBytes += part.liveBytes;
    load.revisionsPerSecond += part.revisionsPerSecond;
    load.supersededPerSecond += part.supersededPerSecond;
    load.addedPerSecond += part.addedPerSecond;
  }
  return load;
}

function loadsIn(setup: Setup, store: number): (Load & { readonly resource: string })[] {
  return setup.resources.flatMap(({ name, store: own, objects, objectBytes }, index) => {
    if (own !== store) return [];
    const bytes = objectBytes + ENTRY_OVERHEAD;
    const { updates, creates, deletes } = declaredRates(setup, index);
    return {
      resource: name,
      liveBytes: objects * bytes,
      revisionsPerSecond: updates + creates + deletes,
      supersededPerSecond: (updates + deletes) * bytes,
      addedPerSecond: Math.max(0, creates - deletes) * bytes,
    };
  });
}

const RATE_OF = { create: 'creates', update: 'updates', patch: 'updates', delete: 'deletes' } as const;

function workingReplicas({ nodes }: Setup, { replicas, leaderElection }: ClientSetup): number {
  return Math.min(replicas === 'per-node' ? nodes : replicas, leaderElection ? 1 : Infinity);
}

/** Writes a second to one resource, from the background load and from every client. */
export function declaredRates(
  setup: Setup,
  index: number,
): Record<'updates' | 'creates' | 'deletes', number> {
  const resource = setup.resources[index];
  const rates = {
    updates: resource.writesPerSecond,
    creates: resource.createsPerSecond,
    deletes: resource.deletesPerSecond,
  };
  for (const client of setup.clients) {
    for (const { resource: written, verb, interval } of client.writes) {
      if (written === index) rates[RATE_OF[verb]] += (workingReplicas(setup, client) * SECOND) / interval;
    }
  }
  const edits = rates.updates + rates.creates;
  for (const client of setup.clients) {
    for (const informer of client.informers) {
      if (informer.resource !== index || !informer.reconcile) continue;
      const answers = workingReplicas(setup, client) * shareSelected(setup, informer);
      rates[RATE_OF[informer.reconcile.verb]] += answers * edits;
    }
  }
  if (resource.perNode && resource.plural === 'leases')
    rates.updates += (setup.nodes * SECOND) / NODE_LEASE_RENEWAL;
  if (resource.timeToLive > 0) rates.deletes = Math.max(rates.deletes, rates.creates);
  return rates;
}

export function outlookOf(
  setup: Setup,
  store: number,
  liveBytes: number,
): { steadyBytes: number; growthBytesPerSecond: number } {
  const load = declaredLoad(setup, store);
  const history = longestHistory(setup, store, load);
  const bounded = history <= LONGEST_STEADY_HISTORY;
  return {
    steadyBytes: Math.round(liveBytes + (bounded ? (load.supersededPerSecond * history) / SECOND : 0)),
    growthBytesPerSecond: load.addedPerSecond + (bounded ? 0 : load.supersededPerSecond),
  };
}

/** The resource with the largest part of a store's steady size. */
export function largestIn(setup: Setup, store: number): { resource: string; bytes: number } | undefined {
  const history = longestHistory(setup, store, declaredLoad(setup, store));
  const kept = history <= LONGEST_STEADY_HISTORY ? history / SECOND : 0;
  const parts = loadsIn(setup, store).map(({ resource, liveBytes, supersededPerSecond }) => ({
    resource,
    bytes: Math.round(liveBytes + supersededPerSecond * kept),
  }));
  return parts.sort((one, other) => other.bytes - one.bytes).at(0);
}

/** How much history the store holds just before a compaction. With two compactors, the shorter wins. */
function longestHistory(setup: Setup, store: number, load: Load): number {
  const historyOf = ({ period, retention, keep }: CompactorSetup): number =>
    period + (keep > 0 ? (keep / load.revisionsPerSecond) * SECOND : retention);
  return Math.min(...compactorsOf(setup, store).map(historyOf));
}

export interface CompactorSetup {
  /** An apiserver's round starts with a write, and is made known to the watch caches. */
  readonly by: 'apiserver' | 'etcd';
  readonly period: Micros;
  /** It compacts to what it saw this long ago, unless it keeps a count of revisions. */
  readonly retention: Micros;
  readonly keep: number;
}

export function compactorsOf({ server, stores }: Setup, store: number): CompactorSetup[] {
  const { autoCompaction: auto } = stores[store];
  const compactors: CompactorSetup[] = [];
  if (server.compactionInterval > 0)
    compactors.push({
      by: 'apiserver',
      period: server.compactionInterval,
      retention: server.compactionInterval,
      keep: 0,
    });
  if (auto?.mode === 'periodic')
    compactors.push({
      by: 'etcd',
      period: Math.min(auto.retention, HOUR),
      retention: auto.retention,
      keep: 0,
    });
  if (auto?.mode === 'revision')
    compactors.push({ by: 'etcd', period: REVISION_COMPACTOR_PERIOD, retention: 0, keep: auto.retention });
  return compactors;
}
