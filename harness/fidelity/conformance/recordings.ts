/** Reading files of recorded rows. */
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { InputError, type Problem } from '../../io/input-error.ts';
import { displayName, readText } from '../../io/text.ts';
import { packageFile } from '../../io/package-root.ts';
import type { Row } from './row.ts';

export interface PlacedRow extends Row {
  readonly file: string;
  readonly line: number;
}

const rowSchema = z.object({
  kind: z.string(),
  kubernetes: z.string(),
  input: z.unknown().nonoptional(),
  observed: z.unknown().nonoptional(),
});
const MOST_PROBLEMS = 20;

/** The recordings that ship in the package. */
export function ownRecordings(): string[] {
  const folder = packageFile('recordings');
  const names = ['.', 'reference']
    .flatMap((within) => readdirSync(path.join(folder, within)).map((name) => path.join(within, name)))
    .filter((name) => name.endsWith('.jsonl'));
  return names.sort().map((name) => path.relative('.', path.join(folder, name)));
}

export async function readRows(files: readonly string[]): Promise<PlacedRow[]> {
  const rows: PlacedRow[] = [];
  const problems: Problem[] = [];
  for (const given of files) {
    const file = displayName(given);
    const text = await readText(given);
    if (text.trim() === '') problems.push({ file, message: 'has no rows' });
    text.split('\n').forEach((written, index) => {
      if (written.trim() === '') return;
      const row = parseRow(written);
      if (typeof row === 'string') problems.push({ file, line: index + 1, message: row });
      else rows.push({ ...row, file, line: index + 1 });
    });
  }
  if (problems.length > 0) throw new InputError(problems.slice(0, MOST_PROBLEMS));
  return rows;
}

/** The row, or what is wrong with it. */
function parseRow(written: string): Row | string {
  try {
    const row = rowSchema.safeParse(JSON.parse(written));
    return row.data ?? 'a row needs "kind" and "kubernetes" as text, with "input" and "observed"';
  } catch (error) {
    return `each line must be one JSON object (${(error as Error).message})`;
  }
}
