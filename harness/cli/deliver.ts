import { prepareOutputFolder, writeOutputs } from '../report/output-folder.ts';
import { renderTerminal } from '../report/terminal.ts';
import type { Result } from '../result.ts';
import { failures } from '../search/judgment.ts';
import { EXIT } from './exit-status.ts';
import type { ResultOptions } from './options.ts';

/** Call this before the work starts, so that a folder that cannot be written wastes none of it. */
export async function prepareDelivery({ outputDir }: ResultOptions): Promise<void> {
  await prepareOutputFolder(outputDir);
}

/** Writes the output folder, prints the result and sets the exit status. */
export async function deliver(result: Result, options: ResultOptions): Promise<void> {
  let written = result;
  try {
    written = await writeOutputs(result, options.outputDir);
  } finally {
    // A disk that filled up meanwhile should not cost the user the answer.
    if (options.output === 'json') printJson(written);
    else process.stdout.write(renderTerminal(written, { color: wantsColor() }).replace(/\n*$/, '\n'));
  }
  process.exitCode = exitStatus(result, options);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

/** Follows `NO_COLOR`, `FORCE_COLOR` and `TERM`, as Node reads them. */
export function wantsColor(): boolean {
  return process.stdout.isTTY === true && process.stdout.hasColors();
}

function exitStatus(result: Result, { property, strict }: ResultOptions): number {
  const failed = failures(result, { named: property, strict });
  // A violation stands however the run ended, but a partial run may only have stopped short of a property.
  if (failed.some(({ status }) => status === 'violated')) return EXIT.failed;
  if (!result.complete) return EXIT.trouble;
  return failed.length > 0 ? EXIT.failed : EXIT.passed;
}
