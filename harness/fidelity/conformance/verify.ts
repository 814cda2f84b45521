/** The model against recorded rows. */
import { InputError } from '../../io/input-error.ts';
import { checkAdmissionEpisode } from './admission-episode.ts';
import { checkApfEpisode } from './apf-episode.ts';
import { checkValidation } from './apf-validation.ts';
import { checkClassify, checkHand, checkSeats, checkWork } from './apf.ts';
import { checkCacheEpisode } from './cache-episode.ts';
import { checkCacheRouting } from './cache-routing.ts';
import { checkClientTrace } from './client-trace.ts';
import { checkConnectionEpisode } from './connection-episode.ts';
import { checkFlagValidation } from './flag-validation.ts';
import { checkHerd } from './herd.ts';
import { knownGap } from './known-gaps.ts';
import type { PlacedRow } from './recordings.ts';
import { UnsupportedRow, type Difference, type Row, type RowCheck, type RowOutcome } from './row.ts';
import { checkServerLife } from './server-life.ts';
import { checkStorageEpisode } from './storage-episode.ts';

const CHECKS: ReadonlyMap<string, RowCheck> = new Map(
  Object.entries({
    'cache-routing': checkCacheRouting,
    'cache-episode': checkCacheEpisode,
    herd: checkHerd,
    'apf-classify': checkClassify,
    'apf-hand': checkHand,
    'apf-seats': checkSeats,
    'apf-work': checkWork,
    'apf-validation': checkValidation,
    'apf-episode': checkApfEpisode,
    'storage-episode': checkStorageEpisode,
    'admission-episode': checkAdmissionEpisode,
    'server-life': checkServerLife,
    'connection-episode': checkConnectionEpisode,
    'flag-validation': checkFlagValidation,
    'client-trace': checkClientTrace,
  }),
);

export type RowPlace = Pick<PlacedRow, 'file' | 'line' | 'kind' | 'kubernetes'>;

export interface Verification {
  rows: number;
  matched: number;
  differed: (RowPlace & { input: unknown; differences: Difference[] })[];
  /** A `known` one is a row of the project's own, which is known not to match and fails nothing. */
  unsupported: (RowPlace & { reason: string; known: boolean })[];
  kinds: { kind: string; rows: number; matched: number }[];
}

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
  throw error;
}

export function verifyRows(rows: readonly PlacedRow[]): Verification {
  return summarize(rows.map((row) => ({ row, outcome: checkRow(row) })));
}

export function summarize(checked: readonly { row: PlacedRow; outcome: RowOutcome }[]): Verification {
  const found: Verification = { rows: checked.length, matched: 0, differed: [], unsupported: [], kinds: [] };
  for (const { row, outcome } of checked) {
    const { file, line, kind, kubernetes, input } = row;
    const place = { file, line, kind, kubernetes };
    let tally = found.kinds.find((known) => known.kind === kind);
    if (tally === undefined) found.kinds.push((tally = { kind, rows: 0, matched: 0 }));
    tally.rows++;
    const gap = knownGap(row, outcome);
    if (gap !== undefined) found.unsupported.push({ ...place, reason: gap, known: true });
    else if (typeof outcome === 'string') found.unsupported.push({ ...place, reason: outcome, known: false });
    else if (outcome.length > 0) found.differed.push({ ...place, input, differences: outcome });
    else {
      tally.matched++;
      found.matched++;
    }
  }
  return found;
}
