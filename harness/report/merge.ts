/** Makes one result of several, in which no run counts twice and no violation is lost. */
import { weakestEvidence } from '../../model/versions.ts';
import { digestOf } from '../io/digest.ts';
import { groupsBy } from '../io/group-by.ts';
import { exercisedNothing } from '../result/judgment.ts';
import type { Result, Verdict } from '../result/result.ts';
import { listed } from '../../text/words.ts';
import { headingOf, joinShards, notesOnMismatch, searchOf } from './merge-shards.ts';
import { joinVerdicts, notesOf, sumOf, verdictsOf } from './merge-totals.ts';
import { labelsOf } from './wording.ts';

const REPEATED = 'Given more than once, and counted once.';

export function mergeResults(results: readonly Result[]): Result {
  const given = results.flatMap((result) => result.parts ?? [result]);
  const searches = groupsBy(given, (result, index) => (result.shard ? searchOf(result) : index));
  const parts = groupsBy(searches.map(joinShards), (result) => digestOf(substanceOf(result))).map(oneOf);
  return parts.length === 1 ? parts[0] : sideBySide(parts, notesOnMismatch(searches));
}

/** Without what changes when a result is rendered again, or its runs are made again. */
function substanceOf({ verdicts, stats, baseline, ...rest }: Result): object {
  return {
    ...rest,
    demands: undefined,
    notes: undefined,
    verdicts: verdicts.map((verdict) => without('file', verdict)),
    // Each shard rounds its own simulated time.
    stats: { ...stats, wallSeconds: undefined, simulatedSeconds: undefined },
    baseline: baseline && substanceOf(baseline),
  };
}

function oneOf(copies: readonly Result[]): Result {
  if (copies.length === 1) return copies[0];
  return { ...copies[0], notes: [...new Set([...copies.flatMap(({ notes = [] }) => notes), REPEATED])] };
}

/**
 * Groups the parts that may share runs. Searches of one cluster with one seed make the same runs, whatever
 * their `--runs`, `--shard` and `--property`. Other commands repeat a run only as a whole.
 */
function overlapsOf(parts: readonly Result[]): Result[][] {
  return groupsBy(parts, headingOf).flatMap((alike) => {
    if (alike[0].command !== 'check')
      return groupsBy(alike, ({ stats }) => `${stats.events} ${stats.simulatedSeconds}`);
    // An older result does not say which cluster it searched.
    if (alike.some(({ search }) => search === undefined)) return [alike];
    return groupsBy(alike, ({ search }) => `${search?.cluster} ${search?.exhaustive !== undefined}`);
  });
}

function sideBySide(parts: Result[], mismatches: readonly string[]): Result {
  const distinct = (field: 'name' | 'kubernetesVersion' | 'stampedeVersion'): string =>
    [...new Set(parts.map((part) => part[field]))].join(', ');
  const labels = labelsOf(parts);
  const overlaps = overlapsOf(parts);
  // Of a property that was asked for by name, it is enough that one part exercises it.
  const isSilent = (part: Result): boolean => exercisedNothing(part) && !part.demands?.named;
  const notes = [
    ...mismatches,
    ...labels
      .filter((_, index) => isSilent(parts[index]))
      .map((label) => `${label}: No property was exercised.`),
    ...overlaps
      .filter(({ length }) => length > 1)
      .map((group) => listed(group.map((part) => labels[parts.indexOf(part)])))
      .map((names) => `${names} may have runs in common, so the totals count only the largest of them.`),
    ...notesOf(parts, labels),
  ];
  const exercisedIn = (group: Result[], name: string): number =>
    Math.max(
      ...group.map(({ verdicts }) => verdicts.find(({ property }) => property === name)?.exercised ?? 0),
    );
  const countedOnce = (verdict: Verdict): Verdict => ({
    ...verdict,
    exercised: overlaps.reduce((sum, group) => sum + exercisedIn(group, verdict.property), 0),
  });
  const unmodeled = [...new Set(parts.flatMap((part) => part.unmodeled ?? []))];
  const largest = overlaps.map((group) => group.toSorted((a, b) => b.stats.runs - a.stats.runs)[0]);
  return {
    apiVersion: 'stampede/v1',
    kind: 'Result',
    command: 'report',
    name: distinct('name'),
    kubernetesVersion: distinct('kubernetesVersion'),
    seed: parts[0].seed,
    stampedeVersion: distinct('stampedeVersion'),
    evidence: weakestEvidence(parts) ?? 'live',
    complete: parts.every((part) => part.complete && !isSilent(part)),
    assumed: [...new Set(parts.flatMap(({ assumed }) => assumed))],
    ...(unmodeled.length > 0 && { unmodeled }),
    ...(notes.length > 0 && { notes }),
    // The part that a verdict comes from has its timelines, which are too large to store twice.
    verdicts: verdictsOf(parts).map((verdicts) => without('timeline', countedOnce(joinVerdicts(verdicts)))),
    stats: sumOf(largest.map(({ stats }) => stats)),
    parts,
  };
}

function without(field: 'file' | 'timeline', verdict: Verdict): Verdict {
  const { counterexample, fullSize } = verdict;
  return {
    ...verdict,
    ...(counterexample && { counterexample: { ...counterexample, [field]: undefined } }),
    ...(fullSize && { fullSize: { ...fullSize, [field]: undefined } }),
  };
}
