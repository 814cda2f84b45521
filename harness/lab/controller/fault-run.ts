/** One scenario, played on a process of its own, so that no backoff is carried over from the one before. */
import { MILLISECOND, SECOND, type Micros } from '../../../model/kernel/units.ts';
import type { Bench } from './bench.ts';
import type { Process } from './controller.ts';
import { disturb } from './disturb.ts';
import { NO_FAULT, STORMS, type Fault } from './faults.ts';
import type { Survey } from './healthy-run.ts';
import { comebacksOf } from './hot-loops.ts';
import type { Informer } from './informers.ts';
import { wasCutOffFromLease } from './leases.ts';
import { now, type Exchange } from './proxy/exchange.ts';
import { onStage, REST, type Happening, type Stage } from './stage.ts';
import { stalledTime, type Stall } from './stalls.ts';
import { defectsOf, type Defect, type Expected } from './state/defects.ts';
import type { Snapshot } from './state/snapshot.ts';
import { changesOnlyProbes, episodesOf, faultsIn, isChange, type Step } from './steps.ts';

/**
 * `diverged`: its objects were wrong. `not-met`: it sent no request that the fault applies to. `no-start`: it
 * failed before the fault. `undecided`: it had too little time, or there was no end state to compare with.
 * `excused`: the lab cost it its lease, and cut the fault short. `starved`: it recovered, but the machine
 * was too busy for the fault to show its pace.
 */
export type Outcome =
  | 'converged'
  | 'exited'
  | 'stalled'
  | 'diverged'
  | 'check-failed'
  | 'not-met'
  | 'no-start'
  | 'undecided'
  | 'excused'
  | 'starved';

export interface FaultRun {
  readonly steps: readonly Step[];
  /** The last that began, with its start and its end. */
  readonly fault: Fault;
  readonly beganAt: Micros;
  readonly healedAt: Micros;
  readonly informers: readonly Informer[];
  readonly exchanges: readonly Exchange[];
  readonly happenings: readonly Happening[];
  readonly reopenings: readonly Micros[];
  readonly stalls: readonly Stall[];
  /** When a leader exited for want of its lease, and was started again. */
  readonly stepDowns: readonly Micros[];
  readonly startedAt: Micros;
  readonly endedAt: Micros;
  readonly outcome: Outcome;
  readonly exit: Process['exit'];
  /** The informers without a valid watch at the end. */
  readonly behind: readonly Informer[];
  readonly defects: readonly Defect[];
  /** It was given the time to come to rest, and went on writing. */
  readonly restless: boolean;
  /** The last lines from the controller, or from a check that failed. They are for the terminal alone. */
  readonly output: string;
}

export interface Played {
  readonly run: FaultRun;
  readonly objects: Snapshot | null;
}

export interface Playing {
  /** Null if the runs without faults gave no end state. Without it, the objects are not judged. */
  readonly expected?: Promise<Expected | null>;
  /** The changes are made before the controller starts. */
  readonly fresh?: boolean;
  /** It runs for at least this long. */
  readonly lasts?: Micros;
  /** How long it has to recover, if less than is allowed: the outcome is then `undecided`, or `diverged` if `hasty`. */
  readonly patience?: (outcome: Outcome) => Micros;
  readonly hasty?: boolean;
  readonly judgesPace: () => boolean;
}

type Standing = Pick<FaultRun, 'outcome'> &
  Partial<Pick<FaultRun, 'defects' | 'restless' | 'output'> & Pick<Played, 'objects'>>;

/** When the proxy itself stands still this long, a lease may be lost through no fault of its holder. */
const LONG_STALL = SECOND;
/** When it stands still for this share of a fault, a loop cannot show its pace. */
const STARVED_SHARE = 0.7;
const RESTLESS_AFTER = 15 * SECOND;
const POLL = 100 * MILLISECOND;

export function runScenario(
  bench: Bench,
  survey: Survey,
  steps: readonly Step[],
  playing: Playing,
): Promise<Played> {
  return onStage(bench, survey, (stage) => play(stage, steps, playing));
}

async function play(stage: Stage, steps: readonly Step[], playing: Playing): Promise<Played> {
  const { bench, controller } = stage;
  const { startTimeout, convergeWithin } = bench.test;
  await stage.createProbes();
  const startedAt = now();
  let [fault, beganAt, healedAt] = [NO_FAULT, startedAt, startedAt];
  // After a restart it backs off twice: before it finds the port open, and again after the 410 there.
  const allowed = (): Micros => convergeWithin * (fault.begins === 'restart' ? 2 : 1);

  const ended = (standing: Standing): Played =>
    recordOf(stage, { steps, fault, startedAt, beganAt, healedAt }, standing);

  if (playing.fresh) await stage.change(steps.filter(isChange));
  let metAny = faultsIn(steps).length === 0;
  for (const episode of episodesOf(playing.fresh ? [] : steps)) {
    const isFirst = !controller.hasStarted;
    const needsWatches = !isFirst || episode.fault.begins !== 'start';
    if (needsWatches && !(await stage.ready(isFirst ? 2 * startTimeout : allowed())))
      return ended({ outcome: isFirst ? 'no-start' : 'stalled' });
    [fault, beganAt] = [episode.fault, now()];
    const reach = await disturb(stage, episode, playing.judgesPace);
    healedAt = now();
    if (reach === 'no-start') return ended({ outcome: reach });
    metAny ||= reach === 'met' && fault !== NO_FAULT;
  }
  if (!metAny) return ended({ outcome: 'not-met' });
  await controller.until(() => false, startedAt + (playing.lasts ?? 0) - now());
  return ended(await settle(stage, steps, playing, allowed()));
}

