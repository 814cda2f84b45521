import { seconds, type Micros } from '../../model/kernel/units.ts';
import type { Property, Violation } from '../../properties/property.ts';
import { commandArbitraries } from '../../properties/scenarios/commands.ts';
import { likelihoodOf, rankOf } from '../../properties/scenarios/likelihood.ts';
import type { Trial } from '../../properties/scenarios/trials.ts';
import { diagnose, type Diagnosis } from '../result/diagnosis.ts';
import type { Counterexample, Verdict } from '../result/result.ts';
import type { Runner } from './runner.ts';
import { likeliest, SHORT, smallest, type Shrinking } from './shrink.ts';
import type { Charge, Outcome } from './simulate.ts';
import { jobOf, scenarioOf, subjectOf, type Subject } from './subject.ts';
import { unaccepted } from '../result/verdicts.ts';

/** A run at full size that violated one property. Shrinking keeps to that property. */
export interface Failure {
  readonly run: number;
  readonly trial: Trial;
  readonly property: Property;
  readonly violation: Violation;
}

export type Explanation = Diagnosis &
  Pick<Verdict, 'reason' | 'fullSize'> & { readonly counterexample: Counterexample };

interface Told {
  readonly violation: Violation;
  readonly outcome: Outcome;
  readonly example: Counterexample;
}

export interface ShrinkOptions {
  readonly runner: Runner;
  /** All that the search judges, among which a violation may have its cause. */
  readonly judged: readonly Property[];
  /** The model events to spend on the fleet and the values. */
  readonly events: number;
  /** Whether to look for the fewest commands in the fast simulation first. What is told is always exact. */
  readonly isFast?: boolean;
  /** Aborting it keeps the smallest trial so far. */
  readonly signal?: AbortSignal;
}

/** Tells a failure at full size with only the commands that it needs, and then shrinks it as far as it goes. */
export async function explain(
  subject: Subject,
  failure: Failure,
  options: ShrinkOptions,
): Promise<Explanation> {
  const { property, run } = failure;
  const failing = { ...failure.trial, isMeasured: false };
  const { runner, signal, judged } = options;
  const { offender } = failure.violation;
  const charges = [{ property: property.name, offender }];
  const isAccepted = (violation: Violation): boolean =>
    unaccepted(property.name, [violation], subject.cluster.accepted ?? []).length === 0;
  const isOwn = (violation: Violation): boolean => violation.offender === offender;
  const isAlike = (violation: Violation): boolean => isAccepted(violation) === isAccepted(failure.violation);

  const shrinkingFor = (counts: typeof isOwn, stopFor?: readonly Charge[], isFast?: boolean): Shrinking => {
    let spent = 0;
    return {
      arbitraries: commandArbitraries(subject.setup, subject.commandTypes),
      async fails(trial) {
        if (signal?.aborted) return false;
        const { events, findings } = await runner.simulate({ ...jobOf(subject, trial), stopFor, isFast }, [
          property,
        ]);
        spent += events;
        return findings[0].violations.some(counts) && !signal?.aborted;
      },
      isSpent: () => spent >= options.events,
    };
  };
  const told = async (trial: Trial, properties: readonly Property[]): Promise<Told | undefined> => {
    const outcome = await runner.simulate({ ...jobOf(subject, trial), narrate: true }, properties);
    const { violations } = outcome.findings[properties.indexOf(property)];
    const violation = violations.find(isOwn) ?? violations.find(isAlike);
    const scenario = { ...scenarioOf(subject, trial), violates: property.name };
    if (!violation || !outcome.narration) return undefined;
    const { measured, budget, unit } = violation;
    const breach = { measured, budget, unit };
    return {
      violation,
      outcome,
      example: { commands: trial.commands.length, run, breach, scenario, ...outcome.narration },
    };
  };

  const attempt = async (
    stopFor?: readonly Charge[],
    isFast?: boolean,
  ): Promise<[Told, Told] | undefined> => {
    const guess = until(failure.violation.at, failing);
    const own = await likeliest(failing, guess, shrinkingFor(isOwn, stopFor, isFast));
    // A short story about another client is worth more than a long one about this one.
    const other =
      own.commands.length > SHORT ? await likeliest(own, own, shrinkingFor(isAlike, undefined, isFast)) : own;
    const [trial, shrinking] =
      other.commands.length < own.commands.length
        ? [other, shrinkingFor(isAlike)]
        : [own, shrinkingFor(isOwn, stopFor)];
    const whole = await told(trial, judged);
    if (!whole) return undefined;
    const shrunk = await smallest(trial, shrinking);
    const small = await told(shrunk, shrunk.fleet < trial.fleet ? [property] : judged);
    // Smaller amounts than the usual ones, or fewer commands, may do at full size too.
    const lifted = { ...shrunk, fleet: trial.fleet };
    const isLikelier = rankOf(likelihoodOf(lifted.commands)) < rankOf(likelihoodOf(trial.commands));
    const likelier = isLikelier && (await shrinking.fails(lifted)) && (await told(lifted, judged));
    return small && [likelier || whole, small];
  };

  // The fast simulation, and stopping early, are guesses that the whole exact run checks.
  const showsFast = options.isFast && (await shrinkingFor(isOwn, charges, true).fails(failing));
  const found =
    (showsFast ? await attempt(charges, true) : undefined) ?? (await attempt(charges)) ?? (await attempt());
  if (!found) throw new Error(`run ${run} did not violate ${property.name} when it was run again`);
  const [whole, small] = found;
  const { violation, outcome, example } = whole;
  return {
    reason: violation.reason,
    ...diagnose(property.name, violation, {
      ...outcome,
      ...subjectOf(example.scenario.cluster),
      commands: example.scenario.commands,
      properties: judged,
    }),
    fullSize: example,
    counterexample: small.example,
  };
}

/** The trial without the commands that came after that moment. */
function until(moment: Micros, trial: Trial): Trial {
  let now = 0;
  const commands = trial.commands.filter((command) => {
    const inTime = now <= moment;
    if (command.type === 'wait') now += seconds(command.seconds);
    return inTime;
  });
  return { ...trial, commands };
}
