import { Command, CommanderError } from 'commander';
import { InputError } from '../input-error.ts';
import { packageVersion } from '../package-root.ts';
import { registerAudit } from './audit.ts';
import { registerCheck } from './check.ts';
import { registerDrill } from './drill.ts';
import { EXIT } from './exit-status.ts';
import { registerExplain } from './explain.ts';
import { registerImport } from './import.ts';
import { registerLint } from './lint.ts';
import { registerReplay } from './replay.ts';
import { registerReport } from './report.ts';
import { warn } from './stderr.ts';
import { registerTestController } from './test-controller.ts';
import { registerVerifyModel } from './verify-model.ts';

/** In the order of `stampede --help`. */
const COMMANDS: readonly ((program: Command) => void)[] = [
  registerCheck,
  registerReplay,
  registerDrill,
  registerImport,
  registerLint,
  registerExplain,
  registerVerifyModel,
  registerTestController,
  registerAudit,
  registerReport,
];

export function createProgram(): Command {
  const program = new Command('stampede')
    .description('Find out in a test whether a Kubernetes control plane recovers from a restart.')
    .version(packageVersion())
    .showHelpAfterError('(add --help for usage)')
    .enablePositionalOptions()
    .exitOverride();
  for (const register of COMMANDS) register(program);
  return program;
}

/** Runs one command line, and leaves its outcome in `process.exitCode`. */
export async function runProgram(args: readonly string[]): Promise<void> {
  try {
    await createProgram().parseAsync(args, { from: 'user' });
  } catch (error) {
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.passed : EXIT.trouble;
    if (error instanceof InputError) warn(`error: ${error.message}`);
    else if (!(error instanceof CommanderError)) {
      warn(`This is a bug in stampede:\n${error instanceof Error ? error.stack : String(error)}`);
    }
  }
}
