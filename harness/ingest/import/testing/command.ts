import { vi } from 'vitest';
import { runProgram } from '../../../cli/program.ts';

/** Runs a command line in this process. */
export async function stampede(...args: string[]) {
  const spies = [process.stdout, process.stderr].map((stream) =>
    vi.spyOn(stream, 'write').mockReturnValue(true),
  );
  try {
    await runProgram(args);
    const [stdout, stderr] = spies.map(({ mock }) => mock.calls.map(([text]) => text).join(''));
    return { status: process.exitCode ?? 0, stdout, stderr };
  } finally {
    for (const spy of spies) spy.mockRestore();
    process.exitCode = undefined;
  }
}
