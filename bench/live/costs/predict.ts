/** What the model says of a trial. */
import type { Cluster } from '../../../harness/config/cluster/cluster.ts';
import { resolveCluster } from '../../../harness/config/cluster/resolve.ts';
import type { Command } from '../../../model/commands.ts';
import { MIB, SECOND } from '../../../model/kernel/units.ts';
import type { Observation } from '../../../model/observations.ts';
import { run } from '../../../model/run.ts';
import { median } from './fit.ts';
import type { Trial } from './trials.ts';

const SEEDS = [1, 2, 3, 4, 5];

/** Memory is in MiB, and times are in seconds. A flood has only `onset`, and a restart all the others. */
export interface Outcome {
  readonly peak?: number;
  readonly processor?: number;
  /** From the start of a process until its slowest cache is warm. */
  readonly fill?: number;
  readonly etcdPeak?: number;
  readonly etcdProcessor?: number;
  /** The lists a second at which the first is refused. */
  readonly onset?: number;
}

function observe(cluster: Cluster, seed: number, command: Command, until: number): Observation[] {
  const seen: Observation[] = [];
  const { setup } = resolveCluster(cluster);
  const stopWhen = (): boolean => (seen.at(-1)?.at ?? 0) >= until * SECOND;
  run(
    { setup, seed, commands: [command] },
    { observe: (batch) => batch.forEach((one) => seen.push(one)), samples: true, stopWhen },
  );
  return seen;
}

function restart(cluster: Cluster, { kind, seconds }: Trial, seed: number): Outcome {
  const graceful = kind === 'rolling';
  const ofServers = {
    type: 'restart-apiserver',
    servers: graceful ? 'rolling' : 'all',
    graceful,
    downSeconds: 0,
    extraFillSeconds: 0,
  } as const;
  const command = kind === 'herd' ? ({ type: 'restart-clients', client: 'agent' } as const) : ofServers;
  const outcome = { peak: 0, processor: 0, fill: 0, etcdPeak: 0, etcdProcessor: 0 };
  const [downAt, used] = [new Map<number, number>(), new Map<number, number>()];
  for (const seen of observe(cluster, seed, command, seconds)) {
    if (seen.kind === 'server' && seen.state === 'down') downAt.set(seen.server, seen.at);
    if (seen.kind === 'cache' && seen.state === 'warm')
      outcome.fill = Math.max(outcome.fill, (seen.at - (downAt.get(seen.server) ?? 0)) / SECOND);
    if (seen.kind !== 'sample') continue;
    seen.servers.forEach(({ memoryBytes, processorTime = 0 }, server) => {
      if (kind !== 'herd' && !downAt.has(server)) return;
      outcome.peak = Math.max(outcome.peak, memoryBytes / MIB);
      used.set(server, processorTime / SECOND);
    });
    const [{ memoryBytes = 0, processorTime = 0 }] = seen.stores;
    outcome.etcdPeak = Math.max(outcome.etcdPeak, memoryBytes / MIB);
    outcome.etcdProcessor = processorTime / SECOND;
  }
  return { ...outcome, processor: [...used.values()].reduce((total, one) => total + one, 0) };
}

/** The geometric middle of a range that has been halved `steps` times. */
export async function findOnset(
  range: readonly [number, number],
  steps: number,
  refuses: (rate: number) => boolean | Promise<boolean>,
): Promise<number> {
  let [low, high] = range;
  for (let step = 0; step < steps; step++) {
    const middle = Math.sqrt(low * high);
    if (await refuses(middle)) high = middle;
    else low = middle;
  }
  return Math.sqrt(low * high);
}

export async function predict(cluster: Cluster, trial: Trial): Promise<Outcome> {
  const { kind, seconds } = trial;
  if (kind === 'flood') {
    const refuses = (listsPerSecond: number): boolean =>
      observe(cluster, 1, { type: 'list-flood', listsPerSecond, seconds }, 2 * seconds).some(
        (seen) => seen.kind === 'response' && seen.status === 429,
      );
    return { onset: await findOnset([1, 1000], 10, refuses) };
  }
  const outcomes = SEEDS.map((seed) => restart(cluster, trial, seed));
  const names = Object.keys(outcomes[0]) as (keyof Outcome)[];
  return Object.fromEntries(
    names.map((name) => [name, median(outcomes.map((outcome) => outcome[name] ?? 0))]),
  );
}
