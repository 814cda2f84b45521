/** What a run could not show, and what it showed that no property judges. */
import { count, listed } from '../../../text/words.ts';
import { informersIn } from './informers.ts';
import type { FaultRun } from './fault-run.ts';

const NOTICEABLE_LAG_MS = 50;

const UNJUDGED: Partial<Record<FaultRun['outcome'], string>> = {
  'not-met': 'It sent no request that these faults apply to',
  'no-start': 'It exited or held no watch before these faults began, so they were not tried',
  undecided: 'It had not come back when the test moved on, so convergence was not judged, after',
  excused:
    'The server was away or slow for so long that it lost its lease, so convergence was not judged after',
};

export function notesOn(runs: readonly FaultRun[], planned: number, viewChecked: boolean): string[] {
  const names = (chosen: (run: FaultRun) => boolean): string =>
    listed(
      runs.filter(chosen).map(({ fault }) => fault.name),
      Infinity,
    );
  const sentence = (opening: string, faults: string): string[] =>
    faults === '' ? [] : [`${opening}: ${faults}.`];
  return [
    ...(runs.length < planned ? [`Interrupted after ${runs.length} of ${count(planned, 'fault')}.`] : []),
    ...Object.entries(UNJUDGED).flatMap(([kind, opening]) =>
      sentence(
        opening,
        names(({ outcome }) => outcome === kind),
      ),
    ),
    ...sentence(
      'It was left with more watches on the same objects than it began with, after',
      names(leaksWatches),
    ),
    ...(viewChecked ? [] : ['Without --converged, a change or delete that it missed goes unnoticed.']),
  ];
}

/** `lagMs` is how late the proxy's own timers were, but for the worst one in a hundred. */
export function notesOnNoise(lagMs: number): string[] {
  if (lagMs < NOTICEABLE_LAG_MS) return [];
  return [
    `The machine was busy, and timers ran up to ${Math.round(lagMs)} ms late. That can hide a hot loop or a lack of jitter.`,
  ];
}

function leaksWatches({ informers, exchanges }: FaultRun): boolean {
  return informersIn(exchanges).some((last) =>
    informers.some(({ asked, copies }) => asked.subject === last.asked.subject && copies < last.copies),
  );
}
