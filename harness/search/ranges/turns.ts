/** On which numbers a verdict turns, and about where, as far as replays of a few scenarios show. */
import type { Property } from '../../../properties/property.ts';
import { between, type Field } from '../../config/cluster/numbers.ts';
import { withNumbers, type Setting } from '../../config/cluster/resize.ts';
import type { Scenario } from '../../config/cluster/scenario-file.ts';
import type { OverRanges } from '../../result/headroom.ts';
import { isOpenViolation } from '../../result/judgment.ts';
import type { Result, Verdict } from '../../result/result.ts';
import { unaccepted } from '../../result/verdicts.ts';
import { replayOn, type Simulation } from '../replay.ts';
import type { Runner } from '../runner.ts';
import type { Charge } from '../simulate.ts';

/** The scenarios have the field at `start`. */
export interface Move {
  readonly field: Field;
  readonly start: number;
  readonly end: number;
}

type Turns = NonNullable<OverRanges['turns']>;

/** The stretch in which a turn lies is halved until its ends are this near, but only so often. */
const NEAR_ENOUGH = 1.45;
const MOST_HALVINGS = 4;
/** No more fields than this are followed to their turns. */
const MOST_TURNS = 3;

export interface ReplaysOptions {
  readonly runner: Runner;
  readonly properties: readonly Property[];
  readonly signal?: AbortSignal;
  readonly exact?: boolean;
  readonly onReplay?: (replays: number) => void;
}

/** How a scenario is replayed, beside its numbers. */
interface Manner {
  readonly simulation: Simulation;
  /** Only this property is judged, and only until this offender violates it. */
  readonly until?: Charge;
}

/** Replays scenarios with other numbers, and none twice. */
export class Replays {
  count = 0;
  private readonly known = new Map<Scenario, Map<string, Promise<Result>>>();

  constructor(private readonly options: ReplaysOptions) {}

  /** In the fast simulation, unless that would turn the verdict with nothing moved. */
  async turning(verdict: Verdict, scenarios: readonly Scenario[], moves: readonly Move[]): Promise<Turning> {
    const { property, offenders } = verdict;
    const isViolated = isOpenViolation(verdict);
    // A cluster in trouble is the costliest to simulate. Verdicts that hold share their replays instead.
    const [offender] = offenders.filter(
      (name) => unaccepted(property, [{ offender: name }], scenarios[0].cluster.accepted ?? []).length > 0,
    );
    const until = isViolated ? { property, offender } : undefined;
    const differsIn = (simulation: Simulation) => async (settings: Setting[]) => {
      for (const scenario of scenarios) {
        const { verdicts, complete } = await this.replay(scenario, settings, { simulation, until });
        if (verdicts.some((each) => each.property === property && isOpenViolation(each))) return !isViolated;
        if (!complete) throw new Error('a run did not finish');
      }
      return isViolated;
    };
    const fast = new Turning(differsIn('fast'), isViolated);
    const needsExact = this.options.exact || ((await fast.turnsWith(moves)) && (await fast.turnsWith([])));
    return needsExact ? new Turning(differsIn('exact'), isViolated) : fast;
  }

  private replay(scenario: Scenario, settings: Setting[], manner: Manner): Promise<Result> {
    const known = this.known.get(scenario) ?? new Map<string, Promise<Result>>();
    const key = JSON.stringify([manner, settings.map(([{ name }, amount]) => [name, amount])]);
    const result = known.get(key) ?? this.replayAnew(scenario, settings, manner);
    this.known.set(scenario, known.set(key, result));
    return result;
  }

  private async replayAnew(
    scenario: Scenario,
    settings: Setting[],
    { simulation, until }: Manner,
  ): Promise<Result> {
    const { runner, signal } = this.options;
    signal?.throwIfAborted();
    this.count++;
    this.options.onReplay?.(this.count);
    const cluster = withNumbers(scenario.cluster, settings);
    const properties = this.options.properties.filter(({ name }) => !until || name === until.property);
    const options = { properties, signal, simulation, stopFor: until && [until], narrate: false };
    return replayOn(runner, { ...scenario, cluster }, options);
  }
}

/** One verdict. `differs` tells whether it is another with some numbers changed. */
export class Turning {
  constructor(
    private readonly differs: (settings: Setting[]) => Promise<boolean>,
    private readonly startsViolated: boolean,
  ) {}

  /** With these fields moved, by default all the way. */
  turnsWith(moves: readonly Move[], share = 1): Promise<boolean> {
    return this.differs(moves.map((move) => [move.field, valueAt(move, share)]));
  }

  /** The turns of the fields that turn it alone. */
  async alone(moves: readonly Move[]): Promise<Turns> {
    const decisive = (await this.decisive(moves)).slice(0, MOST_TURNS);
    return (await Promise.all(decisive.map((move) => this.narrowed([move])))).flat();
  }

  /** The turn of some fields that are all needed, given that all of `moves` turn it. */
  async together(moves: readonly Move[]): Promise<Turns> {
    let needed = moves;
    for (const move of moves) {
      const others = needed.filter((other) => other !== move);
      if (others.length > 0 && (await this.turnsWith(others))) needed = others;
    }
    return this.narrowed(needed);
  }

  /** Fields that do not turn it together are not tried one by one. */
  private async decisive(moves: readonly Move[]): Promise<readonly Move[]> {
    if (moves.length === 0 || !(await this.turnsWith(moves))) return [];
    if (moves.length === 1) return moves;
    const half = Math.ceil(moves.length / 2);
    const parts = [moves.slice(0, half), moves.slice(half)];
    return (await Promise.all(parts.map((part) => this.decisive(part)))).flat();
  }

  private async narrowed(moves: readonly Move[]): Promise<Turns> {
    let [stays, turns] = [0, 1];
    const isWide = (move: Move): boolean => {
      const ends = [valueAt(move, stays), valueAt(move, turns)];
      return Math.max(...ends) > NEAR_ENOUGH * Math.min(...ends);
    };
    for (let halving = 0; halving < MOST_HALVINGS && moves.some(isWide); halving++) {
      const middle = (stays + turns) / 2;
      if (await this.turnsWith(moves, middle)) turns = middle;
      else stays = middle;
    }
    const [holds, breaks] = this.startsViolated ? [turns, stays] : [stays, turns];
    return moves.map((move) => ({
      field: move.field.name,
      holdsAt: valueAt(move, holds),
      breaksAt: valueAt(move, breaks),
    }));
  }
}

function valueAt({ field, start, end }: Move, share: number): number {
  return between(field.unit, start, end, share);
}
