/** The model against recorded rows. */
import { ZodError } from 'zod';
import { InputError } from '../../io/input-error.ts';
import { APF_CHECKS } from './apf.ts';
import { checkCacheEpisode } from './cache-episode.ts';
import { checkCacheRouting } from './cache-routing.ts';
import { checkClientTrace } from './client-trace.ts';
import { checkFlagValidation } from './flag-validation.ts';
import { checkHerd } from './herd.ts';
import type { PlacedRow } from './recordings.ts';
import { UnsupportedRow, type Difference, type Row, type RowCheck } from './row.ts';
import { checkStorageEpisode } from './storage-episode.ts';

const CHECKS: ReadonlyMap<string, RowCheck> = new Map(
  Object.entries({
    'cache-routing': checkCacheRouting,
    'cache-episode': checkCacheEpisode,
    herd: checkHerd,
    ...APF_CHECKS,
    'storage-episode': checkStorageEpisode,
    'flag-validation': checkFlagValidation,
    'client-trace': checkClientTrace,
  }),
);

export type RowPlace = Pick<PlacedRow, 'file' | 'line' | 'kind' | 'kubernetes'>;

export interface Verification {
  rows: number;
  matched: number;
  differed: (RowPlace & { input: unknown; differences: Difference[] })[];
  unsupported: (RowPlace & { reason: string })[];
  kinds: { kind: string; rows: number; matched: number }[];
}

/** The differences of a row, or why it cannot be run. */
export type RowOutcome = Difference[] | string;

export function checkRow(row: Row): RowOutcome {
  const check = CHECKS.get(row.kind);
  if (check === undefined) return `the kinds of row are ${[...CHECKS.keys()].join(', ')}`;
  try {
    return check(row);
  } catch (error) {
    return whyUnsupported(error);
  }
}

/** Rethrows an error that is not the row's fault. */
export function whyUnsupported(error: unknown): string {
  if (error instanceof UnsupportedRow || error instanceof InputError) return error.message;
  if (!(error instanceof ZodError)) throw error;
  return error.issues.map(({ path, message }) => `${['input', ...path].join('.')}: ${message}`).join('; ');
}

export function verifyRows(rows: readonly PlacedRow[]): Verification {
  return summarize(rows.map((row) => ({ row, outcome: checkRow(row) })));
}

export function summarize(checked: readonly { row: PlacedRow; outcome: RowOutcome }[]): Verification {
  const verification: Verification = {
    rows: checked.length,
    matched: 0,
    differed: [],
    unsupported: [],
    kinds: [],
  };
  for (const { row, outcome } of checked) {
    const { file, line, kind, kubernetes, input } = row;
    let tally = verification.kinds.find((known) => known.kind === kind);
    if (tally === undefined) verification.kinds.push((tally = { kind, rows: 0, matched: 0 }));
    tally.rows++;
    if (typeof outcome === 'string')
      verification.unsupported.push({ file, line, kind, kubernetes, reason: outcome });
    else if (outcome.length > 0)
      verification.differed.push({ file, line, kind, kubernetes, input, differences: outcome });
    else {
      tally.matched++;
      verification.matched++;
    }
  }
  return verification;
}
