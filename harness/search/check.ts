/** All that `check` does, for the command and the library alike. */
import type { Property } from '../../properties/property.ts';
import { count, listed } from '../../text/words.ts';
import type { Cluster } from '../config/cluster/cluster.ts';
import { calibrationOf } from '../result/calibration.ts';
import type { Result } from '../result/result.ts';
import { withAdvice } from './advice/advise.ts';
import { searchAgainst } from './baseline/search-against.ts';
import { searchOverRanges } from './ranges/over-ranges.ts';
import type { Runner } from './runner.ts';
import type { Progress, SearchOptions } from './search.ts';

export interface CheckPlan extends Omit<
  SearchOptions,
  'shrinks' | 'isKnown' | 'isCompared' | 'onAttempt' | 'onProgress'
> {
  readonly properties: readonly Property[];
  readonly runner: Runner;
  readonly baseline?: Cluster;
  readonly advice: boolean;
  /** The share falls when another task begins. */
  readonly onProgress?: (share: number, label: string) => void;
}

export async function checkCluster(cluster: Cluster, plan: CheckPlan): Promise<Result> {
  const { baseline, advice, onProgress: show, ...given } = plan;
  const { properties, runner, signal, exact } = given;
  const options = { ...given, onProgress: (progress: Progress) => show?.(progress.share, labelOf(progress)) };
  const onComparing = (): void => show?.(0, 'playing the same scenarios on both sides');
  const searched = await (baseline
    ? searchAgainst(cluster, baseline, { ...options, onComparing })
    : searchOverRanges(cluster, options));
  const found = { ...searched, ...calibrationOf(cluster) };
  if (!advice) return found;
  const onProgress = (share: number, title: string): void => show?.(share, `trying remedies: ${title}`);
  const advised = await withAdvice(found, cluster, { properties, runner, signal, exact, onProgress });
  return signal?.aborted ? withAdviceCutShort(advised) : advised;
}

function labelOf({ runs, shrinking, replays }: Progress): string {
  if (replays)
    return `${count(runs, 'run')}, and ${count(replays, 'replay')} to see what the verdicts depend on`;
  return count(runs, 'run') + (shrinking.length > 0 ? `, shrinking ${listed(shrinking, 2)}` : '');
}

function withAdviceCutShort(result: Result): Result {
  if (!result.verdicts.some(({ counterexample }) => counterexample)) return result;
  const notes = [...(result.notes ?? []), 'Interrupted before every remedy was tried.'];
  return { ...result, complete: false, notes };
}
