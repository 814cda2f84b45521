/** Whether the fast simulation says what the exact one does. Two seeds of the exact one show what chance alone does. */
import { parseCluster } from '../../harness/config/cluster/load.ts';
import { Confirmations } from '../../harness/search/confirm.ts';
import { withRunner, type Runner } from '../../harness/search/runner.ts';
import type { Job, Outcome } from '../../harness/search/simulate.ts';
import { jobOf, subjectOf } from '../../harness/search/subject.ts';
import { describeCommand } from '../../model/commands.ts';
import { RELEASE_NAMES } from '../../model/versions.ts';
import { PROPERTIES } from '../../properties/catalog.ts';
import { boundedEtcdLoad } from '../../properties/recovery/bounded-etcd-load.ts';
import { randomTrials } from '../../properties/scenarios/trials.ts';
import { show } from '../figures.ts';
import { generatedCluster } from './generated-cluster.ts';

const SCENARIOS = 200;
const LARGE_SCENARIOS = 40;

const NODES = [60, 100, 200, 400];
const LARGE_NODES = [1000, 1500, 2500];
const TOLERANCE = 0.1;

/** Each with the difference that is too small to tell: a second, and a copy of the smallest collection. */
const FIGURES: Record<string, [of: (outcome: Outcome) => number, least: number]> = {
  'recovery time': [({ outcomes }) => outcomes?.caughtUpSeconds ?? -1, 1],
  'peak memory': [({ outcomes }) => outcomes?.peakMemoryBytes ?? 0, 0],
  'copies from etcd': [({ findings }) => findings[PROPERTIES.indexOf(boundedEtcdLoad)].closeness ?? 0, 0.1],
};

export function generatedJob(number: number): Job {
  const subject = subjectOf(generatedCluster(number, NODES));
  return { ...jobOf(subject, randomTrials(subject.setup, subject.commandTypes, 0)(number)), measure: true };
}

/** On a default cluster that is large enough for the heaviest weights. */
function largeJob(number: number): Job {
  const kubernetesVersion = RELEASE_NAMES[number % RELEASE_NAMES.length];
  const subject = subjectOf(
    parseCluster({ kubernetesVersion, nodes: LARGE_NODES[number % LARGE_NODES.length] }),
  );
  return { ...jobOf(subject, randomTrials(subject.setup, subject.commandTypes, 0)(number)), measure: true };
}

function isViolated({ findings }: Outcome, index: number): boolean {
  return findings[index].violations.length > 0;
}

/** The properties on which they differ, although the exact run was not within the tolerance of the budget. */
export function verdictsApart(exact: Outcome, other: Outcome): string[] {
  return PROPERTIES.filter((_, index) => {
    const isMarginal = Math.abs((exact.findings[index].closeness ?? 0) - 1) <= TOLERANCE;
    return !isMarginal && isViolated(exact, index) !== isViolated(other, index);
  }).map(({ name }) => name);
}

export function figuresApart(exact: Outcome, other: Outcome): string[] {
  return Object.entries(FIGURES)
    .filter(([, [of, least]]) => Math.abs(of(other) - of(exact)) > Math.max(least, TOLERANCE * of(exact)))
    .map(([name]) => name);
}

async function compare(
  number: number,
  job: Job,
  runner: Runner,
  tally: (what: string) => void,
): Promise<void> {
  const [exact, fast, reseeded] = await Promise.all(
    [job, { ...job, isFast: true }, { ...job, seed: job.seed + 1 }].map((each) =>
      runner.simulate(each, PROPERTIES),
    ),
  );
  for (const [name, other] of Object.entries({ fast, reseeded })) {
    if (verdictsApart(exact, other).length > 0) tally(`${name} verdicts`);
    for (const figure of figuresApart(exact, other)) tally(`${name} ${figure}`);
  }
  const apart = verdictsApart(exact, fast);
  if (apart.length === 0) return;
  const isConfirmed = new Confirmations(PROPERTIES).isInDoubt(fast);
  if (!isConfirmed) tally('unconfirmed');
  const by = (name: string): string =>
    isViolated(
      fast,
      PROPERTIES.findIndex((each) => each.name === name),
    )
      ? 'fast'
      : 'exact';
  console.log(
    `  ${number}: ${apart.map((name) => `${name} in the ${by(name)} one`).join(', ')}; ${job.commands.map(describeCommand).join('; ')}`,
  );
}

async function showDifferences(scenarios: number, jobFor: (number: number) => Job): Promise<void> {
  const counts = new Map<string, number>();
  const tally = (what: string): void => void counts.set(what, (counts.get(what) ?? 0) + 1);
  await withRunner(undefined, (runner) =>
    Promise.all(
      Array.from({ length: scenarios }, (_, index) => compare(index + 1, jobFor(index + 1), runner, tally)),
    ),
  );
  const unit = `of ${scenarios}`;
  for (const what of ['verdicts', ...Object.keys(FIGURES)]) {
    show(`fast and exact apart on ${what}`, counts.get(`fast ${what}`) ?? 0, unit, { most: 0 });
    show('  two seeds of the exact one', counts.get(`reseeded ${what}`) ?? 0, unit);
  }
  show('apart on a verdict, and not run again exactly', counts.get('unconfirmed') ?? 0, unit);
}

export async function differential(): Promise<void> {
  await showDifferences(SCENARIOS, generatedJob);
  console.log(`  On default clusters of ${LARGE_NODES.join(', ')} nodes:`);
  await showDifferences(LARGE_SCENARIOS, largeJob);
}
