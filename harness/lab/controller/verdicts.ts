/** From runs to verdicts, by the monitors that judge the model and by what only a real run shows. */
import { DEFAULT_BUDGETS } from '../../../properties/budgets.ts';
import { startJudging } from '../../../properties/judge.ts';
import type { Finding, Property, Violation } from '../../../properties/property.ts';
import type { User } from '../servers/credentials.ts';
import type { Verdict } from '../../result/result.ts';
import { startTally } from '../../result/verdicts.ts';
import { listed } from '../../../text/words.ts';
import { acceptanceOf, type Accepted } from './accepted.ts';
import { evidenceOf, whyBehind } from './evidence.ts';
import type { FaultRun } from './fault-run.ts';
import { CONVERGENCE, STORMS } from './faults.ts';
import { hotLoopsIn, type Breach } from './hot-loops.ts';
import type { Retry } from './invocation.ts';
import { mendOf } from './mends.ts';
import { DECIDED, observationsOf, SUPPLIED } from './observe.ts';
import { isWork, refusal } from './proxy/exchange.ts';
import { episodesOf, faultsIn, nameOfScenario, printSteps, titleOf } from './steps.ts';

export interface JudgedRun extends FaultRun {
  /** By property. */
  readonly findings: ReadonlyMap<string, Finding>;
  readonly observations: number;
}

export function judgeRun(
  run: FaultRun,
  properties: readonly Property[],
  client: string,
  user: User,
): JudgedRun {
  const judge = startJudging(properties, DEFAULT_BUDGETS, SUPPLIED);
  const observations = observationsOf(run, client, user);
  judge.observe(observations);
  const findings = judge.finish(run.endedAt - run.startedAt).map((finding, index) => {
    const { name } = properties[index];
    const { exercised, breaches } = beyondTheMonitor(name, run);
    const violations = [...breaches, ...finding.violations].map((violation) => ({
      ...violation,
      offender: client,
      reason: `under ${nameOfScenario(run.steps)}, ${name === CONVERGENCE ? whyBehind(run) : violation.reason}`,
    }));
    return [name, { ...finding, exercised: finding.exercised || exercised, violations }] as const;
  });
  return { ...run, findings: new Map(findings), observations: observations.length };
}

function beyondTheMonitor(property: string, run: FaultRun): { exercised: boolean; breaches: Breach[] } {
  if (property === STORMS) {
    const refusedWrite = run.exchanges.some((one) => one.injected && isWork(one.asked) && refusal(one) > 0);
    return { exercised: refusedWrite || run.reopenings.length > 0, breaches: hotLoopsIn(run) };
  }
  if (property !== CONVERGENCE) return { exercised: false, breaches: [] };
  const { defects, outcome, startedAt, endedAt } = run;
  const breach = {
    at: endedAt - startedAt,
    measured: defects.length,
    budget: 0,
    unit: 'wrong objects',
    reason: '',
  };
  const checks = outcome === 'diverged' ? [...new Set(defects.map(({ check }) => check))] : [];
  return { exercised: DECIDED.includes(outcome), breaches: checks.map((check) => ({ ...breach, check })) };
}

export function violatedIn({ findings }: JudgedRun): string[] {
  return [...findings].filter(([, { violations }]) => violations.length > 0).map(([property]) => property);
}

const OUTCOMES: Record<FaultRun['outcome'], string> = {
  converged: 'recovered',
  exited: 'exited',
  stalled: 'did not recover',
  diverged: 'left wrong objects',
  'check-failed': 'failed the check',
  'not-met': 'does not apply',
  'no-start': 'did not start',
  undecided: 'not judged',
  excused: 'lost its lease',
  starved: 'not judged, on a busy machine',
};

/** A line of progress for the terminal. Where the controller failed, its last output or the check's follows. */
export function describeRun(run: JudgedRun): string {
  const broken = violatedIn(run);
  const line = `${titleOf(run.steps).padEnd(21)}  ${OUTCOMES[run.outcome]}${broken.length > 0 ? `; broke ${listed(broken)}` : ''}`;
  if (!broken.includes(CONVERGENCE) && run.outcome !== 'no-start') return line;
  const speaker = run.outcome === 'check-failed' ? 'The check' : 'It';
  const output =
    run.output === '' ? 'printed nothing.' : `last printed:\n${run.output.replace(/^/gm, '    ')}`;
  return [
    line,
    ...run.defects.flatMap(({ values }) => values ?? []).slice(0, 3),
    `${speaker} ${output}`,
  ].join('\n  ');
}

export interface Telling {
  /** The command line that tries one scenario alone. */
  retry(what: Retry): string;
  readonly accepted?: readonly Accepted[];
  /** By property, the shortest run that shrinking found. */
  readonly shrunk?: ReadonlyMap<string, JudgedRun>;
}

/** The runs that broke the property. Those that are not accepted come first, and the simplest of them leads. */
export function failuresOf(
  runs: readonly JudgedRun[],
  property: string,
  accepted: readonly Accepted[],
): JudgedRun[] {
  const isAccepted = ({ steps }: JudgedRun): number =>
    Number(acceptanceOf(accepted, property, steps) !== undefined);
  return runs
    .filter((run) => violatedIn(run).includes(property))
    .sort(
      (one, other) =>
        isAccepted(one) - isAccepted(other) || faultsIn(one.steps).length - faultsIn(other.steps).length,
    );
}

export function verdictsOf(
  runs: readonly JudgedRun[],
  properties: readonly Property[],
  { retry, accepted = [], shrunk }: Telling,
): Verdict[] {
  return properties.map((property) => {
    const { name, statement } = property;
    const tally = startTally(property);
    for (const { findings } of runs) {
      const finding = findings.get(name);
      if (finding !== undefined) tally.add(finding, true);
    }
    // The situations that go unreached here are those of a fleet or a server, which one controller never is.
    const verdict = { ...tally.verdict(), unreached: undefined };
    const failures = failuresOf(runs, name, accepted);
    if (failures.length === 0) return verdict;
    const shown = shrunk?.get(name) ?? failures[0];
    const [violation] = shown.findings.get(name)?.violations as Violation[];
    const [first] = failures[0].findings.get(name)?.violations as Violation[];
    const { measured, budget, unit, reason } = violation;
    const others = failures.slice(1).map(({ steps }) => nameOfScenario(steps));
    // Shrinking waits less than `--converge-within`, and the verdict rests on a run that waited it out.
    const tellsOfFirst = shown !== failures[0] && (name === CONVERGENCE || shown.fault !== failures[0].fault);
    const lines = [
      `The rule: ${statement}`,
      ...(tellsOfFirst ? [`First found ${first.reason}.`] : []),
      ...(others.length > 0 ? [`Also broken under ${listed(others, 40)}.`] : []),
      ...evidenceOf(shown, violation.at),
    ];
    const excuses = failures.map(({ steps }) => acceptanceOf(accepted, name, steps)?.reason);
    return {
      ...verdict,
      reason,
      worst: { measured, budget, unit, reason },
      ...(excuses.every(Boolean) && { accepted: [...new Set(excuses)].join('; ') }),
      details: { lines, mend: mendOf(name, shown, violation), retry: retry(retryOf(shown)) },
    };
  });
}

function retryOf({ steps, fault }: FaultRun): Retry {
  const folder = episodesOf(steps)
    .map((episode) => episode.fault.name)
    .slice(-3)
    .join('_');
  const isFixed = faultsIn(steps).length > 0 && titleOf(steps) === fault.name && steps.length > 1;
  return isFixed
    ? { option: '--fault', value: fault.name, folder }
    : { option: '--steps', value: printSteps(steps), folder };
}
