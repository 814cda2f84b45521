/** What becomes of each verdict over a cluster's ranges, and near its assumed defaults. */
import { PROPERTIES } from '../../../properties/catalog.ts';
import type { Property } from '../../../properties/property.ts';
import type { Cluster } from '../../config/cluster/cluster.ts';
import type { Field } from '../../config/cluster/numbers.ts';
import { describeRanges, rangesOf, type RangedField } from '../../config/cluster/ranges.ts';
import { withMachinesKept } from '../../config/cluster/resize.ts';
import type { Scenario } from '../../config/cluster/scenario-file.ts';
import { messageOf } from '../../io/input-error.ts';
import type { OverRanges, Range } from '../../result/headroom.ts';
import { isOpenViolation } from '../../result/judgment.ts';
import type { Result, Verdict } from '../../result/result.ts';
import { IN_THIS_THREAD, type Runner } from '../runner.ts';
import { assumedFields, moveOf, rangeAround } from './defaults.ts';
import { Replays } from './turns.ts';

/** What was played with every range at one of its ends. */
export interface Played {
  readonly result: Result;
  /** Some that violate the property. */
  violating(verdict: Verdict): Scenario[];
  /** Those that came close to violating one. */
  readonly close: readonly Scenario[];
}

export interface SettleOptions {
  readonly properties?: readonly Property[];
  readonly runner?: Runner;
  readonly signal?: AbortSignal;
  readonly exact?: boolean;
  /** False leaves the defaults as they are. */
  readonly doubtsDefaults?: boolean;
  /** Is told how many replays have begun. */
  readonly onReplay?: (replays: number) => void;
}

/** `mild` is there exactly when the cluster has ranges. */
export async function settle(
  cluster: Cluster,
  harsh: Played,
  mild: Played | undefined,
  options: SettleOptions,
): Promise<Result> {
  const { properties = PROPERTIES, runner = IN_THIS_THREAD, signal, doubtsDefaults = true } = options;
  const { result } = harsh;
  const ranged = rangesOf(cluster);
  const assumed = doubtsDefaults && result.complete ? assumedFields(cluster) : [];
  const replays = new Replays({
    runner,
    properties,
    signal,
    exact: options.exact,
    onReplay: options.onReplay,
  });
  const settling = new Settling(replays, ranged, assumed, harsh, mild);
  const verdicts = await Promise.all(result.verdicts.map((verdict) => settling.settle(verdict)));

  const turned = verdicts.flatMap(({ range }) => range?.turns?.map(({ field }) => field) ?? []);
  const ranges = [
    ...ranged.map(rangeOf),
    ...assumed.filter(({ name }) => turned.includes(name)).map(rangeAround),
  ];
  const isMildPartial = mild?.result.complete === false;
  const notes = [
    ...(result.notes ?? []),
    ...(isMildPartial ? (mild.result.notes ?? []).map((note) => `At the mild ends: ${note}`) : []),
    ...settling.mishaps.toSorted(),
  ];
  return {
    ...result,
    complete: result.complete && !isMildPartial && settling.mishaps.length === 0,
    assumed: [...describeRanges(cluster), ...result.assumed],
    ...(notes.length > 0 && { notes }),
    verdicts,
    ...(ranges.length > 0 && {
      ranges,
      stats: { ...result.stats, rangeRuns: replays.count + (mild?.result.stats.runs ?? 0) },
    }),
  };
}

function rangeOf({ name, unit, value, mild }: RangedField): Range {
  return { field: name, unit, from: Math.min(value, mild), to: Math.max(value, mild) };
}

/** What another violation brings about is not followed to a turn of its own. */
function causeIn(played: Played | undefined, { cause }: Verdict): Verdict | undefined {
  return played?.result.verdicts.find((other) => other.property === cause && isOpenViolation(other));
}

class Settling {
  readonly mishaps: string[] = [];
  private readonly onSameMachines = new Map<Scenario, Scenario>();

