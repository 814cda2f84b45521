import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { show } from '../figures.ts';
import { generateLog } from './generate.ts';
import type { ReadFigures } from './read-once.ts';

const READ_ONCE = fileURLToPath(import.meta.url).replace(/section(?=\.[jt]s$)/, 'read-once');

/** `import` and `audit` on a log of 1 GB, beside reading it and calling `JSON.parse`. */
export function logs(): void {
  const folder = mkdtempSync(path.join(tmpdir(), 'stampede-bench-'));
  const file = path.join(folder, 'audit.log');
  const read = (way: string): ReadFigures =>
    JSON.parse(
      execFileSync(process.execPath, [...process.execArgv, READ_ONCE, way, file], { encoding: 'utf8' }),
    ) as ReadFigures;
  try {
    generateLog(file, 1e9);
    const least = read('parse');
    show('reading 1 GB and JSON.parse', least.cpu, 's of CPU');
    for (const way of ['import', 'audit']) {
      const { cpu, residentMB } = read(way);
      show(way, cpu, 's of CPU');
      show(`${way}, against JSON.parse`, cpu / least.cpu, 'times', { most: 3 });
      show(`${way}, peak resident memory`, residentMB, 'MB', { most: 300 });
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
