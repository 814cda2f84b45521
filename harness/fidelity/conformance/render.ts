import { escapeTerminal } from '../../../text/escape.ts';
import { count, figure } from '../../../text/words.ts';
import type { RowPlace, Verification } from './verify.ts';

const LONGEST_VALUE = 300;
const BEST_ATTEMPT = "A client trace may take the best of several attempts, across the client's jitter.";

/** Each row that is no match, then the counts. "Expected" is the real server's side. */
export function renderVerification({ rows, matched, differed, unsupported, kinds }: Verification): string {
  const width = Math.max(...kinds.map(({ kind }) => kind.length));
  const agreement = ({ kind, ...tally }: Verification['kinds'][number]): string => {
    const others = Object.entries({ differing: differed, unsupported })
      .map(([word, found]) => [word, found.filter((row) => row.kind === kind).length] as const)
      .flatMap(([word, length]) => (length > 0 ? [`, ${figure(length)} ${word}`] : []));
    return `${kind.padEnd(width)}  ${figure(tally.matched).padStart(6)} of ${figure(tally.rows)}${others.join('')}`;
  };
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
    ...unsupported.flatMap((row) => [
      `${placeOf(row)} is ${row.known ? 'a known gap' : 'not supported'}: ${row.reason}`,
      '',
    ]),
    ...kinds.map(agreement),
    '',
    ...(kinds.some(({ kind }) => kind === 'client-trace') ? [BEST_ATTEMPT] : []),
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
