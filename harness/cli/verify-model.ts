import type { Command } from 'commander';
import { ownRecordings, readRows } from '../fidelity/conformance/recordings.ts';
import { renderVerification } from '../fidelity/conformance/render.ts';
import { verifyRows, type Verification } from '../fidelity/conformance/verify.ts';
import { InputError } from '../io/input-error.ts';
import { runLockstep } from '../fidelity/lockstep/lockstep.ts';
import { renderLiveVerification } from '../fidelity/lockstep/render.ts';
import { rerunRows } from '../fidelity/lockstep/rerun.ts';
import type { LiveVerification } from '../fidelity/lockstep/session.ts';
import { prepareOutputFolder } from '../report/output-folder.ts';
import { printJson } from './deliver.ts';
import { EXIT } from './exit-status.ts';
import { outputOption, seedOption, wholeNumber } from './options.ts';
import { startProgress } from './progress.ts';

const DEFAULT_RUNS = 8;
const MOST_RUNS = 10_000;

interface Options {
  readonly recordings?: readonly string[];
  readonly live?: boolean;
  readonly record?: boolean;
  readonly runs: number;
  readonly seed: number;
  readonly outputDir: string;
  readonly output: 'text' | 'json';
}

export function registerVerifyModel(program: Command): void {
  program
    .command('verify-model')
    .description('check the model against recorded rows, or against a real server')
    .option('--recordings <file...>', "files of rows, instead of the project's own")
    .option('--live', 'run generated steps, or the given recordings, on a real etcd and kube-apiserver')
    .option(
      '--runs <n>',
      'with --live: how many sequences to generate',
      wholeNumber(1, MOST_RUNS),
      DEFAULT_RUNS,
    )
    .option('--record', 'with --live: also save all that the server did, as rows')
    .addOption(seedOption())
    .option('--output-dir <dir>', 'with --live: where rows are saved', 'stampede-out')
    .addOption(outputOption())
    .action(async (options: Options, command: Command) => {
      if (command.getOptionValueSource('runs') === 'cli' && (!options.live || options.recordings)) {
        throw new InputError('--runs counts generated sequences, so it needs --live without --recordings');
      }
      if (options.record && !options.live) throw new InputError('--record needs --live');
      if (options.live) show(await verifyLive(options), renderLiveVerification, options);
      else
        show(verifyRows(await readRows(options.recordings ?? ownRecordings())), renderVerification, options);
    });
}

async function verifyLive({ recordings, runs, seed, outputDir, record }: Options): Promise<LiveVerification> {
  const rows = recordings && (await readRows(recordings));
  prepareOutputFolder(outputDir);
  const progress = startProgress();
  const options = { outputDir, record, onProgress: progress.update };
  try {
    return await (rows ? rerunRows(rows, options) : runLockstep({ ...options, runs, seed }));
  } finally {
    progress.stop();
  }
}

function show<Found extends Verification>(
  found: Found,
  render: (found: Found) => string,
  { output }: Options,
): void {
  if (output === 'json') printJson(found);
  else process.stdout.write(`${render(found)}\n`);
  const passes = found.differed.length === 0 && found.unsupported.every(({ known }) => known);
  process.exitCode = passes ? EXIT.passed : EXIT.failed;
}
