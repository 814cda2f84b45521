/** Finds fewer steps that still fail. A try takes real time, so many are made side by side. */
import { faultsIn, isChange, possible, printSteps, type Step } from './steps.ts';

const MOST_FAILURES_TRIED = 3;
/** One fault and one change. */
const SHORT_ENOUGH = 2;

/** A failure that took a race may not show again. The next one is then tried, and if none shrinks, the first stands. */
export async function shrinkAny<Run extends { readonly steps: readonly Step[] }>(
  failures: readonly Run[],
  shrinkOne: (failed: Run) => Promise<Run>,
): Promise<Run> {
  for (const failed of failures.slice(0, MOST_FAILURES_TRIED)) {
    const shortest = await shrinkOne(failed);
    if (shortest !== failed || failed.steps.length <= SHORT_ENOUGH) return shortest;
  }
  return failures[0];
}

/** `fails` gives the run of these steps if it fails as the first one did. */
export async function shrink<Run extends { readonly steps: readonly Step[] }>(
  failed: Run,
  fails: (steps: Step[]) => Promise<Run | undefined>,
): Promise<Run> {
  const tried = new Set([printSteps(failed.steps)]);
  const needsFault = faultsIn(failed.steps).length > 0;
  const firstFailing = async (candidates: Step[][]): Promise<Run | undefined> => {
    const untried = candidates
      .map(possible)
      .filter((steps) => !needsFault || !steps.every(isChange))
      .filter((steps) => !tried.has(printSteps(steps)) && tried.add(printSteps(steps)))
      .sort((one, other) => one.length - other.length);
    return (await Promise.all(untried.map(fails))).find(Boolean);
  };
  // Most failures take one fault and one change, which a single round finds.
  const { steps } = failed;
  const pairs = steps.flatMap((step, index) =>
    steps
      .slice(index + 1)
      .filter(isChange)
      .map((later) => [step, later]),
  );
  const short = await firstFailing([...steps.map((step) => [step]), ...pairs]);
  if (short !== undefined) return short;
  for (let shortest = failed; ;) {
    const without = (length: number): Step[][] =>
      shortest.steps.map((_, index) => shortest.steps.toSpliced(index, length));
    // A delete and the create that follows it can only go together.
    const shorter = await firstFailing([...without(1), ...without(2)].filter(({ length }) => length > 0));
    if (shorter === undefined) return shortest;
    shortest = shorter;
  }
}
