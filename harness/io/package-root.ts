import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const above = fileURLToPath(new URL('../..', import.meta.url));
// The build puts this file one folder deeper, under dist/.
const root = existsSync(path.join(above, 'package.json')) ? above : path.dirname(above);

/** The path of a file that ships in the package, such as an example or a recording. */
export function packageFile(...parts: string[]): string {
  return path.join(root, ...parts);
}

export function packageVersion(): string {
  return (JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as { version: string }).version;
}
