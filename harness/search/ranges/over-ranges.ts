/** A search, a drill and a replay for a cluster whose numbers are not all known. */
import { PROPERTIES } from '../../../properties/catalog.ts';
import { serversStayUp } from '../../../properties/recovery/servers-stay-up.ts';
import type { Trial } from '../../../properties/scenarios/trials.ts';
import type { Cluster } from '../../config/cluster/cluster.ts';
import { atHarshEnds, rangesOf } from '../../config/cluster/ranges.ts';
import { withNumbers } from '../../config/cluster/resize.ts';
import type { Scenario } from '../../config/cluster/scenario-file.ts';
import { isOpenViolation } from '../../result/judgment.ts';
import type { Outcomes } from '../../result/outcomes.ts';
import type { Result } from '../../result/result.ts';
import { drill, type DrillOptions } from '../drill/drill.ts';
import { drillScenario } from '../drill/script.ts';
import { replayOn, type ReplayOptions, type Supervision } from '../replay.ts';
import type { Runner } from '../runner.ts';
import { search, type SearchOptions } from '../search.ts';
import { scenarioOf, subjectOf } from '../subject.ts';
import { CLOSE } from './defaults.ts';
import { settle, type Played, type SettleOptions } from './settle.ts';

/** So many of the runs that came nearest to a budget are replayed with harsher defaults. */
const MOST_CLOSE_RUNS = 3;

/** Each replay costs a whole drill, so a drill has to come nearer than a search. Memory has an error of 30%. */
const DRILL_CLOSE = { budget: 0.9, memory: 0.7 };

export function atMildEnds(cluster: Cluster): Cluster | undefined {
  const settings = rangesOf(cluster).map((field) => [field, field.mild] as const);
  return settings.length > 0 ? withNumbers(cluster, settings) : undefined;
}

/** The whole search at the harsh ends. More of a capacity can do harm too, so the mild ends get the fixed set. */
export async function searchOverRanges(
  cluster: Cluster,
  options: SearchOptions & SettleOptions = {},
): Promise<Result> {
  const mildCluster = atMildEnds(cluster);
  const harsh = await searched(atHarshEnds(cluster), options);
  const told = harsh.result.verdicts.filter(isOpenViolation).map(({ property }) => property);
  const mild =
    mildCluster &&
    (await searched(mildCluster, {
      ...options,
      runs: 0,
      seconds: undefined,
      shrinks: (property) => !told.includes(property.name) && (options.shrinks?.(property) ?? true),
      isKnown: ({ name }) => told.includes(name),
      onAttempt: undefined,
    }));
  const { runs } = harsh.result.stats;
  const onReplay = (replays: number): void =>
    options.onProgress?.({ share: 1, runs, shrinking: [], replays });
  return settle(cluster, harsh, mild, { ...options, onReplay });
}

/** Keeps, for each property, the run that came nearest to its budget or went furthest past it. */
async function searched(cluster: Cluster, options: SearchOptions): Promise<Played> {
  const { properties = PROPERTIES } = options;
  const subject = subjectOf(cluster);
  const hardest = new Map<string, { trial: Trial; closeness: number }>();
  const result = await search(cluster, {
    ...options,
    onAttempt(attempt) {
      options.onAttempt?.(attempt);
      if (!('outcome' in attempt)) return;
      const { trial, outcome } = attempt;
      outcome.findings.forEach(({ closeness = 0, violations }, index) => {
        const property = properties[index];
        const isViolated = violations.length > 0;
        const near = property === serversStayUp && !isViolated ? outcome.fullestMemory : closeness;
        // An overshoot that was excused says nothing of how near a violation is.
        if ((isViolated || near <= 1) && near > (hardest.get(property.name)?.closeness ?? 0))
          hardest.set(property.name, { trial, closeness: near });
      });
    },
  });
  const close = result.verdicts
    .filter(({ severity, status }) => severity === 'must' && status === 'held')
    .flatMap(({ property }) => hardest.get(property) ?? [])
    .filter(({ closeness }) => closeness * CLOSE >= 1)
    .sort((one, other) => other.closeness - one.closeness)
    .map(({ trial }) => trial);
  return {
    result,
    violating: ({ property, fullSize }) => {
      const { trial } = hardest.get(property) ?? {};
      return [trial && scenarioOf(subject, trial), fullSize?.scenario].filter((each) => each !== undefined);
    },
    close: [...new Set(close)].slice(0, MOST_CLOSE_RUNS).map((trial) => scenarioOf(subject, trial)),
  };
}

function memoryShare(outcomes?: Outcomes): number {
  return outcomes?.memoryLimitBytes ? outcomes.peakMemoryBytes / outcomes.memoryLimitBytes : 0;
}

export async function drillOverRanges(cluster: Cluster, options: DrillOptions): Promise<Result> {
  const play = async (plain: Cluster): Promise<Played> =>
    playedOnce(drillScenario(plain, options), await drill(plain, options));
  const mild = atMildEnds(cluster);
  return settle(cluster, await play(atHarshEnds(cluster)), mild && (await play(mild)), options);
}

/** A scenario says what it ran on, so its defaults are left alone. */
export async function replayOverRanges(
  runner: Runner,
  scenario: Scenario,
  options: ReplayOptions & Supervision,
): Promise<Result> {
  const play = async (cluster: Cluster): Promise<Played> =>
    playedOnce({ ...scenario, cluster }, await replayOn(runner, { ...scenario, cluster }, options));
  const { cluster } = scenario;
  const mild = atMildEnds(cluster);
  const settling = { ...options, runner, exact: true, doubtsDefaults: false };
  return settle(cluster, await play(atHarshEnds(cluster)), mild && (await play(mild)), settling);
}

function playedOnce(scenario: Scenario, result: Result): Played {
  const shares = result.verdicts.map(({ severity, status, budgetUsed = 0 }) =>
    severity === 'must' && status === 'held' ? budgetUsed : 0,
  );
  const isClose =
    memoryShare(result.outcomes) >= DRILL_CLOSE.memory || Math.max(...shares) >= DRILL_CLOSE.budget;
  return { result, violating: () => [scenario], close: isClose ? [scenario] : [] };
}
