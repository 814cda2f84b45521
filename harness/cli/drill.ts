import { type Command, InvalidArgumentError, Option } from 'commander';
import { type Micros, SECOND } from '../../model/kernel/units.ts';
import { LIMITS } from '../cluster/limits.ts';
import { withRelease } from '../cluster/vary.ts';
import { drill } from '../drill/drill.ts';
import { DEFAULT_DURATION, type DrillPlan } from '../drill/script.ts';
import { formatDuration, parseDuration } from '../input/quantities.ts';
import { selectProperties } from '../search/select.ts';
import { type ClusterOptions, loadClusters } from './cluster-argument.ts';
import { deliver, prepareDelivery } from './deliver.ts';
import {
  againstOption,
  kubernetesVersionOption,
  type ResultOptions,
  seedOption,
  withResultOptions,
} from './options.ts';

type DrillFlags = ResultOptions & ClusterOptions & DrillPlan;

export function registerDrill(program: Command): void {
  const command = program
    .command('drill')
    .description('restart the control plane once, at full size, and show how it recovers')
    .argument('[cluster]', 'a cluster file, or - for standard input (default: the example)')
    .addOption(
      new Option('--duration <duration>', 'watch for at least this long, in simulated time')
        .default(DEFAULT_DURATION, formatDuration(DEFAULT_DURATION))
        .argParser(parseLength),
    )
    .option('--rolling', 'restart one apiserver after another, not all at once')
    .option('--upgrade-to <release>', 'a rolling restart in which each apiserver comes back as this release')
    .addOption(kubernetesVersionOption())
    .addOption(againstOption())
    .addOption(seedOption());
  withResultOptions(command).action(runDrill);
}

async function runDrill(file: string | undefined, flags: DrillFlags): Promise<void> {
  const { seed, duration, rolling, upgradeTo } = flags;
  const properties = selectProperties(flags.property);
  const { cluster, baseline } = await loadClusters(file, flags);
  // Refuses an unknown release, or flags that it would not start with, before anything runs.
  if (upgradeTo !== undefined) [cluster, baseline].forEach((each) => each && withRelease(each, upgradeTo));
  prepareDelivery(flags);
  const options = { seed, duration, rolling, upgradeTo, properties };
  const result = await drill(cluster, options);
  await deliver(baseline ? { ...result, baseline: await drill(baseline, options) } : result, flags);
}

function parseLength(text: string): Micros {
  const length = parseDuration(text) ?? 0;
  if (length >= SECOND && length <= LIMITS.duration) return length;
  throw new InvalidArgumentError(
    `Expected a duration with a unit, from 1s to ${formatDuration(LIMITS.duration)}, such as 10m.`,
  );
}