function recordOf(
  stage: Stage,
  course: Pick<FaultRun, 'steps' | 'fault' | 'startedAt' | 'beganAt' | 'healedAt'>,
  { objects = null, ...standing }: Standing,
): Played {
  const { bench, controller, survey, reopenings, happenings } = stage;
  // The controller is not to be blamed for a server that died.
  bench.lab.apiServer.child.checkRunning();
  const { exit, child } = controller.process;
  const { informers } = survey;
  const stalls = bench.stalls.since(course.startedAt);
  const run: FaultRun = {
    ...course,
    ...{ informers, exit, stalls, endedAt: now(), behind: controller.notWatching(informers) },
    // The clean-up that follows adds to these.
    ...structuredClone({
      exchanges: controller.exchanges,
      happenings,
      reopenings,
      stepDowns: controller.stepDowns,
    }),
    ...{ defects: [], restless: false, output: child.lastOutput(5), ...standing },
  };
  if (exit === null || run.outcome === 'no-start')
    return { run: wasStarved(run) ? { ...run, outcome: 'starved' } : run, objects };
  const stoodStill = stalls.findLast(({ from, to }) => to - from >= LONG_STALL && from < exit.at);
  const lostLease = wasCutOffFromLease(controller.exchangesOf(), exit.at, stoodStill?.to ?? -Infinity);
  return { run: { ...run, outcome: lostLease ? 'excused' : 'exited' }, objects: null };
}

export function wasStarved(run: FaultRun): boolean {
  const { outcome, fault, stalls, beganAt, healedAt } = run;
  if (outcome !== 'converged') return false;
  if (fault.begins === 'closed-port') {
    const paces = comebacksOf(run).map(({ pace }) => pace);
    return paces.includes('unknown') && !paces.includes('hot');
  }
  const takesPace =
    fault.seconds > 0 &&
    (fault.begins === 'lag' || (fault.hits !== undefined && fault.bearsOn.includes(STORMS)));
  return takesPace && stalledTime(stalls, beganAt, healedAt) > STARVED_SHARE * (healedAt - beganAt);
}

/** Waits until it watches, its objects are right, it is at rest and the user's check passes. */
async function settle(
  stage: Stage,
  steps: readonly Step[],
  playing: Playing,
  allowed: Micros,
): Promise<Standing> {
  const { bench, controller, survey } = stage;
  const expected = await playing.expected;
  stage.alsoLooksAt = [expected?.fresh ?? [], ...(expected?.stepwise ?? [])].flat();
  const isFaultless = faultsIn(steps).length === 0;
  // The user's check may count on their own objects, and a finalizer may rightly hold one that is in use.
  const onProbes = changesOnlyProbes(steps);
  const matters = ({ check }: Defect): boolean => onProbes || !isFaultless || check !== 'stuck-terminating';
  let rightSince = Infinity;

  /** Null while there is no telling. */
  async function standing(): Promise<Standing | null> {
    if (controller.notWatching(survey.informers).length > 0) return { outcome: 'stalled' };
    const objects = await stage.look();
    if (objects === null) return null;
    const defects = expected ? defectsOf(objects, expected, bench.test.ignoreField).filter(matters) : [];
    const rests = stage.isAtRest(isFaultless ? 2 * REST : REST);
    if (defects.length > 0) return { outcome: 'diverged', defects, objects };
    rightSince = Math.min(rightSince, now());
    const restless = !rests && now() - rightSince >= RESTLESS_AFTER;
    if (!rests && !restless && !expected?.restless) return null;
    const failure = onProbes ? await bench.runCheck() : null;
    if (failure !== null) return { outcome: 'check-failed', output: failure.output, objects };
    return { outcome: expected === null ? 'undecided' : 'converged', restless, objects };
  }

  const from = now();
  for (; await controller.isRunning(); await bench.pause(POLL)) {
    const found = await standing();
    const waited = now() - from;
    if (found === null) {
      if (waited >= 2 * allowed + RESTLESS_AFTER) return { outcome: 'undecided', restless: true };
    } else if (found.outcome === 'converged' || found.outcome === 'undecided') return found;
    else if (waited >= allowed) return { ...found, restless: waited >= RESTLESS_AFTER };
    else if (waited >= (playing.patience?.(found.outcome) ?? Infinity))
      return playing.hasty ? found : { outcome: 'undecided' };
  }
  return { outcome: 'exited' };
}
