/** The rows of `recordings/costs/`. */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { packageFile } from '../../../harness/io/package-root.ts';
import type { Figures } from './meter.ts';

export interface Input {
  readonly probe: string;
  /** For a probe of objects: which, their stored size, and how many there were. */
  readonly resource?: string;
  readonly objectBytes?: number;
  readonly objects?: number;
}

export interface Row {
  readonly kubernetes: string;
  readonly input: Input;
  readonly observed: Figures;
}

export const recording = (name: string): string => packageFile('recordings', 'costs', name);

export function readLines<Line>(name: string): Line[] {
  const lines = readFileSync(recording(name), 'utf8').split('\n');
  return lines.filter(Boolean).map((line) => JSON.parse(line) as Line);
}

export function readRows(): Row[] {
  const names = readdirSync(recording('')).filter((name) => /^\d.*\.jsonl$/.test(name));
  return names.sort().flatMap((name) => readLines<Row>(name));
}

export function toLine(row: object): string {
  const rounded = (_: string, value: unknown): unknown =>
    typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(4)) : value;
  return `${JSON.stringify(row, rounded)}\n`;
}

export function writeRows(release: string, rows: readonly Row[]): void {
  writeFileSync(recording(`${release}.jsonl`), rows.map(toLine).join(''));
}
