import { PROPERTIES } from '../../../properties/catalog.ts';
import type { Cluster } from '../../config/cluster/cluster.ts';
import type { Result } from '../../result/result.ts';
import { searchOverRanges } from '../ranges/over-ranges.ts';
import type { SettleOptions } from '../ranges/settle.ts';
import { IN_THIS_THREAD } from '../runner.ts';
import type { Progress, SearchOptions } from '../search.ts';
import { compareOverRanges } from './over-ranges.ts';
import { Side, type Script } from './side.ts';

/** Searches a cluster and its baseline at once, and then gives each what told on the other. */
export async function searchAgainst(
  cluster: Cluster,
  baseline: Cluster,
  options: SearchOptions & { onComparing?: () => void },
): Promise<Result> {
  const { properties = PROPERTIES, runner = IN_THIS_THREAD, signal, shard, exact } = options;
  const now = new Side(cluster, { properties, runner, signal, exact, upgradeIn: ({ upgrade }) => upgrade });
  const before = new Side(baseline, { properties, runner, signal, exact });
  const progress = new Map<Side, Progress>();
  const searchOn = (side: Side, own: SearchOptions & SettleOptions): Promise<Result> =>
    searchOverRanges(side.cluster, {
      ...options,
      ...own,
      onAttempt: (attempt) => side.note(attempt),
      onProgress: (latest) => options.onProgress?.(ofBoth([...progress.set(side, latest).values()])),
    });
  const [result, beside] = await Promise.all([
    searchOn(now, { isCompared: true }),
    // A baseline is there for comparison, so only its `must` violations are worth the time of shrinking.
    searchOn(before, {
      upgradedFrom: undefined,
      doubtsDefaults: false,
      shrinks: ({ severity }) => severity === 'must' || properties.length === 1,
    }),
  ]);
  options.onComparing?.();
  const scripts = [...now.telling, ...before.telling, ...toldIn(result), ...toldIn(beside)];
  const comparison = await compareOverRanges({ now, before }, scripts, {
    properties,
    isShard: shard !== undefined,
  });
  const complete = comparison.complete && !signal?.aborted;
  return { ...result, baseline: beside, comparison: { ...comparison, complete } };
}

function ofBoth(sides: readonly Progress[]): Progress {
  return {
    share: sides.reduce((sum, { share }) => sum + share, 0) / 2,
    runs: sides.reduce((sum, { runs }) => sum + runs, 0),
    shrinking: [...new Set(sides.flatMap(({ shrinking }) => shrinking))],
    replays: sides.reduce((sum, { replays = 0 }) => sum + replays, 0),
  };
}

/** Shrinking may have found a likelier scenario than any that the search played. */
function toldIn({ verdicts }: Result): Script[] {
  return verdicts.flatMap(({ fullSize }) => {
    if (!fullSize || fullSize.scenario.upgradeTo !== undefined) return [];
    const { seed, commands, minSeconds } = fullSize.scenario;
    return { seed, commands, minSeconds };
  });
}
