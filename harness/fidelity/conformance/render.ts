import { escapeTerminal } from '../../../text/escape.ts';
import { count, figure } from '../../../text/words.ts';
import type { RowPlace, Verification } from './verify.ts';

const LONGEST_VALUE = 300;

/** Each row that is no match, then the counts. "Expected" is the real server's side. */
export function renderVerification({ rows, matched, differed, unsupported, kinds }: Verification): string {
  const width = Math.max(...kinds.map(({ kind }) => kind.length));
  const lines = [
    ...differed.flatMap((row) => [
      `${placeOf(row)} differs`,
      `  input: ${shown(row.input)}`,
      ...row.differences.map(
        ({ field, expected, observed }) =>
          `  ${field || 'outcome'}: expected ${shown(expected)}, observed ${shown(observed)}`,
      ),
      '',
    ]),
    ...unsupported.flatMap((row) => [`${placeOf(row)} is not supported: ${row.reason}`, '']),
    ...kinds.map(
      (tally) => `${tally.kind.padEnd(width)}  ${figure(tally.matched).padStart(6)} of ${figure(tally.rows)}`,
    ),
    '',
    `The model matches ${figure(matched)} of ${count(rows, 'row')}.`,
  ];
  return lines.map(escapeTerminal).join('\n');
}

function placeOf({ file, line, kind, kubernetes }: RowPlace): string {
  return `${file}:${line}: ${kind} on ${kubernetes}`;
}

function shown(value: unknown): string {
  const text = value === undefined ? 'nothing' : JSON.stringify(value);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}
