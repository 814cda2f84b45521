import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { packageFile } from '../../io/package-root.ts';
import { runProgram } from '../program.ts';

/** What Node needs to run the command line from source, in a process of its own and in any folder. */
export const MAIN = [
  '--import',
  packageFile('node_modules/tsx/dist/loader.mjs'),
  packageFile('harness/cli/main.ts'),
];

/** Runs a command line in this process, and gives what it printed and its exit status. */
export async function runCli(...args: string[]) {
  const printed = { stdout: '', stderr: '' };
  const spies = (['stdout', 'stderr'] as const).map((stream) =>
    vi
      .spyOn(process[stream], 'write')
      .mockImplementation((text) => Boolean((printed[stream] += String(text)))),
  );
  try {
    await runProgram(args);
    return { ...printed, status: process.exitCode ?? 0 };
  } finally {
    spies.forEach((spy) => spy.mockRestore());
    process.exitCode = undefined;
  }
}

/** A folder with these values as JSON files, removed after the test. Gives the path of a name in it. */
export function scratchFolder(files: Record<string, unknown> = {}) {
  const folder = mkdtempSync(path.join(tmpdir(), 'stampede-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, value] of Object.entries(files))
    writeFileSync(path.join(folder, name), JSON.stringify(value));
  return (...names: string[]) => path.join(folder, ...names);
}

/** Every file under a folder, by its path from there. */
export function textsIn(folder: string): Record<string, string> {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return Object.fromEntries(
    names
      .filter((name) => statSync(path.join(folder, name)).isFile())
      .map((name) => [name, readFileSync(path.join(folder, name), 'utf8')]),
  );
}
