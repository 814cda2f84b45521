/** From runs to verdicts, by the monitors that judge the model. */
import { DEFAULT_BUDGETS } from '../../../properties/budgets.ts';
import { startJudging } from '../../../properties/judge.ts';
import type { Finding, Property } from '../../../properties/property.ts';
import type { User } from '../servers/credentials.ts';
import type { Verdict } from '../../result/result.ts';
import { startTally } from '../../result/verdicts.ts';
import { listed } from '../../../text/words.ts';
import { MENDS } from '../../result/mends.ts';
import { evidenceOf, whyBehind } from './evidence.ts';
import { CONVERGENCE } from './faults.ts';
import { observationsOf, SUPPLIED } from './observe.ts';
import type { FaultRun } from './fault-run.ts';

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
    const violations = finding.violations.map((violation) => ({
      ...violation,
      reason: `under ${run.fault.name}, ${name === CONVERGENCE ? whyBehind(run) : violation.reason}`,
    }));
    return [name, { ...finding, violations }] as const;
  });
  return { ...run, findings: new Map(findings), observations: observations.length };
}

export function violatedIn({ findings }: JudgedRun): string[] {
  return [...findings].filter(([, { violations }]) => violations.length > 0).map(([property]) => property);
}

const OUTCOMES: Record<FaultRun['outcome'], string> = {
  converged: 'recovered',
  exited: 'exited',
  stalled: 'did not recover',
  'check-failed': 'failed the check',
  'not-met': 'does not apply',
  'no-start': 'did not start',
  undecided: 'not back yet',
  excused: 'lost its lease',
};

/** A line of progress for the terminal. Where the controller failed, its last output or the check's follows. */
export function describeRun(run: JudgedRun): string {
  const broken = violatedIn(run);
  const line = `${run.fault.name.padEnd(23)}${OUTCOMES[run.outcome]}${broken.length > 0 ? `; broke ${listed(broken)}` : ''}`;
  if (!broken.includes(CONVERGENCE) && run.outcome !== 'no-start') return line;
  const speaker = run.outcome === 'check-failed' ? 'The check' : 'It';
  const output =
    run.output === '' ? 'printed nothing.' : `last printed:\n${run.output.replace(/^/gm, '    ')}`;
  return `${line}\n  ${speaker} ${output}`;
}

/** `retry` gives the command line that tries one fault alone. */
export function verdictsOf(
  runs: readonly JudgedRun[],
  properties: readonly Property[],
  retry: (fault: string) => string,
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
    const failures = runs.flatMap((run) =>
      (run.findings.get(name)?.violations ?? []).map((violation) => ({ run, violation })),
    );
    // Of equally bad ones, the earliest is the simplest fault.
    const shown = failures.find(({ violation }) => violation.measured === verdict.worst?.measured);
    if (shown === undefined) return verdict;
    const { measured, budget, unit, reason } = shown.violation;
    const others = failures.filter((failure) => failure !== shown).map(({ run }) => run.fault.name);
    const lines = [
      `The rule: ${statement}`,
      ...(others.length > 0 ? [`Also broken under ${listed(others, 30)}.`] : []),
      ...evidenceOf(shown.run, shown.violation.at),
    ];
    return {
      ...verdict,
      reason,
      worst: { measured, budget, unit, reason },
      details: { lines, mend: MENDS.get(name), retry: retry(shown.run.fault.name) },
    };
  });
}
