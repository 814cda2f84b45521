import { seconds, type Micros } from '../../model/kernel/units.ts';
import type { Property, Violation } from '../../properties/property.ts';
import { commandArbitraries } from '../../properties/scenarios/commands.ts';
import type { Trial } from '../../properties/scenarios/trials.ts';
import type { Counterexample } from '../result/result.ts';
import type { Runner } from './runner.ts';
import { SHORT, shrink } from './shrink.ts';
import { jobOf, scenarioOf, type Subject } from './subject.ts';
import { unaccepted } from '../result/verdicts.ts';

/** A run that violated one property. Shrinking keeps to that property. */
export interface Failure {
  readonly run: number;
  readonly trial: Trial;
  readonly property: Property;
  readonly violation: Violation;
}

export interface Explanation {
  readonly reason: string;
  readonly counterexample: Counterexample;
}

export interface ShrinkOptions {
  readonly runner: Runner;
  /** The model events to spend on the fleet and the values. */
  readonly events: number;
  /** Aborting it keeps the smallest trial so far. */
  readonly signal?: AbortSignal;
}

/** Shrinks a failure, and runs what is left once more to tell its story. */
export async function explain(
  subject: Subject,
  failure: Failure,
  shrinking: ShrinkOptions,
): Promise<Explanation> {
  const { property, run } = failure;
  const { offender } = failure.violation;
  const isAccepted = (violation: Violation): boolean =>
    unaccepted(property.name, [violation], subject.cluster.accepted ?? []).length === 0;
  const isOwn = (violation: Violation): boolean => violation.offender === offender;
  const isAlike = (violation: Violation): boolean => isAccepted(violation) === isAccepted(failure.violation);

  const shrunk = async (start: Trial, counts: typeof isOwn, stopFor?: string): Promise<Trial> => {
    let spent = 0;
    const fails = async (trial: Trial): Promise<boolean> => {
      if (shrinking.signal?.aborted) return false;
      const { events, findings } = await shrinking.runner.simulate({ ...jobOf(subject, trial), stopFor }, [
        property,
      ]);
      spent += events;
      return findings[0].violations.some(counts) && !shrinking.signal?.aborted;
    };
    const cut = until(failure.violation.at, start);
    return shrink(cut.commands.length < start.commands.length && (await fails(cut)) ? cut : start, {
      arbitraries: commandArbitraries(subject.setup, subject.commandTypes),
      fullFleet: subject.fullFleet,
      fails,
      isSpent: () => spent >= shrinking.events,
    });
  };

  // Stopping early is a guess that nothing later takes the violation back, and the whole run checks it.
  for (const stopFor of [offender, undefined]) {
    const own = await shrunk(failure.trial, isOwn, stopFor);
    // A short story about another client is worth more than a long one about this one.
    const other = own.commands.length > SHORT ? await shrunk(own, isAlike) : own;
    const smallest = other.commands.length < own.commands.length ? other : own;
    const job = jobOf(subject, smallest);
    const { findings, narration } = await shrinking.runner.simulate({ ...job, narrate: true }, [property]);
    const violation = findings[0].violations.find(isOwn) ?? findings[0].violations.find(isAlike);
    if (!violation || !narration) continue;
    const scenario = { ...scenarioOf(subject, smallest), violates: property.name };
    return {
      reason: violation.reason,
      counterexample: { commands: scenario.commands.length, run, scenario, ...narration },
    };
  }
  throw new Error(`run ${run} did not violate ${property.name} when it was run again`);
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
