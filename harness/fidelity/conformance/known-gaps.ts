/**
 * The project's own rows that cannot be matched, and why. They are shown, and never counted as matches.
 * An entry holds for the contents of one row and for one outcome, so any other difference in that row still fails.
 */
import { isDeepStrictEqual } from 'node:util';
import { digestOf, type Row, type RowOutcome } from './row.ts';

const NO_DISCOVERY = 'the model has no discovery';

const GAPS: readonly { digest: string; outcome: RowOutcome; fault?: string }[] = [
  { digest: 'a9b66392', outcome: `steps[3]: ${NO_DISCOVERY}; 8 of 9 steps match` },
  { digest: 'a48773dd', outcome: `steps[7]: ${NO_DISCOVERY}; 8 of 9 steps match` },
  {
    digest: '90fcb860',
    outcome: [{ field: 'trace[4].gap', expected: 1.23, observed: 0 }],
    // recordings/README.md has the evidence.
    fault: 'trace[4].gap: the recording stalled for 1.23 s where the library has no wait; the rest matches',
  },
];

/** Undefined unless this outcome of this row is a known gap. */
export function knownGap(row: Row, outcome: RowOutcome): string | undefined {
  const gap = GAPS.find((one) => isDeepStrictEqual(one.outcome, outcome) && one.digest === digestOf(row));
  return gap && (typeof outcome === 'string' ? outcome : gap.fault);
}
