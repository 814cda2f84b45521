/** The apiservers' compactors and etcd's own. All free pages, and none shrinks the file. */
import { SECOND, type Micros } from '../kernel/units.ts';
import { NONE } from '../protocol.ts';
import type { Setup } from '../setup.ts';
import { compactorsOf, type CompactorSetup, type Load } from './outlook.ts';
import { FIRST_REVISION, type Store } from './store.ts';

/** How long the watch caches may take to hear of a compaction that an apiserver published. */
const NOTICE_DELAY = 15 * SECOND;

/** Where a store stood at one time. */
interface Mark {
  readonly at: Micros;
  readonly revision: number;
  readonly superseded: number;
}

export interface Compactor extends CompactorSetup {
  /** The apiserver that it runs in, or NONE. */
  readonly server: number;
  readonly load: Load;
  dueAt: Micros;
  /** What it saw at its rounds, oldest first. */
  marks: Mark[];
  /** The store's `publishedRounds` as an apiserver last knew it. */
  knownRounds: number;
}

/** How a server stands to the store. */
export type Reach = 'down' | 'cut-off' | 'linked';

/** The store's compactors, each part of the way through a round: `remaining` says how far. */
export function steadyCompactors(
  setup: Setup,
  store: number,
  load: Load,
  remaining: (period: Micros) => Micros,
): Compactor[] {
  return compactorsOf(setup, store).flatMap((kind) => {
    const firstDueAt = remaining(kind.period);
    if (kind.by === 'etcd')
      return { ...kind, server: NONE, load, dueAt: firstDueAt, marks: [], knownRounds: 0 };
    // The first server has been winning the rounds. One that is due sooner has yet to learn of the last.
    return Array.from({ length: setup.serverCount }, (_, server) => {
      const dueAt =
        1 + ((firstDueAt - 1 + Math.floor((server * kind.period) / setup.serverCount)) % kind.period);
      return { ...kind, server, load, dueAt, marks: [], knownRounds: dueAt < firstDueAt ? NONE : 0 };
    });
  });
}

/** The bytes of history that these compactors have left when a run begins. */
export function historyLeftBy(compactors: readonly Compactor[]): number {
  const leftBy = ({ period, retention, dueAt, keep, load }: Compactor): number =>
    (load.supersededPerSecond * (retention + period - dueAt)) / SECOND + bytesOf(keep, load);
  return Math.min(...compactors.filter(({ server }) => server <= 0).map(leftBy));
}

function bytesOf(revisions: number, load: Load): number {
  return (revisions * load.supersededPerSecond) / Math.max(1e-9, load.revisionsPerSecond);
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

/** Says whether one of them compacted. */
export function runCompactors(store: Store, now: Micros, reachOf: (server: number) => Reach): boolean {
  // The caches hear of compactions through the apiserver's compactor, whoever made them.
  if (now >= store.publishedAt + NOTICE_DELAY && store.compactors.some(({ by }) => by === 'apiserver'))
    store.noticed = store.published;
  let compacted = false;
  for (const compactor of store.compactors) {
    const reach = compactor.server === NONE ? 'linked' : reachOf(compactor.server);
    if (reach === 'down') {
      compactor.dueAt = now + compactor.period;
      compactor.knownRounds = NONE;
    }
    if (now < compactor.dueAt) continue;
    compactor.dueAt = now + compactor.period;
    if (compactor.by === 'apiserver' && (store.alarm || reach === 'cut-off')) continue;
    if (compactor.by === 'etcd' || claimRound(store, compactor)) {
      compactOnce(store, compactor, now);
      compacted = true;
    }
    compactor.marks.push({ at: now, revision: store.revision, superseded: store.supersededBytes });
  }
  return compacted;
}

/**
 * A write that succeeds only for a server that knows of every earlier round (`etcd3.Compact`, 1.30–1.38).
 * A new process therefore loses its first, and compacts no sooner than two intervals after its start.
 */
function claimRound(store: Store, compactor: Compactor): boolean {
  const wins = compactor.knownRounds === store.publishedRounds;
  if (wins) {
    store.publishedRounds++;
    store.revision++;
  }
  compactor.knownRounds = store.publishedRounds;
  return wins;
}

/** `compactor.runCompactLoop`, 1.30–1.38; `v3compactor`, etcd 3.5–3.7. */
function compactOnce(store: Store, compactor: Compactor, now: Micros): void {
  const { by, keep, retention, load, marks } = compactor;
  const oldEnough = marks.findLastIndex(({ at }) => at <= now - retention);
  compactor.marks = marks.slice(oldEnough + 1);
  if (keep > 0)
    compact(store, store.revision - keep, Math.round(store.supersededBytes - bytesOf(keep, load)));
  else if (oldEnough >= 0) compact(store, marks[oldEnough].revision, marks[oldEnough].superseded);
  // What it compacts is from before the run.
  else
    compact(
      store,
      FIRST_REVISION,
      0 - Math.round((load.supersededPerSecond * Math.max(0, retention - now)) / SECOND),
    );
  if (by === 'apiserver') publishCompaction(store, now);
}
