/** Words the verdicts for someone who has only logs. */
import type { ObservationKind } from '../../../model/observations.ts';
import type { Finding, Property } from '../../../properties/property.ts';
import { MENDS } from '../../result/mends.ts';
import type { Verdict } from '../../result/result.ts';
import { worstOf } from '../../result/verdicts.ts';
import type { Check } from './converged.ts';

const MOST_OFFENDERS_SHOWN = 3;

export function explained(
  verdict: Verdict,
  { needs }: Property,
  { violations }: Finding,
  supplied: readonly ObservationKind[],
  evidenceOf: (violation: Finding['violations'][number]) => string[],
): Verdict {
  if (verdict.status === 'held') return verdict;
  if (verdict.status === 'violated') {
    const worst = worstOf(violations);
    const shown = [worst, ...violations.filter((other) => other !== worst)].slice(0, MOST_OFFENDERS_SHOWN);
    return { ...verdict, details: { lines: shown.flatMap(evidenceOf), mend: MENDS.get(verdict.property) } };
  }
  return {
    ...verdict,
    reason: whyNotExercised(
      verdict.property,
      needs.filter((kind) => !supplied.includes(kind)),
    ),
  };
}

function whyNotExercised(property: string, lacking: readonly ObservationKind[]): string {
  if (lacking.includes('final-state'))
    return 'An audit log does not show what clients hold; add --converged.';
  if (property === 'ready-means-warm') return 'It needs --server-log, of a start at --v=2.';
  const isUnseen =
    lacking.length > 0 || ['servers-stay-up', 'consistent-reads', 'no-time-travel'].includes(property);
  return isUnseen ? 'An audit log cannot show this.' : 'The log has no situation in which it could fail.';
}

/** A check that fails is a violation by itself, whatever the log shows. */
export function withCheck(verdict: Verdict, check?: Check): Verdict {
  if (verdict.property !== 'eventual-convergence' || check === undefined || check.status === 0)
    return verdict;
  const failed = `the --converged check exited with status ${check.status}`;
  return {
    ...verdict,
    status: 'violated',
    exercised: 1,
    reason: verdict.status === 'violated' ? `${failed}, and ${verdict.reason}` : failed,
  };
}
