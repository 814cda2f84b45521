/** One run of the model under its monitors: the unit of work that a search hands out. */
import { kindOf, type Command } from '../../model/commands.ts';
import { BrokenInvariant } from '../../model/kernel/invariant.ts';
import { SECOND, type Micros } from '../../model/kernel/units.ts';
import { run } from '../../model/run.ts';
import { PROPERTIES } from '../../properties/catalog.ts';
import { observerFor, startJudging } from '../../properties/judge.ts';
import type { Finding, Property } from '../../properties/property.ts';
import { signsIn, type Sign } from '../../properties/signs.ts';
import type { Cluster } from '../config/cluster/cluster.ts';
import { resolveCluster } from '../config/cluster/resolve.ts';
import { outcomesOf, type Outcomes } from '../result/outcomes.ts';
import { startStory } from '../result/story/story.ts';
import { startTimeline } from '../result/story/timeline.ts';
import type { Story, Timeline } from '../result/story/types.ts';
import { checkIn, type Remote } from './remote.ts';

/** That an offender violates a property. */
export interface Charge {
  readonly property: string;
  readonly offender: string;
}

export interface Job {
  readonly cluster: Cluster;
  readonly seed: number;
  readonly commands: readonly Command[];
  /** Stops as soon as all of these have been shown. */
  readonly stopFor?: readonly Charge[];
  /** Asks for the fast simulation. */
  readonly isFast?: boolean;
  /** Also tells the story and draws the timeline, which costs about twice as much. */
  readonly narrate?: boolean;
  /** Also gives the figures of a restart. */
  readonly measure?: boolean;
  /** The release that a restart with `upgrade` brings. */
  readonly upgradeTo?: string;
  readonly minDuration?: Micros;
  readonly maxEvents?: number;
  readonly remote?: Remote;
}

export interface Outcome {
  /** One for each property, in their order. */
  readonly findings: readonly Finding[];
  readonly events: number;
  readonly now: Micros;
  readonly ended: 'settled' | 'stopped' | 'event-bound' | 'broken';
  /** The invariant that the simulator broke. Such a run says nothing about the cluster. */
  readonly invariant?: string;
  /** Whether the exact simulation might have gone otherwise. */
  readonly isApproximate: boolean;
  /** The largest share of its memory limit that a server used. */
  readonly fullestMemory: number;
  readonly signs: readonly Sign[];
  readonly outcomes?: Outcomes;
  readonly narration?: { readonly story: Story; readonly timeline: Timeline };
}

/** Asking monitors for their findings is not free, so an early stop is looked for only this often. */
const LOOK_EVERY = 5 * SECOND;

export function showsAll(
  charges: readonly Charge[],
  properties: readonly Property[],
  findings: readonly Finding[],
): boolean {
  return charges.every(({ property, offender }) =>
    findings.some(
      ({ violations }, index) =>
        properties[index].name === property && violations.some((each) => each.offender === offender),
    ),
  );
}

export function simulate(job: Job, properties: readonly Property[]): Outcome {
  try {
    return judgedRun(job, properties);
  } catch (error) {
    if (!(error instanceof BrokenInvariant)) throw error;
    const findings = properties.map(() => ({ exercised: false, violations: [] }));
    const nothing = { signs: [], events: 0, now: 0, isApproximate: false, fullestMemory: 0 };
    return { findings, ...nothing, ended: 'broken', invariant: error.message };
  }
}

function judgedRun(job: Job, properties: readonly Property[]): Outcome {
  const { seed, commands, stopFor, minDuration, maxEvents, remote } = job;
  // A user's own property knows nothing of weights.
  const isFast = job.isFast && properties.every((property) => PROPERTIES.includes(property));
  const { setup, budgets } = resolveCluster(job.cluster, { upgradeTo: job.upgradeTo });
  const judge = startJudging(properties, budgets);
  const story = job.narrate ? startStory(setup, commands) : undefined;
  const isDrawn = job.narrate === true || job.measure === true;
  const timeline = isDrawn ? startTimeline(budgets, setup.server) : undefined;
  const signs = new Set<Sign>();
  const noteSigns = observerFor([signsIn(signs)]);
  let seenUntil = 0;
  let nextLook = LOOK_EVERY;
  const hasFailed = (): boolean => {
    if (stopFor === undefined || seenUntil < nextLook) return false;
    nextLook = seenUntil + LOOK_EVERY;
    return showsAll(stopFor, properties, judge.finish(seenUntil));
  };
  const { events, now, ended, isApproximate, fullestMemory } = run(
    { setup, seed, commands },
    {
      observe(batch) {
        judge.observe(batch);
        noteSigns(batch);
        story?.observe(batch);
        timeline?.observe(batch);
        seenUntil = batch.at(-1)?.at ?? seenUntil;
      },
      samples: isDrawn,
      isFast,
      stopWhen: () => (remote !== undefined && checkIn(remote, seenUntil)) || hasFailed(),
      onChanges: story?.noteChanges,
      minDuration,
      maxEvents,
    },
  );
  const unloaded = commands.filter(
    (command) => (kindOf(command).load?.(command).of ?? 'returns') === 'returns',
  );
  if (unloaded.length < commands.length && judge.wantsComparison(now)) {
    const stopWhen = (): boolean => remote !== undefined && checkIn(remote, seenUntil);
    run(
      { setup, seed, commands: unloaded },
      { observe: judge.observeWithoutLoad, minDuration: now, maxEvents, stopWhen, isFast },
    );
  }
  const findings = judge.finish(now);
  const broken = findings.flatMap(({ violations }, index) =>
    violations.map((violation) => ({ ...violation, property: properties[index].name })),
  );
  const narration = story && timeline && { story: story.finish(broken), timeline: timeline.finish(now) };
  const outcomes =
    job.measure && timeline && ended === 'settled' ? outcomesOf(timeline.finish(now), commands) : undefined;
  return {
    findings,
    signs: [...signs],
    events,
    now,
    ended,
    isApproximate,
    fullestMemory,
    outcomes,
    narration,
  };
}
