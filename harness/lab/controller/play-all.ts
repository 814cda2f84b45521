/** Plays a whole plan, and shrinks a failure of each `must` property. */
import type { Property } from '../../../properties/property.ts';
import { acceptanceOf, type Accepted } from './accepted.ts';
import type { Benches } from './benches.ts';
import type { FaultRun } from './fault-run.ts';
import type { Survey } from './healthy-run.ts';
import { Player, showsNothing } from './player.ts';
import { shrinkAny } from './shrink.ts';
import { faultsIn, type Step } from './steps.ts';
import { failuresOf, type JudgedRun } from './verdicts.ts';

export interface Rules {
  readonly properties: readonly Property[];
  readonly accepted: readonly Accepted[];
  readonly shrinks: boolean;
  judge(run: FaultRun): JudgedRun;
}

export interface Progress {
  /** Aborting it gives the runs that were finished. */
  readonly signal?: AbortSignal;
  onProgress?(share: number, label: string): void;
  onRun?(run: JudgedRun): void;
}

export interface AllPlayed {
  /** In the order of the plan. */
  readonly planned: readonly JudgedRun[];
  /** The runs that failed with no fault. */
  readonly faultless: readonly JudgedRun[];
  readonly shrunk: ReadonlyMap<string, JudgedRun>;
}

/** A rough guess, so that the long ones can go first. Recovering from these may take a whole backoff. */
const SLOW_TO_HEAL = ['restart', 'closed-port', 'failover'];

const SECOND_TRIES_AT_ONCE = 3;

function lengthOf(steps: readonly Step[]): number {
  return faultsIn(steps).reduce(
    (sum, { seconds, begins }) => sum + 5 + seconds + (SLOW_TO_HEAL.includes(begins) ? 30 : 0),
    0,
  );
}

export async function playAll(
  benches: Benches,
  survey: Survey,
  plan: readonly Step[][],
  rules: Rules,
  { signal, onProgress, onRun }: Progress,
): Promise<AllPlayed> {
  const { properties, accepted, shrinks, judge } = rules;
  const finished = new Map<Step[], JudgedRun>();
  const faultless: JudgedRun[] = [];
  const planned = (): JudgedRun[] => plan.flatMap((steps) => finished.get(steps) ?? []);
  const openFailures = (property: string): JudgedRun[] =>
    failuresOf([...faultless, ...planned()], property, accepted).filter(
      ({ steps }) => !acceptanceOf(accepted, property, steps),
    );
  const player = new Player(benches, survey, {
    judge,
    isOpen: (property) =>
      properties.some(({ name }) => name === property) && openFailures(property).length === 0,
    onFaultless(run) {
      if (finished.size === plan.length) return;
      faultless.push(run);
      onRun?.(run);
    },
  });
  // No run may be left going when the labs are closed.
  const together = async (tasks: readonly Promise<unknown>[]): Promise<void> => {
    const failed = (await Promise.allSettled(tasks)).find((task) => task.status === 'rejected');
    if (failed !== undefined && !signal?.aborted) throw failed.reason;
  };

  const tell = (): void =>
    onProgress?.(finished.size / plan.length, `${finished.size} of ${plan.length} scenarios played`);
  tell();
  const play = async (steps: Step[]): Promise<void> => {
    const run = await player.play(steps);
    finished.set(steps, run);
    if (!faultless.includes(run)) onRun?.(run);
    tell();
  };
  await together(plan.toSorted((one, other) => lengthOf(other) - lengthOf(one)).map(play));

  // It may be our own runs that kept the machine too busy, so these get one more turn in less company.
  const crowdedOut = plan.filter((steps) => {
    const run = finished.get(steps);
    return run !== undefined && showsNothing(run);
  });
  const playInTurn = async (): Promise<void> => {
    for (let steps = crowdedOut.shift(); steps !== undefined; steps = crowdedOut.shift()) await play(steps);
  };
  await together(Array.from({ length: SECOND_TRIES_AT_ONCE }, playInTurn));

  const shrunk = new Map<string, JudgedRun>();
  await together(
    properties.map(async ({ name, severity }) => {
      const failures = openFailures(name);
      if (failures.length === 0 || severity !== 'must' || !shrinks) return;
      onProgress?.(0, 'shrinking');
      shrunk.set(name, await shrinkAny(failures, (failed) => player.shrink(failed, name)));
    }),
  );
  return { planned: planned(), faultless, shrunk };
}
