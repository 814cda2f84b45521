import { describeCommand } from '../model/commands.ts';
import { selectProperties } from '../harness/search/select.ts';
import { simulate } from '../harness/search/simulate.ts';
import { jobOf, subjectOf } from '../harness/search/subject.ts';
import { PROPERTIES } from '../properties/catalog.ts';
import type { Bug } from './bug.ts';
import { clusterNamed } from './clusters.ts';
import { searchWith } from './plant.ts';

export interface Catch {
  readonly run: number;
  readonly commands: readonly string[];
  readonly reason: string;
}

/** Searches with the default settings, until a run breaks the bug's property and the sound model's same run does not. */
export default async function hunt({ bug, seed }: { bug: Bug; seed?: number }): Promise<Catch | undefined> {
  const cluster = await clusterNamed(bug.cluster);
  const subject = subjectOf(cluster);
  const [property] = selectProperties([bug.property]);
  const search = await searchWith(bug);
  const stop = new AbortController();
  let caught: Catch | undefined;
  await search(cluster, {
    seed,
    signal: stop.signal,
    shrinks: () => false,
    onAttempt(attempt) {
      const violation =
        'outcome' in attempt
          ? attempt.outcome.findings[PROPERTIES.indexOf(property)].violations.find(
              ({ check }) => check === bug.check,
            )
          : undefined;
      if (caught || !violation || attempt.trial.fleet < subject.fullFleet) return;
      if (simulate(jobOf(subject, attempt.trial), [property]).findings[0].violations.length > 0) return;
      caught = {
        run: attempt.run,
        commands: attempt.trial.commands.map(describeCommand),
        reason: violation.reason,
      };
      stop.abort();
    },
  });
  return caught;
}
