import { Option, type Command } from 'commander';
import { importCluster } from '../ingest/import/import.ts';
import { describeProblem } from '../io/input-error.ts';
import { escapeTerminal } from '../../text/escape.ts';
import { printJson } from './deliver.ts';
import { kubernetesVersionOption } from './options.ts';
import { warn } from './stderr.ts';

interface ImportOptions {
  readonly kubernetesVersion?: string;
  readonly output: 'text' | 'yaml' | 'json';
}

export function registerImport(program: Command): void {
  program
    .command('import')
    .description('print a cluster file built from manifests, flags, metrics or an audit log')
    .argument('<file...>', 'files, folders, or - for standard input')
    .addOption(kubernetesVersionOption())
    .addOption(
      new Option('-o, --output <format>', 'text is commented YAML')
        .choices(['text', 'yaml', 'json'])
        .default('text'),
    )
    .action(async (files: string[], options: ImportOptions) => {
      const { cluster, text, warnings } = await importCluster(files, options.kubernetesVersion);
      for (const warning of warnings) warn(`warning: ${escapeTerminal(describeProblem(warning))}`);
      if (options.output === 'json') printJson(cluster);
      else process.stdout.write(text);
    });
}
