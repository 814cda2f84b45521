import { COMMAND_TYPES } from '../../model/commands.ts';
import { PROPERTIES } from '../../properties/catalog.ts';
import type { Property } from '../../properties/property.ts';
import type { Cluster } from '../config/cluster/cluster.ts';
import { digestOf } from '../io/digest.ts';
import type { Result } from '../result/result.ts';
import { count } from '../../text/words.ts';
import { Confirmations } from './confirm.ts';
import { DEFAULT_RUNS, DEFAULT_SEED, SHRINK_EVENTS } from './defaults.ts';
import { startPropertySearch } from './property-search.ts';
import { secondsSince, startLedger } from './ledger.ts';
import { defaultPlan, exhaustivePlan, seriesOf, type Shard } from './plan.ts';
import { remoteFor } from './remote.ts';
import { IN_THIS_THREAD, remembering, type Runner } from './runner.ts';
import { resultHeading, scenarioOf, subjectOf } from './subject.ts';
import { sweep, type Attempt } from './sweep.ts';

export interface SearchOptions {
  readonly seed?: number;
  /** The random runs after the fixed set, over all shards. With `seconds` alone there is no limit. */
  readonly runs?: number;
  /** Starts no random run after this much real time. Shrinking goes on to its end. */
  readonly seconds?: number;
  /** In place of random runs, every sequence of up to this many commands. */
  readonly exhaustive?: number;
  /** An older release that the cluster is upgraded from. Each step on the way is drilled too. */
  readonly upgradedFrom?: string;
  readonly shard?: Shard;
  readonly properties?: readonly Property[];
  /** Which violations get a shrunk counterexample; by default all. The others get none. */
  readonly shrinks?: (property: Property) => boolean;
  /** Makes every run in the exact simulation, and not only those that are in doubt. */
  readonly exact?: boolean;
  /** The properties whose violations are known already, so that the fast simulation's word is taken. */
  readonly isKnown?: (property: Property) => boolean;
  /** The answer is a comparison, which may pass whatever is violated. */
  readonly isCompared?: boolean;
  /** By default the calling thread. `withRunner` lends a pool. */
  readonly runner?: Runner;
  /** Aborting it gives a partial result, with what had been found. */
  readonly signal?: AbortSignal;
  /** Called in the order of the runs. */
  readonly onAttempt?: (attempt: Attempt) => void;
  readonly onProgress?: (progress: Progress) => void;
}

export interface Progress {
  /** Of the runs or the time, from 0 to 1. */
  readonly share: number;
  readonly runs: number;
  /** The properties whose counterexamples are being shrunk. */
  readonly shrinking: readonly string[];
  /** After the search: those with other values of what is not known. */
  readonly replays?: number;
}

/** Searches one cluster. For the same options the verdicts are the same, whatever the runner. */
export async function search(cluster: Cluster, options: SearchOptions = {}): Promise<Result> {
  const {
    seed = DEFAULT_SEED,
    seconds = Infinity,
    properties = PROPERTIES,
    runner = IN_THIS_THREAD,
  } = options;
  const { shard = { index: 1, count: 1 }, signal, upgradedFrom } = options;
  const subject = subjectOf(cluster);
  const randomRuns = options.runs ?? (seconds === Infinity ? DEFAULT_RUNS : Infinity);
  const plan =
    options.exhaustive === undefined
      ? defaultPlan(subject, seed, randomRuns, upgradedFrom)
      : await exhaustivePlan(subject, seed, options.exhaustive, { runner, shards: shard.count, signal });

  const startedAt = performance.now();
  const ledger = startLedger(plan.fixedRuns);
  let made = 0;
  let outcomes: Result['outcomes'];
  let brokenRun: Result['brokenRun'];
  const report = (): void =>
    options.onProgress?.({
      share: Math.min(1, Math.max((made * shard.count) / plan.runs, secondsSince(startedAt) / seconds)),
      runs: made,
      shrinking: searches.filter((each) => each.isShrinking()).map(({ property }) => property.name),
    });
  const remote = remoteFor(signal);
  const reporting: Runner = {
    workers: runner.workers,
    // An interrupt cuts every run short, except those that tell what was found.
    simulate: (job, judged) =>
      runner.simulate(job.narrate ? job : { ...job, remote }, judged).finally(report),
  };
  // Violations with one cause are mostly told by the same run.
  const shrinking = {
    runner: remembering(reporting),
    events: SHRINK_EVENTS,
    signal,
    judged: properties,
    isFast: !options.exact,
  };
  const searches = properties.map((property) =>
    startPropertySearch(subject, property, (options.shrinks?.(property) ?? true) ? shrinking : undefined),
  );

  const madeAll = await sweep({
    subject,
    plan,
    series: seriesOf(plan, shard),
    properties,
    runner: reporting,
    confirmations: options.exact
      ? undefined
      : new Confirmations(
          properties,
          options.isKnown,
          options.isCompared || Boolean(cluster.accepted?.length),
        ),
    shouldStop: (run) =>
      signal?.aborted === true || (run >= plan.fixedRuns && made > 0 && secondsSince(startedAt) >= seconds),
    onAttempt(attempt) {
      if ('outcome' in attempt && attempt.outcome.ended === 'stopped') return;
      made++;
      ledger.add(attempt);
      options.onAttempt?.(attempt);
      if (!('outcome' in attempt)) return;
      const { findings, ended } = attempt.outcome;
      outcomes ??= attempt.outcome.outcomes;
      if (ended === 'broken') brokenRun ??= { scenario: scenarioOf(subject, attempt.trial) };

      searches.forEach((each, index) => each.add(attempt, findings[index]));
    },
  });
  const conclusions = await Promise.all(searches.map((each) => each.conclude()));

  const mishaps = [
    ...(signal?.aborted
      ? [`Interrupted after ${count(made, 'run')}. A counterexample may not be fully shrunk.`]
      : []),
    ...ledger.notes(),
    ...conclusions.flatMap(({ mishap }) => mishap ?? []),
  ];
  const stats = ledger.stats();
  const leftOut = COMMAND_TYPES.filter((type) => type !== 'wait' && !subject.commandTypes.includes(type));
  const outOfTime = !madeAll && !signal?.aborted && plan.runs < Infinity;
  const notes = [
    ...mishaps,
    ...(outOfTime ? [`The time ran out after ${count(made, 'run')}.`] : []),
    ...(madeAll && !signal?.aborted && stats.unfinishedRuns === 0 && plan.coverage ? [plan.coverage] : []),
  ];
  return {
    ...resultHeading('check', cluster, seed),
    ...(upgradedFrom && { upgradedFrom }),
    ...(leftOut.length > 0 && { leftOut }),
    complete: mishaps.length === 0,
    ...(notes.length > 0 && { notes }),
    ...(brokenRun && { brokenRun }),
    ...(outcomes && { outcomes }),
    verdicts: conclusions.map(({ verdict }) => verdict),
    stats,
    search: {
      // What a cluster file accepts changes no run.
      cluster: digestOf({ ...cluster, accepted: undefined }),
      ...(options.exhaustive !== undefined && { exhaustive: options.exhaustive }),
      ...(options.exhaustive === undefined && plan.runs < Infinity && { runs: randomRuns }),
      ...(seconds < Infinity && { seconds }),
    },
    ...(options.shard && { shard }),
  };
}
