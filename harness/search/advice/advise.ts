/** Advice that was tried: each remedy meets the counterexamples at full size, and then the fixed set. */
import { Immer } from 'immer';
import type { Property } from '../../../properties/property.ts';
import type { Cluster } from '../../config/cluster/cluster.ts';
import { parseCluster } from '../../config/cluster/load.ts';
import { resolveCluster } from '../../config/cluster/resolve.ts';
import type { Scenario } from '../../config/cluster/scenario-file.ts';
import { InputError, messageOf } from '../../io/input-error.ts';
import { findingsOf } from '../../result/findings.ts';
import { verdictsOfRun } from '../../result/verdicts.ts';
import { remoteFor } from '../remote.ts';
import type { Remedy, Result, Verdict } from '../../result/result.ts';
import { replayOn } from '../replay.ts';
import type { Runner } from '../runner.ts';
import { search } from '../search.ts';
import { figure } from '../../../text/words.ts';
import { candidatesFor } from './candidates.ts';
import { changeOf } from './file-change.ts';
import type { Candidate } from './remedy.ts';

export interface AdviceOptions {
  /** Those that the result judged. */
  readonly properties: readonly Property[];
  readonly runner: Runner;
  readonly signal?: AbortSignal;
  /** Is told the share of the remedies that have been tried. */
  readonly onProgress?: (share: number) => void;
}

interface Advising extends AdviceOptions {
  readonly cluster: Cluster;
  readonly result: Result;
  /** Several violations may try one remedy, and share its search. */
  readonly searches: Map<string, Promise<Result>>;
  /** Why remedies were left out. */
  readonly mishaps: Set<string>;
}

const immer = new Immer({ autoFreeze: false });

/** The result of searching `cluster`, with advice on each violation that has a counterexample and is not accepted. */
export async function withAdvice(result: Result, cluster: Cluster, options: AdviceOptions): Promise<Result> {
  const advising: Advising = { ...options, cluster, result, searches: new Map(), mishaps: new Set() };
  const { setup } = resolveCluster(cluster);
  // A consequence goes with its cause.
  const leads = findingsOf(result).map(({ lead }) => lead);
  let [proposed, done] = [0, 0];
  const count = (): void => options.onProgress?.(++done / proposed);
  const advise = async (verdict: Verdict): Promise<Verdict> => {
    const { property, offenders, fullSize, counterexample } = verdict;
    if (!fullSize || !counterexample || verdict.accepted !== undefined || options.signal?.aborted)
      return verdict;
    if (!leads.includes(verdict)) return verdict;
    const { commands, seed } = fullSize.scenario;
    const judged = options.properties.filter(({ name }) => name === property);
    const job = { cluster, seed, commands, narrate: true, remote: remoteFor(options.signal) };
    const { findings, signs } = await options.runner.simulate(job, judged);
    const candidates = candidatesFor(property, { cluster, setup, offenders }, signs);
    if (candidates.length === 0) return verdict;
    proposed += candidates.length;
    const before = figureOf(verdictsOfRun(judged, findings)[0]);
    const scenarios = [fullSize.scenario, counterexample.scenario];
    const tried = await Promise.all(
      candidates.map((candidate) =>
        tryRemedy(advising, candidate, property, scenarios, before).finally(count),
      ),
    );
    // What an interrupt cut short has shown nothing.
    return options.signal?.aborted
      ? verdict
      : { ...verdict, advice: tried.flatMap((remedy) => remedy ?? []) };
  };
  // Advice is an extra, so a worker that dies over it must not cost the user what the search found.
  const verdicts = await Promise.all(
    result.verdicts.map((verdict) =>
      advise(verdict).catch((error: unknown) => {
        advising.mishaps.add(
          `The remedies for ${verdict.property} could not be tried (${messageOf(error)}).`,
        );
        return verdict;
      }),
    ),
  );
  const notes = [...(result.notes ?? []), ...[...advising.mishaps].sort()];
  return { ...result, ...(notes.length > 0 && { notes }), verdicts };
}

