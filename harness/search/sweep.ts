import type { Property } from '../../properties/property.ts';
import type { Trial } from '../../properties/scenarios/trials.ts';
import { messageOf } from '../io/input-error.ts';
import type { Plan, Series } from './plan.ts';
import type { Runner } from './runner.ts';
import type { Outcome } from './simulate.ts';
import { jobOf, type Subject } from './subject.ts';

/** A run with its outcome, or with the reason why it has none. One that is repeated at full size keeps its number. */
export type Attempt = { readonly run: number; readonly trial: Trial } & (
  { readonly outcome: Outcome } | { readonly lost: string }
);

export interface Sweep {
  readonly subject: Subject;
  readonly plan: Plan;
  readonly series: Iterator<number, void>;
  readonly properties: readonly Property[];
  readonly runner: Runner;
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
export async function sweep({
  subject,
  plan,
  series,
  properties,
  runner,
  shouldStop,
  onAttempt,
}: Sweep): Promise<boolean> {
  const underWay: UnderWay[] = [];
  let stopped = false;

  function passOn(): void {
    while (underWay.length > 0) {
      underWay[0].attempts.splice(0).forEach(onAttempt);
      if (!underWay[0].isOver) return;
      underWay.shift();
    }
  }

  async function play({ firstRun, length, guide }: Series, { attempts }: UnderWay): Promise<void> {
    /** Resolves to what was violated, and by whom. */
    const attempt = async (run: number, trial: Trial): Promise<string[]> => {
      const made = await runner.simulate(jobOf(subject, trial), properties).then(
        (outcome): Attempt => ({ run, trial, outcome }),
        (error: unknown): Attempt => ({ run, trial, lost: messageOf(error) }),
      );
      attempts.push(made);
      passOn();
      if (!('outcome' in made)) return [];
      guide.learn(trial, made.outcome.findings);
      return made.outcome.findings.flatMap(({ violations }, index) =>
        violations.map(({ offender }) => `${index} ${offender}`),
      );
    };
    const shownAtFullSize = new Set<string>();
    for (let run = firstRun; run < firstRun + length && !(stopped ||= shouldStop(run)); run++) {
      const trial = guide.next();
      let found = await attempt(run, trial);
      // What a small fleet shows is only a lead.
      if (trial.fleet < subject.fullFleet) {
        if (found.every((each) => shownAtFullSize.has(each))) continue;
        found = await attempt(run, { ...trial, fleet: subject.fullFleet });
      }
      for (const each of found) shownAtFullSize.add(each);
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
  return !stopped;
}
