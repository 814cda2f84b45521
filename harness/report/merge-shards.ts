/** Joins shards into the search that they were cut from. */
import { groupsBy } from '../io/group-by.ts';
import { joinComparisons } from '../result/comparison/comparison.ts';
import { isClientsOwn } from '../result/diagnosis.ts';
import { isOpenViolation } from '../result/judgment.ts';
import type { Result, Verdict } from '../result/result.ts';
import { count, listed } from '../../text/words.ts';
import { joinVerdicts, notesOf, sumOf, verdictsOf } from './merge-totals.ts';
import { violationsOf } from './wording.ts';

const UNEVEN =
  'These shards do not record --runs or --time, and their numbers of runs fit no one --runs. Run them again.';

/** All that shards of one search have in common, by the name that a user knows it by. */
function settingsOf(result: Result): Record<string, unknown> {
  const { command, name, kubernetesVersion, seed, stampedeVersion, assumed, search, baseline } = result;
  return {
    'the cluster': [command, name, search?.cluster, assumed],
    'the release': kubernetesVersion,
    '--upgrade-to': result.upgradedFrom,
    'the version of kube-stampede': stampedeVersion,
    'the number of shards': result.shard?.count,
    '--seed': seed,
    '--runs': search?.runs,
    '--time': search?.seconds,
    '--exhaustive': search?.exhaustive,
    '--property': result.verdicts.map(({ property }) => property),
    '--against': baseline && [baseline.name, baseline.kubernetesVersion, baseline.search?.cluster],
  };
}

export function searchOf(result: Result): string {
  return JSON.stringify(settingsOf(result));
}

/** Why shards that leave gaps in their searches do not fill each other's. */
export function notesOnMismatch(searches: readonly Result[][]): string[] {
  const gapped = searches
    .filter((shards) => new Set(shards.map(({ shard }) => shard?.index)).size < (shards[0].shard?.count ?? 0))
    .map(([first]) => settingsOf(first));
  const differing = Object.keys(gapped[0] ?? {}).filter(
    (setting) => new Set(gapped.map((settings) => JSON.stringify(settings[setting]))).size > 1,
  );
  if (differing.length === 0) return [];
  return [`These shards are not of one search: they differ in ${listed(differing, Infinity)}.`];
}

/** Results that differ in this have no run in common. */
export function headingOf({
  command,
  name,
  kubernetesVersion,
  seed,
  stampedeVersion,
  assumed,
}: Result): string {
  return JSON.stringify([command, name, kubernetesVersion, seed, stampedeVersion, assumed]);
}

export function joinShards(given: readonly Result[]): Result {
  const { shard, ...first } = given[0];
  if (!shard) return given[0];
  const indexOf = (result: Result): number => result.shard?.index ?? 0;
  // Of a shard that was run twice, the try that found more counts, then a finished one, then the longer one.
  // The other tries add only their violations.
  const tries = groupsBy(
    given.toSorted(
      (a, b) =>
        indexOf(a) - indexOf(b) ||
        violationsOf(b).length - violationsOf(a).length ||
        Number(b.complete) - Number(a.complete) ||
        b.stats.runs - a.stats.runs,
    ),
    (result) => String(indexOf(result)),
  );
  const shards = tries.map(([best]) => best);
  const otherFinds = tries
    .flatMap((alike) => alike.slice(1))
    .map((other) => ({
      ...other,
      verdicts: other.verdicts
        .filter(({ status }) => status === 'violated')
        .map((verdict) => ({ ...verdict, exercised: 0 })),
    }));
  const present = new Set(shards.map(indexOf));
  const missing = Array.from({ length: shard.count }, (_, index) => index + 1).filter(
    (index) => !present.has(index),
  );
  const repeated = tries.filter(({ length }) => length > 1).map(([best]) => indexOf(best));
  const name = (indexes: number[]): string =>
    listed(
      indexes.map((index) => `${index}/${shard.count}`),
      12,
    );
  const mishaps = [
    ...(missing.length > 0
      ? [`${count(missing.length, 'shard is', 'shards are')} missing: ${name(missing)}.`]
      : []),
    ...(repeated.length > 0 ? [`Given more than once, and counted once: shard ${name(repeated)}.`] : []),
    ...(isUnevenlyCut(shards) ? [UNEVEN] : []),
  ];
  const notes = [
    ...mishaps,
    ...notesOf(
      shards,
      shards.map((result) => `Shard ${name([indexOf(result)])}`),
    ),
  ];
  const baselines = given.flatMap(({ baseline }) => baseline ?? []);
  const comparisons = shards.flatMap(({ comparison }) => comparison ?? []);
  const ranges = groupsBy(
    shards.flatMap((each) => each.ranges ?? []),
    ({ field }) => field,
  ).map(([one]) => one);
  return {
    ...first,
    ranges: ranges.length > 0 ? ranges : undefined,
    complete: mishaps.length === 0 && shards.every(({ complete }) => complete),
    notes: notes.length > 0 ? notes : undefined,
    brokenRun: shards.find(({ brokenRun }) => brokenRun)?.brokenRun,
    outcomes: shards.find(({ outcomes }) => outcomes)?.outcomes,
    actions: shards.find(({ actions }) => actions)?.actions,
    verdicts: verdictsOf([...shards, ...otherFinds]).map((verdicts) =>
      joinVerdicts(inTellingOrder(verdicts)),
    ),
    stats: sumOf(shards.map(({ stats }) => stats)),
    baseline: baselines.length > 0 ? joinShards(baselines) : undefined,
    comparison: comparisons.length === shards.length ? joinComparisons(comparisons) : undefined,
  };
}

/** 0.2.0 saved no limits, but the finished shards of one `--runs` differ by one run at most. */
function isUnevenlyCut(shards: readonly Result[]): boolean {
  const made = shards
    .filter(({ complete, search }) => complete && search?.runs === undefined && search?.seconds === undefined)
    .filter(({ notes = [] }) => !notes.some((note) => note.startsWith('The time ran out')))
    .map(({ stats }) => stats.runs)
    .sort((a, b) => a - b);
  return made.length > 1 && made[made.length - 1] - made[0] > 1;
}

/** As in one search: the first failure, unless it is an upstream fault and a client has one of its own. */
function inTellingOrder(verdicts: readonly Verdict[]): Verdict[] {
  const byRun = verdicts.toSorted((a, b) => firstRun(a) - firstRun(b));
  if (byRun.find(isOpenViolation)?.owner !== 'kubernetes') return byRun;
  return byRun.toSorted((a, b) => Number(isClientsOwn(b)) - Number(isClientsOwn(a)));
}

function firstRun({ counterexample }: Verdict): number {
  return counterexample?.run ?? Number.MAX_SAFE_INTEGER;
}
