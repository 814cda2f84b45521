/** The apiserver's compactor and etcd's own. Both free pages, and neither shrinks the file. */
import { SECOND, type Micros } from '../kernel/units.ts';
import type { Setup } from '../setup.ts';
import { compactorsOf, type CompactorSetup, type Load } from './outlook.ts';
import { FIRST_REVISION, type Store } from './store.ts';

/** How long the watch caches may take to hear of a compaction that an apiserver published. */
const NOTICE_DELAY = 15 * SECOND;

export interface Compactor extends CompactorSetup {
  readonly bytesPerRevision: number;
  dueAt: Micros;
  seenRevision: number;
  seenSuperseded: number;
}

/** The store's compactors, each part of the way through a round: `remaining` says how far. */
export function steadyCompactors(
  setup: Setup,
  store: number,
  load: Load,
  remaining: (period: Micros) => Micros,
): Compactor[] {
  const bytesPerRevision = load.supersededPerSecond / Math.max(1e-9, load.revisionsPerSecond);
  const compactor = ({ by, period, keep }: CompactorSetup): Compactor => {
    const dueAt = remaining(period);
    const sinceSeen = (load.supersededPerSecond * (period - dueAt)) / SECOND;
    const seenSuperseded = 0 - Math.round(sinceSeen + keep * bytesPerRevision);
    return { by, period, keep, bytesPerRevision, dueAt, seenRevision: FIRST_REVISION, seenSuperseded };
  };
  return compactorsOf(setup, store).map(compactor);
}

/** Drops the history before `revision`, when `superseded` bytes had been replaced. */
export function compact(store: Store, revision: number, superseded: number): void {
  store.compacted = Math.max(store.compacted, revision);
  store.freedBytes = Math.max(store.freedBytes, superseded);
}

export function publishCompaction(store: Store, now: Micros): void {
  store.published = store.compacted;
  store.publishedAt = now;
}

/** Says whether a round ran (the apiserver's `compactor`, 1.30–1.37; `v3compactor`, etcd 3.5–3.6). */
export function runCompactors(store: Store, now: Micros, apiserverCanWrite: boolean): boolean {
  // The caches hear of compactions through the apiserver's compactor, whoever made them.
  if (now >= store.publishedAt + NOTICE_DELAY && store.compactors.some(({ by }) => by === 'apiserver'))
    store.noticed = store.published;
  let ran = false;
  for (const compactor of store.compactors) {
    if (now < compactor.dueAt) continue;
    compactor.dueAt = now + compactor.period;
    if (compactor.by === 'apiserver' && (store.alarm || !apiserverCanWrite)) continue;
    const { keep, bytesPerRevision } = compactor;
    if (keep > 0)
      compact(store, store.revision - keep, Math.round(store.supersededBytes - keep * bytesPerRevision));
    else compact(store, compactor.seenRevision, compactor.seenSuperseded);
    if (compactor.by === 'apiserver') publishCompaction(store, now);
    compactor.seenRevision = store.revision;
    compactor.seenSuperseded = store.supersededBytes;
    ran = true;
  }
  return ran;
}
