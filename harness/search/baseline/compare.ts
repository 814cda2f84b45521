/** Plays the same scenarios on a cluster and its baseline, and keeps the differences that further seeds bear out. */
import { describeCommand } from '../../../model/commands.ts';
import { mix } from '../../../model/kernel/random.ts';
import type { Property, Violation } from '../../../properties/property.ts';
import { likelihoodOf, rarityOf } from '../../../properties/scenarios/likelihood.ts';
import { groupsBy } from '../../io/group-by.ts';
import { withOffences } from '../../result/comparison/comparison.ts';
import { differenceOf, hasGrown, joinRecords, otherThan, rivalOf } from '../../result/comparison/offences.ts';
import { shiftsBetween, type Shift } from '../../result/comparison/outcomes.ts';
import type { Comparison, Offence, Proof } from '../../result/comparison/types.ts';
import { unaccepted } from '../../result/verdicts.ts';
import { keyOf, type Played, type Script, type Side, type Wanted } from './side.ts';

/**
 * To be shown the worse. Where both sides fail equally often, chance passes five less than once in 100,
 * whatever the rate. An improvement fails no change, and so needs fewer.
 */
const SEEDS_TO_WIN = { now: 5, before: 2 };
const MOST_SEEDS = 12;
/** For one offender under one property, of each kind of difference. */
const MOST_SCRIPTS = 3;
/** A drill's figure has to differ by a margin, and so needs fewer. */
const DRILL_SEEDS = 3;

/** The properties that a client breaks by exiting. */
const EXITS = ['clients-stay-up', 'leaders-keep-leases'];

type Both<Value> = { readonly now: Value; readonly before: Value };
type SideName = keyof Both<unknown>;
type Pair = Both<Played> & { readonly script: Script };
type Culprit = Pick<Offence, 'property' | 'offender'>;

interface Lead {
  readonly script: Script;
  readonly violation: Violation;
  readonly proof: Proof;
}

export interface CompareOptions {
  readonly properties: readonly Property[];
  /** Whether a difference counts then depends on the other shards, so each kind of it is tested. */
  readonly isShard?: boolean;
  /** The simulation in which the scripts are first played. */
  readonly first?: Wanted;
}

export function compare(
  sides: Both<Side>,
  scripts: readonly Script[],
  options: CompareOptions,
): Promise<Comparison> {
  return new Comparing(sides, options).compare(groupsBy(scripts, keyOf).map(([first]) => first));
}

class Comparing {
  private complete = true;

  constructor(
    private readonly sides: Both<Side>,
    private readonly options: CompareOptions,
  ) {}

  async compare(scripts: readonly Script[]): Promise<Comparison> {
    const pairs = await Promise.all(scripts.map((script) => this.play(script, this.options.first ?? 'any')));
    const violations = pairs.flatMap(({ now, before }) => [...now.violations, ...before.violations]);
    const culprits = groupsBy(violations, ({ property, offender }) => `${property} ${offender}`);
    const drill = pairs.find(({ script }) => script.isMeasured);
    const offences = culprits.map(([first]) => this.offenceOf(first, pairs));
    const proving = (['now', 'before'] as const).flatMap((side) =>
      offences.map((offence) => this.prove(side, offence, rivalOf(offence, side, offences), pairs)),
    );
    const [shifts] = await Promise.all([drill ? this.shiftsIn(drill) : [], ...proving]);
    return withOffences({
      complete: this.complete,
      runs: this.sides.now.runs + this.sides.before.runs,
      worse: shifts.filter(({ isWorse }) => isWorse).map(({ change }) => change),
      better: shifts.filter(({ isWorse }) => !isWorse).map(({ change }) => change),
      offences,
    });
  }

  private async play(script: Script, wanted: Wanted): Promise<Pair> {
    const { sides } = this;
    const [now, before] = await Promise.all([
      sides.now.play(script, wanted),
      sides.before.play(script, wanted),
    ]);
    // A baseline that never settles must not block its own mend, so it matters only where it may be the better.
    const isInDoubt = now.violations.some((own) => exceeds(own, violationIn(before, own)));
    if (!now.finished || (!before.finished && (isInDoubt || script.isMeasured))) this.complete = false;
    return { script, now, before };
  }

  private playAgain(script: Script, turn: number, wanted: Wanted): Promise<Pair> {
    return this.play({ ...script, seed: mix(script.seed, turn) >>> 1 }, wanted);
  }

  private async shiftsIn(drill: Pair): Promise<Shift[]> {
    const shiftsOf = ({ before, now }: Pair): Shift[] =>
      before.outcomes && now.outcomes ? shiftsBetween(before.outcomes, now.outcomes) : [];
    let shifts = shiftsOf(drill);
    for (let turn = 1; turn <= DRILL_SEEDS && shifts.length > 0; turn++) {
      const again = shiftsOf(await this.playAgain(drill.script, turn, 'fast'));
      shifts = shifts.filter(({ key }) => again.some((other) => other.key === key));
    }

    const isAccepted = ({ outcome, clients }: Shift['change']): boolean =>
      outcome === 'exits' &&
      drill.now.violations.some(
        (each) => EXITS.includes(each.property) && clients.includes(each.offender) && this.accepts(each),
      );
    return shifts.map((shift) =>
      isAccepted(shift.change) ? { ...shift, change: { ...shift.change, severity: 'accepted' } } : shift,
    );
  }

