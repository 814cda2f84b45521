/** Joins shards into the search that they were cut from, and several searches into one report. */
import type { Result, Stats, Verdict } from '../result.ts';
import { worstOf } from '../search/verdicts.ts';
import { count, listed } from '../story/words.ts';
import { labelsOf } from './wording.ts';

export function mergeResults(results: readonly Result[]): Result {
  const whole = results.flatMap((result) => result.parts ?? [result]);
  const parts = groupBy(whole, (result, index) => (result.shard ? searchOf(result) : String(index))).map(
    joinShards,
  );
  return parts.length === 1 ? parts[0] : sideBySide(parts);
}

function groupBy<Item>(items: readonly Item[], keyOf: (item: Item, index: number) => string): Item[][] {
  const groups = new Map<string, Item[]>();
  items.forEach((item, index) => {
    const key = keyOf(item, index);
    groups.set(key, [...(groups.get(key) ?? []), item]);
  });
  return [...groups.values()];
}

/** All that shards of one search have in common. */
function searchOf({
  name,
  kubernetesVersion,
  seed,
  stampedeVersion,
  assumed,
  shard,
  verdicts,
  baseline,
}: Result): string {
  const properties = verdicts.map(({ property }) => property);
  return JSON.stringify([
    name,
    kubernetesVersion,
    seed,
    stampedeVersion,
    assumed,
    shard?.count,
    properties,
    baseline && searchOf(baseline),
  ]);
}

function joinShards(given: readonly Result[]): Result {
  const { shard, ...first } = given[0];
  if (!shard) return given[0];
  const indexOf = (result: Result): number => result.shard?.index ?? 0;
  // Of a shard that was run twice, a finished try counts, and then the longer one.
  const tries = groupBy(
    given.toSorted(
      (a, b) =>
        indexOf(a) - indexOf(b) || Number(b.complete) - Number(a.complete) || b.stats.runs - a.stats.runs,
    ),
    (result) => String(indexOf(result)),
  );
  const shards = tries.map(([best]) => best);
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
  ];
  const notes = [
    ...mishaps,
    ...notesOf(
      shards,
      shards.map((result) => `Shard ${name([indexOf(result)])}`),
    ),
  ];
  const baselines = given.flatMap(({ baseline }) => baseline ?? []);
  return {
    ...first,
    complete: mishaps.length === 0 && shards.every(({ complete }) => complete),
    notes: notes.length > 0 ? notes : undefined,
    verdicts: verdictsOf(shards).map((verdicts) =>
      joinVerdicts(verdicts.toSorted((a, b) => firstRun(a) - firstRun(b))),
    ),
    stats: sumOf(shards.map(({ stats }) => stats)),
    baseline: baselines.length > 0 ? joinShards(baselines) : undefined,
  };
}

function firstRun({ counterexample }: Verdict): number {
  return counterexample?.run ?? Number.MAX_SAFE_INTEGER;
}

function sideBySide(parts: Result[]): Result {
  const distinct = (field: 'name' | 'kubernetesVersion' | 'stampedeVersion'): string =>
    [...new Set(parts.map((part) => part[field]))].join(', ');
  const notes = notesOf(parts, labelsOf(parts));
  const weakest = (['source', 'recorded'] as const).find((kind) =>
    parts.some(({ evidence }) => evidence === kind),
  );
  return {
    apiVersion: 'stampede/v1',
    kind: 'Result',
    command: 'report',
    name: distinct('name'),
    kubernetesVersion: distinct('kubernetesVersion'),
    seed: parts[0].seed,
    stampedeVersion: distinct('stampedeVersion'),
    evidence: weakest ?? 'live',
    complete: parts.every(({ complete }) => complete),
    assumed: [...new Set(parts.flatMap(({ assumed }) => assumed))],
    ...(notes.length > 0 && { notes }),
    verdicts: verdictsOf(parts).map(joinVerdicts).map(withoutTimeline),
    stats: sumOf(parts.map(({ stats }) => stats)),
    parts,
  };
}

/** The part that it comes from has the timeline, which is too large to store twice. */
function withoutTimeline(verdict: Verdict): Verdict {
  const { counterexample } = verdict;
  return counterexample
    ? { ...verdict, counterexample: { ...counterexample, timeline: undefined } }
    : verdict;
}

/** A note that every result has is said once, and the others say whose they are. */
function notesOf(results: readonly Result[], labels: readonly string[]): string[] {
  const isCommon = (note: string): boolean => results.every(({ notes }) => notes?.includes(note));
  const notes = results.flatMap(({ notes = [] }, index) =>
    notes.map((note) => (isCommon(note) ? note : `${labels[index]}: ${note}`)),
  );
  return [...new Set(notes)];
}

function verdictsOf(results: readonly Result[]): Verdict[][] {
  return groupBy(
    results.flatMap(({ verdicts }) => verdicts),
    ({ property }) => property,
  );
}

/** The first violation that is not accepted speaks for all, so give them in order. */
function joinVerdicts(verdicts: readonly Verdict[]): Verdict {
  const violated = verdicts.filter(({ status }) => status === 'violated');
  const open = violated.filter(({ accepted }) => accepted === undefined);
  const telling = open.length > 0 ? open : violated;
  const lead = telling[0] ?? verdicts.find(({ status }) => status === 'held') ?? verdicts[0];
  const overshoots = telling.flatMap(({ worst }) => worst ?? []);
  const worst = overshoots.length > 0 ? worstOf(overshoots) : undefined;
  const shares = verdicts.flatMap(({ budgetUsed }) => budgetUsed ?? []);
  const unreached = lead.unreached?.filter((situation) =>
    verdicts.every((other) => other.unreached?.includes(situation)),
  );
  const excuses = new Set(telling.flatMap(({ accepted }) => accepted?.split('; ') ?? []));
  return {
    ...lead,
    exercised: verdicts.reduce((sum, { exercised }) => sum + exercised, 0),
    offenders: [...new Set(verdicts.flatMap(({ offenders }) => offenders))].sort(),
    reason: lead.counterexample || lead.details ? lead.reason : (worst ?? lead).reason,
    accepted: excuses.size > 0 ? [...excuses].join('; ') : undefined,
    budgetUsed: shares.length > 0 ? Math.max(...shares) : undefined,
    unreached: unreached?.length ? unreached : undefined,
    worst,
  };
}

function sumOf(stats: readonly Stats[]): Stats {
  const sum = (field: keyof Stats): number => stats.reduce((total, each) => total + (each[field] ?? 0), 0);
  const sumIfKnown = (field: keyof Stats): number | undefined =>
    stats.some((each) => each[field] !== undefined) ? sum(field) : undefined;
  return {
    runs: sum('runs'),
    fullSizeRuns: sumIfKnown('fullSizeRuns'),
    unfinishedRuns: sumIfKnown('unfinishedRuns'),
    events: sum('events'),
    simulatedSeconds: sum('simulatedSeconds'),
    wallSeconds: Math.round(sum('wallSeconds') * 1000) / 1000,
  };
}