async function tryRemedy(
  advising: Advising,
  { title, apply }: Candidate,
  property: string,
  scenarios: readonly Scenario[],
  before: string,
): Promise<Remedy | undefined> {
  const { cluster } = advising;
  const mended = ifValid(immer.produce(cluster, apply));
  if (mended === undefined) return undefined;
  const change = changeOf(cluster, apply);
  const failed = (verdict: Verdict, where: string, runs = 0): Remedy => {
    return { title, change, outcome: 'did-not-work', before, after: figureOf(verdict) + where, runs };
  };

  const replays = await Promise.all(
    scenarios.map((scenario) => judge(advising, { ...scenario, cluster: mended }, property)),
  );
  const [replayed, shrunk] = replays.map(({ verdicts }) => verdicts[0]);
  if (isOpen(replayed)) return failed(replayed, '');
  if (isOpen(shrunk)) return failed(shrunk, ' in the smallest case, at full size');

  const { verdicts, stats, complete } = await searchWith(advising, title, mended);
  const searched = verdictOn(verdicts, property);
  if (isOpen(searched)) return failed(searched, ' in another scenario', stats.runs);
  if (!complete || !replays.every((each) => each.complete)) {
    if (!advising.signal?.aborted)
      advising.mishaps.add(`The remedy "${title}" is left out, since runs of its search did not finish.`);
    return undefined;
  }
  const broken = await newlyViolated(advising, verdicts);
  return {
    title,
    change,
    outcome: broken.some(({ severity }) => severity === 'must') ? 'broke-another' : 'worked',
    before,
    after: figureOf(replayed),
    runs: stats.runs,
    ...(broken.length > 0 && { broke: broken.map((verdict) => verdict.property) }),
  };
}

function isOpen({ status, accepted }: Verdict): boolean {
  return status === 'violated' && accepted === undefined;
}

/** The violations that the cluster does not have without the remedy. */
async function newlyViolated(advising: Advising, verdicts: readonly Verdict[]): Promise<Verdict[]> {
  const { result, cluster } = advising;
  const isNewTo = (earlier: Result) => (verdict: Verdict) =>
    verdictOn(earlier.verdicts, verdict.property).status !== 'violated';
  const unseen = verdicts.filter(isOpen).filter(isNewTo(result));
  // A shard has played only a part of the fixed set, and an exhaustive search none of it.
  if (unseen.length === 0 || (result.stats.fixedRuns && !result.shard)) return unseen;
  return unseen.filter(isNewTo(await searchWith(advising, 'no remedy', cluster)));
}

/** A remedy is not offered if a real server would refuse it, as a newer release refuses a gate that is gone. */
function ifValid(cluster: Cluster): Cluster | undefined {
  try {
    const checked = parseCluster(cluster);
    resolveCluster(checked);
    return checked;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function judge(
  { runner, properties, signal }: Advising,
  scenario: Scenario,
  property: string,
): Promise<Result> {
  const only = properties.filter(({ name }) => name === property);
  return replayOn(runner, scenario, { properties: only, narrate: false, signal });
}

function searchWith(
  { searches, properties, runner, signal }: Advising,
  title: string,
  mended: Cluster,
): Promise<Result> {
  const searched =
    searches.get(title) ?? search(mended, { runs: 0, properties, runner, signal, shrinks: () => false });
  searches.set(title, searched);
  return searched;
}

function verdictOn(verdicts: readonly Verdict[], property: string): Verdict {
  return verdicts.find((verdict) => verdict.property === property) as Verdict;
}

/** What the property measured. One that held reports only the share of its budget that was used. */
function figureOf({ status, worst, budgetUsed }: Verdict): string {
  if (worst === undefined || status !== 'violated')
    return budgetUsed ? `${Math.round(100 * budgetUsed)}% of the budget` : 'none';
  const { measured, unit, budget } = worst;
  return budget === 0
    ? `${unit}: ${figure(measured)}`
    : `${figure(measured)} ${unit} (budget ${figure(budget)})`;
}
