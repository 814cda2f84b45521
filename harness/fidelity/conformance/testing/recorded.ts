import { readFileSync } from 'node:fs';
import { packageFile } from '../../../io/package-root.ts';
import type { Row } from '../row.ts';

/** The rows of one of the project's recordings, such as `herd`, each with its line number. */
export function recorded<Input = unknown, Observed = unknown>(name: string) {
  const lines = readFileSync(packageFile('recordings', `${name}.jsonl`), 'utf8')
    .trim()
    .split('\n');
  return lines.map((text, index) => ({ line: index + 1, ...(JSON.parse(text) as Row<Input, Observed>) }));
}
