import type { Command } from 'commander';
import { lint } from '../inspect/lint/lint.ts';
import { renderAnnotations, renderFindings } from '../inspect/lint/render.ts';
import { printJson } from './deliver.ts';
import { EXIT } from './exit-status.ts';
import { kubernetesVersionOption, outputOption } from './options.ts';

interface LintOptions {
  readonly kubernetesVersion?: string;
  readonly strict?: boolean;
  readonly output: 'text' | 'json';
}

export function registerLint(program: Command): void {
  program
    .command('lint')
    .description('find what a real server would refuse, and what is risky, without simulating')
    .argument('<file...>', 'cluster files, or whatever import reads')
    .addOption(kubernetesVersionOption())
    .option('--strict', 'fail on a warning, too')
    .addOption(outputOption())
    .action(async (files: string[], options: LintOptions) => {
      const { findings, releases } = await lint(files, options.kubernetesVersion);
      const json = options.output === 'json';
      // The runner reads both streams, so JSON can have standard output to itself.
      if (process.env.GITHUB_ACTIONS === 'true')
        process[json ? 'stderr' : 'stdout'].write(renderAnnotations(findings));
      if (json) printJson({ findings });
      else process.stdout.write(renderFindings(findings, releases));
      const failed = findings.some(({ severity }) => severity === 'error' || options.strict);
      process.exitCode = failed ? EXIT.failed : EXIT.passed;
    });
}