  constructor(
    private readonly replays: Replays,
    private readonly ranged: readonly RangedField[],
    private readonly assumed: readonly Field[],
    private readonly harsh: Played,
    private readonly mild?: Played,
  ) {}

  /** A violation at either end is the verdict, whatever else goes wrong. */
  async settle(atHarsh: Verdict): Promise<Verdict> {
    const atMild = this.mild?.result.verdicts.find(({ property }) => property === atHarsh.property);
    const verdict = atMild && isOpenViolation(atMild) && !isOpenViolation(atHarsh) ? atMild : atHarsh;
    const range = await this.rangeFor(verdict, atMild).catch((error: unknown) => {
      this.mishaps.push(`What ${verdict.property} depends on is left open (${messageOf(error)}).`);
    });
    return range ? { ...verdict, range } : verdict;
  }

  private async rangeFor(verdict: Verdict, atMild?: Verdict): Promise<OverRanges | undefined> {
    const { harsh, mild } = this;
    const isViolated = isOpenViolation(verdict);
    if (!isViolated && verdict.status !== 'held') return undefined;
    if (!mild) return this.nearDefaults(verdict);
    if (isViolated && atMild !== verdict && atMild && isOpenViolation(atMild)) return { standing: 'fails' };
    if (!harsh.result.complete || !mild.result.complete) return undefined;
    if (isViolated) return this.overRanges(verdict, verdict === atMild ? mild : harsh);
    return (await this.nearDefaults(verdict)) ?? { standing: 'holds' };
  }

  private async overRanges(verdict: Verdict, played: Played): Promise<OverRanges> {
    const failsAt = played === this.harsh ? 'harsh' : 'mild';
    const moves = this.ranged.map((field) => {
      const [start, end] = failsAt === 'harsh' ? [field.value, field.mild] : [field.mild, field.value];
      return { field, start, end };
    });
    const turning = await this.replays.turning(verdict, played.violating(verdict), moves);
    // What was played at the other ends need not have included these scenarios.
    if (!(await turning.turnsWith(moves))) return { standing: 'fails' };
    const other = played === this.harsh ? this.mild : this.harsh;
    if (causeIn(played, verdict) && !causeIn(other, verdict)) return { standing: 'depends', failsAt };
    const alone = await turning.alone(moves);
    if (alone.length > 0) return { standing: 'depends', failsAt, turns: alone };
    const turns = await turning.together(moves);
    return { standing: 'depends', failsAt, turns, ...(turns.length > 1 && { together: true }) };
  }

  /** Only what decides the answer is worth the replays. */
  private async nearDefaults(verdict: Verdict): Promise<OverRanges | undefined> {
    if (verdict.severity !== 'must' || this.assumed.length === 0) return undefined;
    if (causeIn(this.harsh, verdict)?.severity === 'must') return undefined;
    const isViolated = isOpenViolation(verdict);
    const isNoGo = this.harsh.result.verdicts.some(
      (each) => each.severity === 'must' && isOpenViolation(each),
    );
    if (isNoGo && !isViolated) return undefined;
    const scenarios = (isViolated ? this.harsh.violating(verdict) : this.harsh.close).map((scenario) =>
      this.keepingMachines(scenario),
    );
    const moves = this.assumed.map((field) => moveOf(field, isViolated ? 'mild' : 'harsh'));
    if (scenarios.length === 0) return undefined;
    const turning = await this.replays.turning(verdict, scenarios, moves);
    const turns = await turning.alone(moves);
    return turns.length > 0 ? { standing: 'depends', turns } : undefined;
  }

  /** Otherwise more objects would bring more memory with them. */
  private keepingMachines(scenario: Scenario): Scenario {
    const kept = this.onSameMachines.get(scenario) ?? {
      ...scenario,
      cluster: withMachinesKept(scenario.cluster),
    };
    this.onSameMachines.set(scenario, kept);
    return kept;
  }
}
