/** Which runs a search makes. */
import { mix, randomStream } from '../../model/kernel/random.ts';
import { concreteCommands, countSequences, sequenceAt } from '../../properties/scenarios/exhaustive.ts';
import { fixedSet } from '../../properties/scenarios/fixed-set.ts';
import { guides, SERIES_LENGTH, type Guide } from '../../properties/scenarios/guide.ts';
import type { Trial } from '../../properties/scenarios/trials.ts';
import { InputError } from '../io/input-error.ts';
import { describeCommand, type Command } from '../../model/commands.ts';
import { count, figure } from '../../text/words.ts';
import { drillTrials } from './drill/trials.ts';
import { remoteFor } from './remote.ts';
import type { Runner } from './runner.ts';
import { jobOf, type Subject } from './subject.ts';

/** Runs that are made in order, by one worker of one shard. */
export interface Series {
  readonly firstRun: number;
  readonly length: number;
  readonly guide: Guide;
}

export interface Plan {
  /** Over all shards. Both are infinite when only time bounds the search. */
  readonly runs: number;
  readonly seriesCount: number;
  /** The first runs, which no limit of runs or time cuts short. */
  readonly fixedRuns: number;
  series(index: number): Series;
  /** What a search that makes every run has covered. */
  readonly coverage?: string;
}

/** Counts from 1. */
export interface Shard {
  readonly index: number;
  readonly count: number;
}

/** The search's seed changes nothing in the fixed set, but like scenarios should not all meet the same timing. */
function fixedSeedOf(commands: readonly Command[]): number {
  return randomStream(0, JSON.stringify(commands)).state >>> 1;
}

function single(run: number, trial: Trial): Series {
  return { firstRun: run, length: 1, guide: { next: () => trial, learn: () => undefined } };
}

/** The fixed set at full size, and then so many guided random runs. */
export function defaultPlan(subject: Subject, seed: number, randomRuns: number, upgradedFrom?: string): Plan {
  const { setup, commandTypes, fullFleet: fleet } = subject;
  const fixed = [
    ...drillTrials(subject, upgradedFrom),
    ...fixedSet(setup, commandTypes).map((commands) => ({ seed: fixedSeedOf(commands), fleet, commands })),
  ];
  const guideOf = guides(setup, commandTypes, seed);
  return {
    runs: fixed.length + randomRuns,
    seriesCount: fixed.length + Math.ceil(randomRuns / SERIES_LENGTH),
    fixedRuns: fixed.length,
    series(index) {
      if (index < fixed.length) return single(index, fixed[index]);
      const before = (index - fixed.length) * SERIES_LENGTH;
      const length = Math.min(SERIES_LENGTH, randomRuns - before);
      return { firstRun: fixed.length + before, length, guide: guideOf(index - fixed.length) };
    },
  };
}

/** An estimate, with faults that make a run twice as costly as an undisturbed one. */
const QUIET_EVENTS_PER_SECOND = 250_000;
const DAY_SECONDS = 24 * 60 * 60;

/** Every sequence up to `depth` at full size, shortest first. It refuses what would take over a day. */
export async function exhaustivePlan(
  subject: Subject,
  seed: number,
  depth: number,
  { runner, shards, signal }: { runner: Runner; shards: number; signal?: AbortSignal },
): Promise<Plan> {
  const commands = concreteCommands(subject.setup, subject.commandTypes);
  const runs = countSequences(commands, depth);
  const trial = (run: number): Trial => ({
    seed,
    fleet: subject.fullFleet,
    commands: sequenceAt(commands, run),
  });
  const sequences = `${count(runs, 'sequence')} of up to ${count(depth, 'command')}`;

  const quiet = await runner.simulate({ ...jobOf(subject, trial(0)), remote: remoteFor(signal) }, []);
  const days = (runs * quiet.events) / QUIET_EVENTS_PER_SECOND / runner.workers / shards / DAY_SECONDS;
  if (days > 1) {
    throw new InputError(
      `--exhaustive ${depth} is ${sequences}, about ${count(days, 'day')} of work; ` +
        'use a lower depth, a smaller cluster, fewer "commands" in the cluster file, or --shard',
    );
  }
  const alphabet = commands.map(describeCommand).join('; ');
  return {
    runs,
    seriesCount: runs,
    fixedRuns: 0,
    series: (run) => single(run, trial(run)),
    coverage: `The search is exhaustive: all ${sequences}, at full size and with one seed, over these ${figure(commands.length)}: ${alphabet}.`,
  };
}

/** One shard's series, in order. It has one in every `count`, at a place that varies so that like runs spread. */
export function* seriesOf(
  { seriesCount }: Pick<Plan, 'seriesCount'>,
  { index, count }: Shard,
): Generator<number, void> {
  for (let block = 0; block * count < seriesCount; block++) {
    const turn = block === 0 ? 0 : mix(block, count) >>> 0;
    const series = block * count + ((index - 1 + turn) % count);
    if (series < seriesCount) yield series;
  }
}
