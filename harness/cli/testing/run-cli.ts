import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { runProgram } from '../program.ts';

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
