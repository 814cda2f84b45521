/** Plays a changed cluster: against one scenario, or the whole fixed set. Nothing is played twice. */
import { Immer } from 'immer';
import type { Property } from '../../../properties/property.ts';
import { figure } from '../../../text/words.ts';
import type { Cluster } from '../../config/cluster/cluster.ts';
import { parseCluster } from '../../config/cluster/load.ts';
import { resolveCluster } from '../../config/cluster/resolve.ts';
import type { Scenario } from '../../config/cluster/scenario-file.ts';
import { withRelease } from '../../config/cluster/vary.ts';
import { InputError } from '../../io/input-error.ts';
import { isOpenViolation } from '../../result/judgment.ts';
import type { Outcomes } from '../../result/outcomes.ts';
import type { Counterexample, Result, Verdict } from '../../result/result.ts';
import { verdictsOfRun } from '../../result/verdicts.ts';
import { replayOn, type Simulation } from '../replay.ts';
import type { Runner } from '../runner.ts';
import { search } from '../search.ts';
import { scenarioOf, subjectOf } from '../subject.ts';
import type { Candidate } from './remedy.ts';

export interface AdviceOptions {
  /** Those that the result judged. */
  readonly properties: readonly Property[];
  readonly runner: Runner;
  readonly signal?: AbortSignal;
  readonly exact?: boolean;
  /** Is told what is being tried, and the share of the fixed set that it has met. */
  readonly onProgress?: (share: number, title: string) => void;
}

export interface Failure {
  readonly verdict: Verdict;
  readonly scenario: Scenario;
  /** The runs up to and including it. */
  readonly runs: number;
}

export interface Played {
  readonly runs: number;
  /** Every run was made, and finished. */
  readonly complete: boolean;
  /** By property, its first violation that the cluster file does not accept. */
  readonly failures: ReadonlyMap<string, Failure>;
  readonly outcomes?: Outcomes;
}

const immer = new Immer({ autoFreeze: false });

export function together(candidates: readonly Candidate[]): Candidate {
  return {
    title: candidates.map(({ title }) => title).join('; '),
    apply: (cluster) => candidates.forEach(({ apply }) => apply(cluster)),
  };
}

export class Trying {
  /** The model events that the fixed sets have cost. */
  spent = 0;
  private readonly replays = new Map<string, Promise<Result>>();
  private readonly sets = new Map<string, Played>();

  constructor(
    private readonly cluster: Cluster,
    private readonly found: Result,
    private readonly options: AdviceOptions,
  ) {}

  /** A remedy is not offered if a real server would refuse it, as a newer release refuses a gate that is gone. */
  isValid(remedy: Candidate): boolean {
    try {
      const mended = this.mended(remedy);
      resolveCluster(mended);
      if (this.found.upgradedFrom) withRelease(mended, this.found.upgradedFrom);
      return true;
    } catch (error) {
      if (error instanceof InputError) return false;
      throw error;
    }
  }

  /** The scenario on the changed cluster at its full size, judged by one property. */
  async replay(
    remedy: Candidate,
    property: string,
    scenario: Scenario,
    simulation: Simulation,
  ): Promise<Result> {
    // Violations with one cause mostly share their scenario, so one run judges them all.
    const { seed, commands, minSeconds, upgradeTo, cluster } = scenario;
    const key = JSON.stringify([
      simulation,
      remedy.title,
      seed,
      commands,
      minSeconds,
      upgradeTo,
      cluster.kubernetesVersion,
    ]);
    const played =
      this.replays.get(key) ?? this.replayAnew(remedy, scenario, this.options.exact ? 'exact' : simulation);
    this.replays.set(key, played);
    const result = await played;
    return { ...result, verdicts: result.verdicts.filter((verdict) => verdict.property === property) };
  }