  private accepts(violation: Played['violations'][number]): boolean {
    return unaccepted(violation.property, [violation], this.sides.now.cluster.accepted ?? []).length === 0;
  }

  private offenceOf(first: Played['violations'][number], pairs: readonly Pair[]): Offence {
    const { property, offender } = first;
    const recordOf = (side: SideName): Offence['now'] => {
      // A narrow escape is played at several timings, which make one scenario.
      const counted = new Set<string>();
      return joinRecords(
        pairs.flatMap((pair) => {
          const violation = violationIn(pair[side], first);
          if (!violation) return [];
          const { measured, budget, unit, reason } = violation;
          const { commands } = pair.script;
          const key = JSON.stringify(commands);
          const scenarios = counted.has(key) ? 0 : 1;
          counted.add(key);
          return {
            scenarios,
            likelihood: likelihoodOf(commands),
            worst: { measured, budget, unit, reason },
            proofs: [],
          };
        }),
      );
    };

    const isMust = this.options.properties.some(
      ({ name, severity }) => name === property && severity === 'must',
    );
    return {
      property,
      offender,
      severity: this.accepts(first) ? 'accepted' : isMust ? 'must' : 'should',
      now: recordOf('now'),
      before: recordOf('before'),
    };
  }

  /** Adds to one side's record the scenarios in which it is shown to be the worse. */
  private async prove(
    side: SideName,
    offence: Offence,
    other: Offence['now'],
    pairs: readonly Pair[],
  ): Promise<void> {
    const own = offence[side];
    if (!own) return;
    const { isShard } = this.options;
    const leads = pairs
      .flatMap((pair) => leadIn(pair, side, offence) ?? [])
      .filter(({ proof }) => isShard || differenceOf(proof, own, other));
    for (const queue of queuesOf(leads)) {
      for (const { script } of queue.slice(0, MOST_SCRIPTS)) {
        const proof = await this.proofIn(script, side, offence);
        if (!proof || !(isShard || differenceOf(proof, own, other))) continue;
        if (own.proofs.every(({ told }) => told !== proof.told)) own.proofs.push(proof);
        if (isShard) break;
        return;
      }
    }
  }

  /** The fast simulation tries the further seeds if it sees the difference at all, and the exact one has the last word. */
  private async proofIn(script: Script, side: SideName, culprit: Culprit): Promise<Proof | undefined> {
    const wanted = leadIn(await this.play(script, 'fast'), side, culprit) ? 'fast' : 'exact';
    const exactly = async (): Promise<Proof | undefined> =>
      leadIn(await this.play(script, 'exact'), side, culprit)?.proof;
    if (wanted === 'exact' && !(await exactly())) return undefined;
    const wins = await this.winsIn(script, side, culprit, wanted);
    const proof = wins.length === SEEDS_TO_WIN[side] ? await exactly() : undefined;
    if (!proof || proof.other !== undefined) return proof;
    const alike = [proof, ...wins].filter(({ unit }) => unit === proof.unit);
    return { ...proof, measured: Math.min(...alike.map(({ measured }) => measured)) };
  }

  /** A seed with which neither side fails says nothing. One with which the other does as badly ends the test. */
  private async winsIn(script: Script, side: SideName, culprit: Culprit, wanted: Wanted): Promise<Proof[]> {
    const wins: Proof[] = [];
    const needed = (): number => SEEDS_TO_WIN[side] - wins.length;
    for (let turn = 1; needed() > 0 && turn + needed() - 1 <= MOST_SEEDS; turn++) {
      const pair = await this.playAgain(script, turn, wanted);
      const lead = leadIn(pair, side, culprit);
      if (lead) wins.push(lead.proof);
      else if (violationIn(pair[otherThan(side)], culprit)) break;
    }
    return wins;
  }
}

function violationIn({ violations }: Played, { property, offender }: Culprit): Violation | undefined {
  return violations.find((each) => each.property === property && each.offender === offender);
}

function exceeds(own: Violation, other: Violation | undefined): boolean {
  return !other || hasGrown(own, other);
}

function leadIn(pair: Pair, side: SideName, culprit: Culprit): Lead | undefined {
  const { script } = pair;
  const rival = pair[otherThan(side)];
  const [violation, other] = [violationIn(pair[side], culprit), violationIn(rival, culprit)];
  if (!violation || !rival.finished || !exceeds(violation, other)) return undefined;
  const { measured, unit, reason } = violation;
  const faults = script.commands.filter(({ type }) => type !== 'wait').map(describeCommand);
  const told = `${faults.length > 0 ? `If you ${faults.join(', and ')}` : 'With no fault at all'}, ${reason}`;
  const proof = { likelihood: likelihoodOf(script.commands), told, measured, unit, other: other?.measured };
  return { script, violation, proof };
}

/** Where the other side held, the likeliest and the largest; and where it did not, what has grown most. */
function queuesOf(leads: readonly Lead[]): Lead[][] {
  const excess = ({ violation, proof }: Lead): number =>
    violation.measured / ((proof.other ?? violation.budget) || 1);
  const largest = leads.toSorted((one, other) => excess(other) - excess(one));
  const alone = largest.filter(({ proof }) => proof.other === undefined);
  return [
    alone.toSorted((one, other) => rarityOf(one.script.commands) - rarityOf(other.script.commands)),
    alone,
    largest.filter(({ proof }) => proof.other !== undefined),
  ];
}
