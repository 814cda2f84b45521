import { selectProperties } from './select.ts';
import { simulate, type Job, type Outcome } from './simulate.ts';

/** Monitors cannot cross threads, so they come by name, in the order of their findings. */
export default function work({ job, names }: { job: Job; names: readonly string[] }): Outcome {
  return simulate(
    job,
    names.flatMap((name) => selectProperties([name])),
  );
}
