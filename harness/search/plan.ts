/** Which runs a search makes. */
import { mix } from '../../model/kernel/random.ts';
import { concreteCommands, countSequences, sequenceAt } from '../../properties/scenarios/exhaustive.ts';
import { randomTrials, type Trial } from '../../properties/scenarios/trials.ts';
import { InputError } from '../io/input-error.ts';
import { describeCommand } from '../../model/commands.ts';
import { count, figure } from '../../text/words.ts';
import { remoteFor } from './remote.ts';
import type { Runner } from './runner.ts';
import { jobOf, type Subject } from './subject.ts';

export interface Plan {
  /** Over all shards. Infinite when only time bounds the search. */
  readonly runs: number;
  trial(run: number): Trial;
  /** What a search that makes every run has covered. */
  readonly coverage?: string;
}

/** Counts from 1. */
export interface Shard {
  readonly index: number;
  readonly count: number;
}

export function randomPlan({ setup, commandTypes }: Subject, seed: number, runs: number): Plan {
  return { runs, trial: randomTrials(setup, commandTypes, seed) };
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
    trial,
    coverage: `The search is exhaustive: all ${sequences}, at full size and with one seed, over these ${figure(commands.length)}: ${alphabet}.`,
  };
}

/**
 * The numbers of one shard's runs, in order. Each shard has one run of every `count`, at a place that
 * varies: a fixed place would give one shard all the runs at full size.
 */
export function* runsOf({ runs }: Plan, { index, count }: Shard): Generator<number, void> {
  for (let block = 0; block * count < runs; block++) {
    const turn = block === 0 ? 0 : mix(block, count) >>> 0;
    const run = block * count + ((index - 1 + turn) % count);
    if (run < runs) yield run;
  }
}
