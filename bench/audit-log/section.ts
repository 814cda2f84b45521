import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { show } from '../figures.ts';
import { FORMS } from './forms.ts';
import { generateLog } from './generate.ts';
import type { ReadFigures } from './read-once.ts';

const READ_ONCE = fileURLToPath(import.meta.url).replace(/section(?=\.[jt]s$)/, 'read-once');

function read(...words: string[]): ReadFigures {
  const output = execFileSync(process.execPath, [...process.execArgv, READ_ONCE, ...words], {
    encoding: 'utf8',
  });
  return JSON.parse(output) as ReadFigures;
}

export function logs(): void {
  const folder = mkdtempSync(path.join(tmpdir(), 'stampede-bench-'));
  try {
    growth(folder);
    largeLog(path.join(folder, 'audit.log'));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** `audit` on each form, made from 5 MB of log and from 50 MB. */
function growth(folder: string): void {
  const [file, shortLog] = [path.join(folder, 'input'), path.join(folder, 'short.log')];
  generateLog(file, 5e7);
  const lines = readFileSync(file, 'utf8').trimEnd().split('\n');
  writeFileSync(shortLog, lines.slice(0, 1000).join('\n'));
  for (const { name, option, make } of FORMS) {
    const [usual, tenfold] = [lines.slice(0, lines.length / 10), lines].map((some) => {
      writeFileSync(file, make(some));
      return (option ? read('audit', shortLog, option, file) : read('audit', file)).cpu;
    });
    show(`audit, ten times the size: ${name}`, tenfold / usual, 'times the CPU', { most: 12 });
  }
}

/** `import` and `audit` on a log of 1 GB, beside reading it and calling `JSON.parse`. */
function largeLog(file: string): void {
  generateLog(file, 1e9);
  const least = read('parse', file);
  show('reading 1 GB and JSON.parse', least.cpu, 's of CPU');
  for (const way of ['import', 'audit']) {
    const { cpu, residentMB } = read(way, file);
    show(way, cpu, 's of CPU');
    show(`${way}, against JSON.parse`, cpu / least.cpu, 'times', { most: 3 });
    show(`${way}, peak resident memory`, residentMB, 'MB', { most: 300 });
  }
}
