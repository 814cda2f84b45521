/** Whether a default search finds what a much longer one finds in two commands. */
import type { Cluster } from '../../harness/config/cluster/cluster.ts';
import { Confirmations } from '../../harness/search/confirm.ts';
import { describeCommand } from '../../model/commands.ts';
import { DEFAULT_RUNS } from '../../harness/search/defaults.ts';
import { withRunner, type Runner } from '../../harness/search/runner.ts';
import { search } from '../../harness/search/search.ts';
import { jobOf, subjectOf, type Subject } from '../../harness/search/subject.ts';
import { PROPERTIES } from '../../properties/catalog.ts';
import { randomTrials } from '../../properties/scenarios/trials.ts';
import { show } from '../figures.ts';
import { WITHOUT_SHRINKING } from '../search.ts';
import { generatedCluster } from './generated-cluster.ts';

const CLUSTERS = 100;
const LONG_RUNS = 10 * DEFAULT_RUNS;
const MUSTS = PROPERTIES.filter(({ severity }) => severity === 'must');

/** By property, a scenario that broke it. Every run is spent at full size, on one or two faults. */
async function longSearch(subject: Subject, seed: number, runner: Runner): Promise<Map<string, string>> {
  const trialOf = randomTrials(subject.setup, subject.commandTypes, seed);
  const found = new Map<string, string>();
  let next = 0;
  const lane = async (): Promise<void> => {
    while (next < LONG_RUNS) {
      const trial = trialOf(next++);
      const commands = trial.commands.filter(({ type }) => type !== 'wait').slice(0, 2);
      const left = MUSTS.filter(({ name }) => !found.has(name));
      const job = jobOf(subject, { ...trial, commands });
      const fast = await runner.simulate({ ...job, isFast: true }, left);
      const { findings } = new Confirmations(left).isInDoubt(fast) ? await runner.simulate(job, left) : fast;
      left.forEach(({ name }, index) => {
        if (findings[index].violations.length > 0) found.set(name, commands.map(describeCommand).join('; '));
      });
    }
  };
  await Promise.all(Array.from({ length: runner.workers }, lane));
  return found;
}

/** What a default search misses of those. It can stop once it has found them all. */
async function missedBy(
  cluster: Cluster,
  wanted: ReadonlyMap<string, string>,
  runner: Runner,
): Promise<Map<string, string>> {
  const missed = new Map(wanted);
  if (missed.size === 0) return missed;
  const foundAll = new AbortController();
  await search(cluster, {
    ...WITHOUT_SHRINKING,
    runner,
    signal: foundAll.signal,
    onAttempt(attempt) {
      if (!('outcome' in attempt)) return;
      attempt.outcome.findings.forEach(
        ({ violations }, index) => violations.length > 0 && missed.delete(PROPERTIES[index].name),
      );
      if (missed.size === 0) foundAll.abort();
    },
  });
  return missed;
}

export async function reach(): Promise<void> {
  const total = { complete: 0, violated: 0, found: 0 };
  await withRunner(undefined, async (runner) => {
    for (let number = 1; number <= CLUSTERS; number++) {
      const cluster = generatedCluster(number);

      const long = await longSearch(subjectOf(cluster), 1000 + number, runner);
      const missed = await missedBy(cluster, long, runner);
      console.log(`  cluster ${number}: ${long.size - missed.size} of ${long.size}`);
      for (const [name, scenario] of missed) console.log(`    missed ${name}: ${scenario}`);
      total.complete += Number(missed.size === 0);
      total.violated += long.size;
      total.found += long.size - missed.size;
    }
  });
  show('violations that the default search found too', total.found, `of ${total.violated}`);
  show('clusters on which it missed none', total.complete, `of ${CLUSTERS}`, { least: 0.95 * CLUSTERS });
}
