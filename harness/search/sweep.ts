import type { Finding, Property } from '../../properties/property.ts';
import type { Trial } from '../../properties/scenarios/trials.ts';
import { messageOf } from '../io/input-error.ts';
import type { Confirmations } from './confirm.ts';
import type { Plan, Series } from './plan.ts';
import type { Runner } from './runner.ts';
import type { Job, Outcome } from './simulate.ts';
import { jobOf, type Subject } from './subject.ts';
import { atTiming, escapedNarrowly, OTHER_TIMINGS } from './timings.ts';

/** A run with its outcome, or with the reason why it has none. One that is played at another timing keeps its number. */
export type Attempt = { readonly run: number; readonly trial: Trial } & (
  { readonly outcome: Outcome } | { readonly lost: string }
);

export interface Sweep {
  readonly subject: Subject;
  readonly plan: Plan;
  readonly series: Iterator<number, void>;
  readonly properties: readonly Property[];
  readonly runner: Runner;
  /** Without them, every run is exact. */
  readonly confirmations?: Confirmations;
  /** Asked before each run. */
  shouldStop(run: number): boolean;
  /** Called in the order of the runs, whatever order they end in. */
  onAttempt(attempt: Attempt): void;
}

interface UnderWay {
  readonly attempts: Attempt[];
  isOver: boolean;
}

/** Makes the runs, with as many series at once as there are workers. Resolves to whether it made them all. */
export async function sweep(options: Sweep): Promise<boolean> {
  const { subject, plan, series, properties, runner, confirmations, shouldStop, onAttempt } = options;
  const underWay: UnderWay[] = [];
  let passedOn = Promise.resolve();
  let stopped = false;

  function attempt(run: number, trial: Trial, how: Pick<Job, 'isFast' | 'stopFor'>): Promise<Attempt> {
    return runner.simulate({ ...jobOf(subject, trial), ...how }, properties).then(
      (outcome) => ({ run, trial, outcome }),
      (error: unknown) => ({ run, trial, lost: messageOf(error) }),
    );
  }

  async function confirmed(made: Attempt): Promise<Attempt> {
    if (!('outcome' in made) || !confirmations) return made;
    const vouched = (): Attempt => ({ ...made, outcome: confirmations.vouchedFor(made.outcome) });
    if (!confirmations.isInDoubt(made.outcome)) return vouched();
    const stopFor = confirmations.enoughFor(made.outcome);
    let exact = await attempt(made.run, made.trial, { isFast: false, stopFor });
    if (stopFor && 'outcome' in exact && exact.outcome.ended === 'stopped') {
      if (confirmations.bearsOut(made.outcome, exact.outcome)) return vouched();
      // A comparison with the unloaded run has cleared what it stopped for.
      exact = await attempt(made.run, made.trial, { isFast: false });
    }
    return 'outcome' in exact
      ? { ...exact, outcome: confirmations.decide(made.outcome, exact.outcome) }
      : exact;
  }

  /** Whether a run is in doubt depends on those before it, so they are confirmed in turn while the lanes go on. */
  function passOn(): void {
    while (underWay.length > 0) {
      for (const made of underWay[0].attempts.splice(0))
        passedOn = passedOn.then(() => confirmed(made)).then(onAttempt);
      if (!underWay[0].isOver) return;
      underWay.shift();
    }
  }

  async function play({ firstRun, length, guide }: Series, { attempts }: UnderWay): Promise<void> {
    async function playOnce(run: number, trial: Trial): Promise<readonly Finding[] | undefined> {
      const made = await attempt(run, trial, { isFast: confirmations !== undefined });
      attempts.push(made);
      passOn();
      return 'outcome' in made ? made.outcome.findings : undefined;
    }

    for (let run = firstRun; run < firstRun + length && !(stopped ||= shouldStop(run)); run++) {
      const trial = guide.next();
      const findings = await playOnce(run, trial);
      if (findings) guide.learn(trial, findings);
      // A drill is one scenario at one timing, here as in the command of that name.
      if (!findings || run >= plan.fixedRuns || trial.minSeconds || !escapedNarrowly(properties, findings))
        continue;
      for (let timing = 1; timing <= OTHER_TIMINGS && !shouldStop(run); timing++)
        await playOnce(run, atTiming(trial, timing));
    }
  }

  async function lane(): Promise<void> {
    for (let next = series.next(); !next.done && !stopped; next = series.next()) {
      const place: UnderWay = { attempts: [], isOver: false };
      underWay.push(place);
      await play(plan.series(next.value), place);
      place.isOver = true;
      passOn();
    }
  }

  await Promise.all(Array.from({ length: runner.workers }, lane));
  await passedOn;
  return !stopped;
}
