/** The inputs of `audit` in each form that has a reader of its own, and those that could cost more than their size. */
import { gzipSync } from 'node:zlib';

export interface Form {
  readonly name: string;
  /** The option that takes the file, beside a short log. Without one, it is a log. */
  readonly option?: 'metrics' | 'serverLogs';
  readonly make: (lines: string[]) => string | Buffer;
}

const START = Date.UTC(2026, 0, 5) / 1000;
const indented = (value: unknown): string => JSON.stringify(value, null, 4);
const filler = (text: string, lines: string[]): string => text.repeat(100 * lines.length);
const scrapes = (label: string): string =>
  [-1, 9].map((at) => `${START + at}\netcd_requests_total{type="${label}",${label}} ${at + 1}\n`).join('');

export const FORMS: readonly Form[] = [
  { name: 'JSON Lines', make: (lines) => lines.join('\n') },
  { name: 'gzip', make: (lines) => gzipSync(lines.join('\n'), { level: 1 }) },
  { name: 'wrapped lines', make: (lines) => lines.map((line) => JSON.stringify({ line })).join('\n') },
  {
    name: 'an indented export',
    make: (lines) => indented({ events: lines.map((message) => ({ message })) }),
  },
  { name: 'an indented array', make: (lines) => indented(lines.map((line): unknown => JSON.parse(line))) },
  { name: 'CSV', make: (lines) => lines.map((line) => `1,"${line.replaceAll('"', '""')}"\n`).join('') },
  { name: 'blank lines', make: (lines) => filler('\n', lines) + lines[0] },
  { name: 'one long line', make: (lines) => `${lines[0]}\n{${filler(' ', lines)}` },
  { name: 'a long metric label', option: 'metrics', make: (lines) => scrapes(filler('a', lines)) },
  {
    name: "a long line in a server's log",
    option: 'serverLogs',
    make: (lines) => `I0105 00:00:00.000000 1 ${'cacher initialized group="'.repeat(lines.length)}`,
  },
];