  /** What an earlier call has already shown about the remedy and these properties. */
  known({ title }: Candidate, watched: readonly string[]): Played | undefined {
    const played = this.sets.get(title);
    return played?.complete || watched.some((name) => played?.failures.has(name)) ? played : undefined;
  }

  /** Ends at the first violation of a `watched` property. */
  async playFixedSet(remedy: Candidate, watched: readonly string[]): Promise<Played> {
    const played = this.known(remedy, watched) ?? (await this.playAnew(remedy, watched));
    this.sets.set(remedy.title, played);
    return played;
  }

  /** The failures that the cluster does not have without the remedy. */
  async newIn({ failures }: Played): Promise<Failure[]> {
    const { verdicts, stats, shard } = this.found;
    const unseen = [...failures.values()].filter(({ verdict }) =>
      verdicts.every(({ property, status }) => property !== verdict.property || status !== 'violated'),
    );
    // A shard has played only a part of the fixed set, and an exhaustive search none of it.
    if (unseen.length === 0 || (stats.fixedRuns && !shard)) return unseen;
    const anyway = await this.playFixedSet(together([]), []);
    return unseen.filter(({ verdict }) => !anyway.failures.has(verdict.property));
  }

  private mended({ apply }: Candidate): Cluster {
    return parseCluster(immer.produce(this.cluster, apply));
  }

  private replayAnew(remedy: Candidate, scenario: Scenario, simulation: Simulation): Promise<Result> {
    const { runner, properties, signal, onProgress } = this.options;
    onProgress?.(0, remedy.title);
    const mended = this.mended(remedy);
    // A step of an upgrade starts from its own release.
    const cluster = scenario.upgradeTo ? withRelease(mended, scenario.cluster.kubernetesVersion) : mended;

    return replayOn(runner, { ...scenario, cluster }, { properties, narrate: false, signal, simulation });
  }

  private async playAnew(remedy: Candidate, watched: readonly string[]): Promise<Played> {
    const { runner, properties, signal, exact, onProgress } = this.options;
    const subject = subjectOf(this.mended(remedy));
    const failures = new Map<string, Failure>();
    const failed = new AbortController();
    let runs = 0;
    const { complete, outcomes } = await search(subject.cluster, {
      runs: 0,
      upgradedFrom: this.found.upgradedFrom,
      properties,
      runner,
      signal: AbortSignal.any([failed.signal, ...(signal ? [signal] : [])]),
      exact,
      isKnown: ({ name }) =>
        this.found.verdicts.some(({ property, status }) => property === name && status === 'violated'),
      shrinks: () => false,
      onProgress: ({ share }) => onProgress?.(share, remedy.title),
      onAttempt: (attempt) => {
        // How many runs end after the deciding one depends on the workers.
        if (failed.signal.aborted || !('outcome' in attempt)) return;
        runs++;
        this.spent += attempt.outcome.events;
        const verdicts = verdictsOfRun(properties, attempt.outcome.findings, subject.cluster);
        for (const verdict of verdicts.filter(isOpenViolation)) {
          if (!failures.has(verdict.property))
            failures.set(verdict.property, { verdict, runs, scenario: scenarioOf(subject, attempt.trial) });
        }
        if (watched.some((name) => failures.has(name))) failed.abort();
      },
    });
    return { runs, complete, failures, outcomes };
  }
}

/** What the property measured. One that held reports only the share of its budget that was used. */
export function figureOf({
  status,
  worst,
  budgetUsed,
}: Pick<Verdict, 'status' | 'budgetUsed'> & { worst?: Counterexample['breach'] }): string {
  if (worst === undefined || status !== 'violated')
    return budgetUsed ? `${Math.round(100 * budgetUsed)}% of the budget` : 'none';
  const { measured, unit, budget } = worst;
  if (unit === 'bytes') return `${Math.ceil((100 * measured) / budget)}% of the budget`;
  return budget === 0
    ? `${unit}: ${figure(measured)}`
    : `${figure(measured)} ${unit} (budget ${figure(budget)})`;
}
