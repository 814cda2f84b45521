import { z } from 'zod';
import type { WrittenCluster } from '../config/cluster/cluster.ts';
import { parseCluster } from '../config/cluster/load.ts';
import type { Result } from '../result/result.ts';
import { MAX_RUNS, MAX_WORKERS } from '../search/defaults.ts';
import { withRunner } from '../search/runner.ts';
import { search } from '../search/search.ts';
import { checkOptions, judgingShape, propertiesToJudge, type JudgingOptions } from './options.ts';

export interface CheckOptions extends JudgingOptions {
  readonly runs?: number;
  /** Fixed by default, so that a test does not flicker. */
  readonly seed?: number;
  /** By default 1, the calling thread: a test runner already uses every core. */
  readonly workers?: number;
  /** Aborting it gives a partial result, with what had been found. */
  readonly signal?: AbortSignal;
}

const SHAPE = {
  ...judgingShape,
  runs: z.int().min(1).max(MAX_RUNS).optional(),
  seed: z.int().min(0).optional(),
  workers: z.int().min(1).max(MAX_WORKERS).optional(),
  signal: z.unknown().optional(),
};

/** Searches scenarios and shrinks each violation, as `kube-stampede check` does. It writes no files. */
export async function check(cluster: WrittenCluster, options: CheckOptions = {}): Promise<Result> {
  checkOptions(SHAPE, options);
  const { runs, seed, workers = 1, signal } = options;
  const checked = parseCluster(cluster);
  const properties = propertiesToJudge(options);
  return withRunner(workers, (runner) => search(checked, { runs, seed, properties, runner, signal }));
}
