/** From trials to verdicts, by the monitors that judge the model. */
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
import type { Trial } from './trial.ts';

export interface JudgedTrial extends Trial {
  /** By property. */
  readonly findings: ReadonlyMap<string, Finding>;
  readonly observations: number;
}

export function judgeTrial(
  trial: Trial,
  properties: readonly Property[],
  client: string,
  user: User,
): JudgedTrial {
  const judge = startJudging(properties, DEFAULT_BUDGETS, SUPPLIED);
  const observations = observationsOf(trial, client, user);
  judge.observe(observations);
  const findings = judge.finish(trial.endedAt - trial.startedAt).map((finding, index) => {
    const { name } = properties[index];
    const violations = finding.violations.map((violation) => ({
      ...violation,
      reason: `under ${trial.fault.name}, ${name === CONVERGENCE ? whyBehind(trial) : violation.reason}`,
    }));
    return [name, { ...finding, violations }] as const;
  });
  return { ...trial, findings: new Map(findings), observations: observations.length };
}

export function violatedIn({ findings }: JudgedTrial): string[] {
  return [...findings].filter(([, { violations }]) => violations.length > 0).map(([property]) => property);
}

const OUTCOMES: Record<Trial['outcome'], string> = {
  converged: 'recovered',
  exited: 'exited',
  stalled: 'did not recover',
  'check-failed': 'failed the check',
  'not-met': 'does not apply',
  'no-start': 'did not start',
  undecided: 'not back yet',
  excused: 'lost its lease',
};

/** One line of progress. */
export function describeTrial(trial: JudgedTrial): string {
  const broken = violatedIn(trial);
  return `${trial.fault.name.padEnd(23)}${OUTCOMES[trial.outcome]}${broken.length > 0 ? `; broke ${listed(broken)}` : ''}`;
}

/** `retry` gives the command line that tries one fault alone. */
export function verdictsOf(
  trials: readonly JudgedTrial[],
  properties: readonly Property[],
  retry: (fault: string) => string,
): Verdict[] {
  return properties.map((property) => {
    const { name, statement } = property;
    const tally = startTally(property);
    for (const { findings } of trials) {
      const finding = findings.get(name);
      if (finding !== undefined) tally.add(finding, true);
    }
    // The situations that go unreached here are those of a fleet or a server, which one controller never is.
    const verdict = { ...tally.verdict(), unreached: undefined };
    const failures = trials.flatMap((trial) =>
      (trial.findings.get(name)?.violations ?? []).map((violation) => ({ trial, violation })),
    );
    // Of equally bad ones, the earliest is the simplest fault.
    const shown = failures.find(({ violation }) => violation.measured === verdict.worst?.measured);
    if (shown === undefined) return verdict;
    const { measured, budget, unit, reason } = shown.violation;
    const others = failures.filter((failure) => failure !== shown).map(({ trial }) => trial.fault.name);
    const lines = [
      `The rule: ${statement}`,
      ...(others.length > 0 ? [`Also broken under ${listed(others, 30)}.`] : []),
      ...evidenceOf(shown.trial, name, shown.violation.at),
    ];
    return {
      ...verdict,
      reason,
      worst: { measured, budget, unit, reason },
      details: { lines, mend: MENDS.get(name), retry: retry(shown.trial.fault.name) },
    };
  });
}
