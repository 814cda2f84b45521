import { describeCommand } from '../model/commands.ts';
import { DEFAULT_SEED } from '../harness/search/defaults.ts';
import { defaultPlan } from '../harness/search/plan.ts';
import { selectProperties } from '../harness/search/select.ts';
import { simulate } from '../harness/search/simulate.ts';
import { jobOf, subjectOf } from '../harness/search/subject.ts';
import { PROPERTIES } from '../properties/catalog.ts';
import type { Finding } from '../properties/property.ts';
import type { Trial } from '../properties/scenarios/trials.ts';
import type { Bug } from './bug.ts';
import { clusterNamed } from './clusters.ts';
import { plant } from './plant.ts';

export interface Catch {
  readonly run: number;
  readonly commands: readonly string[];
  readonly reason: string;
}

interface Hunt {
  readonly bug: Bug;
  readonly seed?: number;
  /** The scenario that caught it before. If the fixed set still has it, it is played first. */
  readonly lastCatch?: string;
}

/** Searches with the default settings, until a run breaks the bug's property and the sound model's same run does not. */
export default async function hunt({ bug, seed, lastCatch }: Hunt): Promise<Catch | undefined> {
  const cluster = await clusterNamed(bug.cluster);
  const subject = subjectOf(cluster);
  const [property] = selectProperties([bug.property]);
  const planted = await plant(bug);

  /** `screened` may be the fast simulation's finding, but only the exact one catches. */
  function catchIn(run: number, trial: Trial, screened: Finding): Catch | undefined {
    const lead = screened.violations.find(({ check }) => check === bug.check);
    const job = jobOf(subject, trial);
    const isSound = (isFast: boolean): boolean =>
      simulate({ ...job, isFast }, [property]).findings[0].violations.length === 0;
    if (!lead || !isSound(true)) return undefined;
    const stopFor =
      bug.check === undefined ? [{ property: property.name, offender: lead.offender }] : undefined;
    const { violations } = planted.simulate({ ...job, stopFor }, [property]).findings[0];
    const violation = violations.find(({ check }) => check === bug.check);
    if (!violation || !isSound(false)) return undefined;
    return { run, commands: trial.commands.map(describeCommand), reason: violation.reason };
  }

  let caught: Catch | undefined;
  const plan = defaultPlan(subject, seed ?? DEFAULT_SEED, 0);
  const fixed = Array.from({ length: plan.fixedRuns }, (_, run) => ({
    run,
    trial: plan.series(run).guide.next(),
  }));
  const likeliest = [
    ...fixed.filter(({ trial }) => trial.commands.map(describeCommand).join('; ') === lastCatch),
    ...fixed.filter(({ trial }) => trial.commands[0].type === bug.tryFirst),
  ];
  for (const { run, trial } of likeliest) {
    const { findings } = planted.simulate({ ...jobOf(subject, trial), isFast: true }, [property]);
    caught = catchIn(run, trial, findings[0]);
    if (caught) return caught;
  }

  const stop = new AbortController();
  await planted.search(cluster, {
    seed,
    signal: stop.signal,
    shrinks: () => false,
    onAttempt(attempt) {
      if (caught || !('outcome' in attempt)) return;
      caught = catchIn(attempt.run, attempt.trial, attempt.outcome.findings[PROPERTIES.indexOf(property)]);
      if (caught) stop.abort();
    },
  });
  return caught;
}
