import { seconds } from '../../model/kernel/units.ts';
import type { Property, Violation } from '../../properties/property.ts';
import { commandArbitraries } from '../../properties/scenarios/commands.ts';
import type { Trial } from '../../properties/scenarios/trials.ts';
import type { Counterexample } from '../result.ts';
import type { Runner } from './runner.ts';
import { shrink } from './shrink.ts';
import type { Job, Outcome } from './simulate.ts';
import { jobOf, type Subject } from './subject.ts';

/** A run that violated one property. Shrinking keeps to that property, and to one offender. */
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

export interface Effort {
  readonly runner: Runner;
  /** The model events to spend on the fleet and the values. */
  readonly events: number;
  /** Aborting it keeps the smallest trial so far. */
  readonly signal?: AbortSignal;
}

/** Shrinks a failure, and runs what is left once more to tell its story. */
export async function explain(subject: Subject, failure: Failure, effort: Effort): Promise<Explanation> {
  const { property, run } = failure;
  const { offender } = failure.violation;
  const relevant = ({ findings }: Outcome): Violation | undefined =>
    findings[0].violations.find((violation) => violation.offender === offender);

  const shrunk = async (early: Pick<Job, 'stopFor'>): Promise<Trial> => {
    let spent = 0;
    const fails = async (trial: Trial): Promise<boolean> => {
      if (effort.signal?.aborted) return false;
      const outcome = await effort.runner.simulate({ ...jobOf(subject, trial), ...early }, [property]);
      spent += outcome.events;
      return relevant(outcome) !== undefined && !effort.signal?.aborted;
    };
    const cut = untilViolation(failure);
    return shrink((await fails(cut)) ? cut : failure.trial, {
      arbitraries: commandArbitraries(subject.setup, subject.commandTypes),
      fullFleet: subject.fullFleet,
      fails,
      isSpent: () => spent >= effort.events,
    });
  };

  // Stopping early is a guess that nothing later takes the violation back, and the whole run checks it.
  for (const early of [{ stopFor: offender }, {}]) {
    const job = jobOf(subject, await shrunk(early));
    const outcome = await effort.runner.simulate({ ...job, narrate: true }, [property]);
    const violation = relevant(outcome);
    if (!violation || !outcome.narration) continue;
    const { cluster, seed } = job;
    const commands = [...job.commands];
    return {
      reason: violation.reason,
      counterexample: {
        commands: commands.length,
        run,
        scenario: {
          apiVersion: 'stampede/v1',
          kind: 'Scenario',
          cluster,
          seed,
          commands,
          violates: property.name,
        },
        ...outcome.narration,
      },
    };
  }
  throw new Error(`run ${run} did not violate ${property.name} when it was run again`);
}

/** The trial without the commands that came after its violation. */
function untilViolation({ trial, violation }: Failure): Trial {
  let now = 0;
  const commands = trial.commands.filter((command) => {
    const inTime = now <= violation.at;
    if (command.type === 'wait') now += seconds(command.seconds);
    return inTime;
  });
  return { ...trial, commands };
}
