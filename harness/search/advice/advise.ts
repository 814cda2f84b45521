/** Advice that was tried: each remedy meets the counterexamples at full size, and then the fixed set. */
import { listed } from '../../../text/words.ts';
import type { Cluster } from '../../config/cluster/cluster.ts';
import { resolveCluster } from '../../config/cluster/resolve.ts';
import { messageOf } from '../../io/input-error.ts';
import { findingsOf } from '../../result/findings.ts';
import { isOpenViolation } from '../../result/judgment.ts';
import type { Remedy, Result, Verdict } from '../../result/result.ts';
import { ADVICE_EVENTS } from '../defaults.ts';
import { remoteFor } from '../remote.ts';
import type { Simulation } from '../replay.ts';
import { jobFor } from '../subject.ts';
import { actionsFor, type Trouble } from './actions.ts';
import { candidatesFor } from './candidates.ts';
import { changeOf } from './file-change.ts';
import type { Candidate } from './remedy.ts';
import { figureOf, Trying, type AdviceOptions } from './trying.ts';

interface Advising extends AdviceOptions {
  readonly cluster: Cluster;
  readonly trying: Trying;
  /** Why remedies were left out. */
  readonly mishaps: Set<string>;
  /** The remedies that the bound kept from the fixed set. */
  readonly untried: Set<string>;
}

/** The result of searching `cluster`, with advice on each violation that has a counterexample and is not accepted. */
export async function withAdvice(result: Result, cluster: Cluster, options: AdviceOptions): Promise<Result> {
  const trying = new Trying(cluster, result, options);
  const advising: Advising = { ...options, cluster, trying, mishaps: new Set(), untried: new Set() };
  // Advice is an extra, so a worker that dies over it must not cost the user what the search found.
  const failedFor =
    (what: string) =>
    (error: unknown): undefined =>
      void advising.mishaps.add(`The remedies ${what} could not be tried (${messageOf(error)}).`);

  const findings = findingsOf(result).filter(({ lead }) => lead.accepted === undefined);
  // A consequence gets no advice of its own, but actions must clear it too.
  const leads = findings.map(({ lead }) => lead);
  const grave = findings.flatMap(({ lead, consequences }) => {
    const musts = [lead, ...consequences].filter((each) => isOpenViolation(each) && each.severity === 'must');
    return musts.length > 0 ? [...new Set([lead, ...musts])] : [];
  });
  const troubles = new Map(
    await Promise.all(
      [...new Set([...leads, ...grave])].map(async (verdict) => {
        const trouble = await troubleOf(advising, verdict).catch(failedFor(`for ${verdict.property}`));
        return [verdict, trouble] as const;
      }),
    ),
  );
  const troublesOf = (verdicts: readonly Verdict[]): Trouble[] =>
    verdicts.flatMap((each) => troubles.get(each) ?? []);
  const actions = await actionsFor(cluster, troublesOf(grave.length > 0 ? grave : leads), trying).catch(
    failedFor('together'),
  );

  const advice = new Map<string, Remedy[] | undefined>();
  for (const trouble of troublesOf(leads).filter(({ candidates }) => candidates.length > 0)) {
    advice.set(
      trouble.property,
      await tryEach(advising, trouble).catch(failedFor(`for ${trouble.property}`)),
    );
    // What an interrupt cut short has shown nothing.
    if (options.signal?.aborted) advice.delete(trouble.property);
  }
  const notes = [...(result.notes ?? []), ...(options.signal?.aborted ? [] : notesOf(advising))];
  return {
    ...result,
    ...(notes.length > 0 && { notes }),
    ...(actions && { actions }),
    verdicts: result.verdicts.map((verdict) =>
      advice.get(verdict.property) ? { ...verdict, advice: advice.get(verdict.property) } : verdict,
    ),
  };
}

function notesOf({ mishaps, untried }: Advising): string[] {
  const bounded = `To bound the time, the fixed set was not played with each remedy alone: ${listed([...untried], 2)}.`;
  return [...[...mishaps].sort(), ...(untried.size > 0 ? [bounded] : [])];
}

