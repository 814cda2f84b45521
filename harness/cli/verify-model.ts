import type { Command } from 'commander';
import { ownRecordings, readRows } from '../conformance/recordings.ts';
import { renderVerification } from '../conformance/render.ts';
import { verifyRows } from '../conformance/verify.ts';
import { printJson } from './deliver.ts';
import { EXIT } from './exit-status.ts';
import { outputOption } from './options.ts';

interface Options {
  readonly recordings?: readonly string[];
  readonly output: 'text' | 'json';
}

export function registerVerifyModel(program: Command): void {
  program
    .command('verify-model')
    .description('check the model against rows recorded from real servers and clients')
    .option('--recordings <file...>', "files of rows, instead of the project's own")
    .addOption(outputOption())
    .action(async ({ recordings = ownRecordings(), output }: Options) => {
      const verification = verifyRows(await readRows(recordings));
      if (output === 'json') printJson(verification);
      else process.stdout.write(`${renderVerification(verification)}\n`);
      process.exitCode = verification.matched === verification.rows ? EXIT.passed : EXIT.failed;
    });
}
