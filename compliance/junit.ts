import { junitXml, type TestCase } from '../harness/report/junit-xml.ts';
import type { Status } from './claim.ts';
import type { Compliance } from './compliance.ts';
import { SCENARIO_FOLDER } from './scenarios.ts';
import { describeCheck, describeVerdict } from './report.ts';

const OUTCOMES: Record<Status, TestCase['outcome']> = {
  holds: 'passed',
  conditional: 'skipped',
  fails: 'failure',
  undecided: 'error',
};

/** A suite for each claim, and a case for each release. JUnit has nothing closer to a condition than `skipped`. */
export function renderJunit({ claims }: Compliance): string {
  return junitXml(
    claims.map(({ number, title, statement, verdicts }) => ({
      name: `Claim ${number}: ${title}`,
      seconds: 0,
      properties: { statement },
      cases: verdicts.map((verdict) => ({
        name: `${verdict.release} (${verdict.evidence})`,
        outcome: OUTCOMES[verdict.status],
        message: describeVerdict(verdict),
        lines: verdict.checks
          .filter(({ outcome }) => outcome === 'contradicts' || outcome === 'undecided')
          .map(
            (check) =>
              `${describeCheck(check)} ${check.measured}${check.scenario ? ` (${SCENARIO_FOLDER}/${check.scenario})` : ''}`,
          ),
      })),
    })),
  );
}
