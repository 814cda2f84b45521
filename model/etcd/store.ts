/**
 * One etcd cluster. Its members are taken to be alike and in step, so they share one revision, one
 * pool of cores and one disk queue. The objects themselves are in `objects/`.
 */
import { idleProcessor, type Processor } from '../kernel/processor.ts';
import { between, randomStream, type Random } from '../kernel/random.ts';
import type { Micros } from '../kernel/units.ts';
import type { Setup } from '../setup.ts';
import { historyLeftBy, steadyCompactors, type Compactor } from './compaction.ts';
import { declaredLoad, outlookOf } from './outlook.ts';
import { drawPatience } from './raft.ts';

/** Where clients and caches start. High enough that a client's version never reads as "0" or as a count. */
export const FIRST_REVISION = 1_000_000;

export interface Store {
  revision: number;
  /** The oldest revision that can still be read. */
  compacted: number;
  /** The last compaction that an apiserver made known to the others, and when. */
  published: number;
  publishedAt: Micros;
  /** How many the apiservers' compactors have made. */
  publishedRounds: number;
  /** The last such compaction that the watch caches have heard of. */
  noticed: number;
  compactors: Compactor[];

  liveBytes: number;
  /** Running totals of bytes that were replaced or deleted, and of those that compaction freed. */
  supersededBytes: number;
  freedBytes: number;
  fileBytes: number;
  alarm: boolean;

  processor: Processor;
  requests: number;
  /** The most that one member's ranges have held in this second, and its memory in the last. */
  rangePeak: number;
  memberBytes: number;
  /** When the data disk will have done what it has been given. */
  diskFreeAt: number;
  /** The latest WAL sync. Writes that arrive before it starts share it. */
  syncStartsAt: number;
  syncEndsAt: number;
  defragmentingUntil: Micros;

  term: number;
  leaderlessUntil: Micros;
  withoutQuorumFor: Micros;
  /** The silence after which the first follower stands for election in this term. */
  patience: Micros;
  random: Random;
}

/** A store that has run at its declared rates for a long time. */
export function steadyStore(setup: Setup, index: number, seed: number): Store {
  const storeSetup = setup.stores[index];
  const random = randomStream(seed, 'store', index);
  const load = declaredLoad(setup, index);
  const outlook = outlookOf(setup, index, load.liveBytes);
  const compactors = steadyCompactors(setup, index, load, (period) => between(random, 1, period));
  const keptBytes = Math.min(outlook.steadyBytes - load.liveBytes, historyLeftBy(compactors));
  return {
    // Something has always been written since a client's last event.
    revision: FIRST_REVISION + 1,
    compacted: 1,
    published: 1,
    publishedAt: 0,
    publishedRounds: 0,
    noticed: 1,
    compactors,
    liveBytes: load.liveBytes,
    supersededBytes: 0,
    freedBytes: 0 - Math.round(keptBytes),
    fileBytes: outlook.steadyBytes,
    alarm: storeSetup.quotaBytes > 0 && outlook.steadyBytes >= storeSetup.quotaBytes,
    processor: idleProcessor(storeSetup.members * storeSetup.cpu, 'store-cpu', index, 0, setup.coreSpeed),
    requests: 0,
    rangePeak: 0,
    memberBytes: 0,
    diskFreeAt: 0,
    syncStartsAt: 0,
    syncEndsAt: 0,
    defragmentingUntil: 0,
    term: 0,
    leaderlessUntil: 0,
    withoutQuorumFor: 0,
    patience: drawPatience(storeSetup, random),
    random,
  };
}