async function troubleOf(advising: Advising, verdict: Verdict): Promise<Trouble | undefined> {
  const { cluster, trying, runner, signal } = advising;
  const { property, offenders, fullSize, counterexample } = verdict;
  if (!fullSize || !counterexample || signal?.aborted) return undefined;
  // Remedies are tried at the harsh ends of the ranges, where any would seem to work.
  if (verdict.range?.failsAt === 'mild') return undefined;
  const judged = advising.properties.filter(({ name }) => name === property);
  const job = { ...jobFor(fullSize.scenario), narrate: true, remote: remoteFor(signal) };
  const fast = await runner.simulate({ ...job, isFast: !advising.exact }, judged);
  const { findings, signs } =
    fast.findings[0].violations.length > 0 ? fast : await runner.simulate(job, judged);
  const given = {
    cluster,
    setup: resolveCluster(cluster).setup,
    offenders,
    worst: findings[0].violations.at(0)?.offender,
  };
  const candidates = candidatesFor(property, given, signs).filter((each) => trying.isValid(each));

  advising.onProgress?.(0, `those for ${property}`);
  const scenarios = [fullSize.scenario, counterexample.scenario];
  // All at once, which keeps every worker busy.
  await Promise.all(
    candidates.flatMap((each) =>
      scenarios.map((scenario) => trying.replay(each, property, scenario, 'fast')),
    ),
  );
  return {
    property,
    before: figureOf({ status: 'violated', worst: fullSize.breach ?? findings[0].violations[0] }),
    scenarios,
    candidates,
  };
}

async function tryEach(advising: Advising, trouble: Trouble): Promise<Remedy[]> {
  const tried: (Remedy | undefined)[] = [];
  for (const candidate of trouble.candidates) tried.push(await tryAlone(advising, candidate, trouble));
  return tried.filter((remedy) => remedy !== undefined);
}

async function tryAlone(
  { cluster, trying, mishaps, untried }: Advising,
  remedy: Candidate,
  { property, scenarios, before }: Trouble,
): Promise<Remedy | undefined> {
  const { title } = remedy;
  const change = changeOf(cluster, remedy.apply);
  const failed = (verdict: Verdict, where: string, runs = 0): Remedy => {
    return { title, change, outcome: 'did-not-work', before, after: figureOf(verdict) + where, runs };
  };

  const replaysIn = (simulation: Simulation): Promise<Result[]> =>
    Promise.all(scenarios.map((scenario) => trying.replay(remedy, property, scenario, simulation)));
  const failureIn = (results: readonly Result[]): Remedy | undefined => {
    const [whole, shrunk] = results.map(({ verdicts }) => verdicts[0]);
    if (isOpenViolation(whole)) return failed(whole, '');
    return isOpenViolation(shrunk) ? failed(shrunk, ' in the smallest case, at full size') : undefined;
  };
  const screened = failureIn(await replaysIn('fast'));
  if (screened) return screened;
  if (trying.spent > ADVICE_EVENTS && !trying.known(remedy, [property])) {
    untried.add(`"${title}"`);
    return undefined;
  }
  const replays = await replaysIn('exact');
  const defeated = failureIn(replays);
  if (defeated) return defeated;
  const played = await trying.playFixedSet(remedy, [property]);
  const failure = played.failures.get(property);
  if (failure) return failed(failure.verdict, ' in another scenario', failure.runs);
  if (!played.complete || !replays.every((each) => each.complete)) {
    mishaps.add(`The remedy "${title}" is left out, since runs of its search did not finish.`);
    return undefined;
  }
  const broken = (await trying.newIn(played)).map(({ verdict }) => verdict);
  return {
    title,
    change,
    outcome: broken.some(({ severity }) => severity === 'must') ? 'broke-another' : 'worked',
    before,
    after: figureOf(replays[0].verdicts[0]),
    runs: played.runs,
    ...(broken.length > 0 && { broke: broken.map((verdict) => verdict.property) }),
  };
}
