import type { Property } from '../../properties/property.ts';
import type { Trial } from '../../properties/scenarios/trials.ts';
import { messageOf } from '../io/input-error.ts';
import type { Plan } from './plan.ts';
import type { Runner } from './runner.ts';
import type { Outcome } from './simulate.ts';
import { jobOf, type Subject } from './subject.ts';

/** A run with its outcome, or with the reason why it has none. */
export type Attempt = { readonly run: number; readonly trial: Trial } & (
  { readonly outcome: Outcome } | { readonly lost: string }
);

export interface Sweep {
  readonly subject: Subject;
  readonly plan: Plan;
  readonly runs: Iterator<number, void>;
  readonly properties: readonly Property[];
  readonly runner: Runner;
  /** Asked before each run. */
  shouldStop(): boolean;
  /** Called in the order of the runs, whatever order they end in. */
  onAttempt(attempt: Attempt): void;
}

/** Makes the runs, as many at once as there are workers. Resolves to whether it made them all. */
export async function sweep({
  subject,
  plan,
  runs,
  properties,
  runner,
  shouldStop,
  onAttempt,
}: Sweep): Promise<boolean> {
  const underWay: { attempt?: Attempt }[] = [];
  let next = runs.next();

  const attempt = async (run: number): Promise<Attempt> => {
    const trial = plan.trial(run);
    return runner.simulate(jobOf(subject, trial), properties).then(
      (outcome) => ({ run, trial, outcome }),
      (error: unknown) => ({ run, trial, lost: messageOf(error) }),
    );
  };
  const lane = async (): Promise<void> => {
    while (!next.done && !shouldStop()) {
      const run = next.value;
      next = runs.next();
      const place: { attempt?: Attempt } = {};
      underWay.push(place);
      place.attempt = await attempt(run);
      for (; underWay[0]?.attempt; underWay.shift()) onAttempt(underWay[0].attempt);
    }
  };
  await Promise.all(Array.from({ length: runner.workers }, lane));
  return next.done === true;
}
