import type { Command } from 'commander';
import type { Cluster } from '../cluster/cluster.ts';
import { loadCluster } from '../cluster/load.ts';
import { loadScenario, type Scenario } from '../cluster/scenario-file.ts';
import { withRelease } from '../cluster/vary.ts';
import { mergeResults } from '../report/merge.ts';
import type { Result } from '../result.ts';
import { replay } from '../search/replay.ts';
import { selectProperties } from '../search/select.ts';
import { loadBaseline, type ClusterOptions } from './cluster-argument.ts';
import { deliver, prepareDelivery } from './deliver.ts';
import { againstOption, kubernetesVersionOption, withResultOptions, type ResultOptions } from './options.ts';
import { startProgress } from './progress.ts';

interface ReplayOptions extends ResultOptions, ClusterOptions {
  readonly cluster?: string;
}

export function registerReplay(program: Command): void {
  const command = program
    .command('replay')
    .description('run saved scenarios and tell what happened')
    .argument('<scenario...>', 'scenario files, such as saved counterexamples')
    .option('--cluster <file>', 'try them on this cluster, in place of their own')
    .addOption(kubernetesVersionOption())
    .addOption(againstOption());
  withResultOptions(command).action(replayFiles);
}

async function replayFiles(files: string[], options: ReplayOptions): Promise<void> {
  const { kubernetesVersion, against } = options;
  const properties = selectProperties(options.property);
  const mended = options.cluster === undefined ? undefined : await loadCluster(options.cluster);
  const loaded: { file: string; scenario: Scenario; baseline?: Cluster }[] = [];
  for (const file of files) {
    const saved = await loadScenario(file);
    const given = mended ?? saved.cluster;
    const cluster = kubernetesVersion === undefined ? given : withRelease(given, kubernetesVersion);
    const baseline = against === undefined ? undefined : await loadBaseline(given, against);
    loaded.push({ file, scenario: { ...saved, cluster }, baseline });
  }
  prepareDelivery(options);

  const bar = startProgress();
  const results = loaded.map(({ file, scenario, baseline }, index): Result => {
    bar.update(index / loaded.length, file);
    const result = replay(scenario, { properties });
    return baseline
      ? { ...result, baseline: replay({ ...scenario, cluster: baseline }, { properties }) }
      : result;
  });
  bar.stop();
  const named = results.map((result, index) => ({ ...result, name: files[index] }));
  await deliver(results.length === 1 ? results[0] : { ...mergeResults(named), command: 'replay' }, options);
}
