/** What the verdicts depend on, where a cluster has ranges or is close to turning on a default. */
import { list, paragraph, section, type Content } from '../../text/document.ts';
import { count, listed } from '../../text/words.ts';
import { groupsBy } from '../io/group-by.ts';
import { findingsOf } from '../result/findings.ts';
import type { OverRanges, Range } from '../result/headroom.ts';
import { failures } from '../result/judgment.ts';
import type { Result, Verdict } from '../result/result.ts';
import { spelled } from './amounts.ts';

/** On a page that is short of room. */
const FEWEST_TOLD = 2;

/** It is violated at one end of the file's ranges, and not at the other. */
export function dependsOnRanges({ range }: Verdict): boolean {
  return range?.failsAt !== undefined;
}

/** For the top of the report, where the answer would be another with other values. */
export function whatToFindOut(result: Result): string[] {
  const fields = decidingFields(result);
  return fields.length > 0
    ? [`Find out ${listed(fields)}, on which this answer turns, and check again.`]
    : [];
}

function decidingFields(result: Result): string[] {
  const failed = failures(result, result.demands ?? {});
  const groups = findingsOf(result).map(({ lead, consequences }) => [lead, ...consequences]);
  const failing = groups.filter((group) => group.some((verdict) => failed.includes(verdict)));
  // That a cause goes does not show that its effects do.
  const stands = ({ range }: Verdict): boolean => range?.standing !== 'depends';
  if (failed.some(stands)) return [];
  const deciding =
    failed.length > 0 ? failing.flat() : result.verdicts.filter(({ status }) => status === 'held');
  return [...new Set(deciding.flatMap(({ range }) => range?.turns?.map(({ field }) => field) ?? []))];
}

export function dependenciesOf(result: Result, isTight = false): Content {
  if (!result.ranges) return undefined;
  const gravestFirst = new Set([
    ...findingsOf(result).flatMap(({ lead, consequences }) => [lead, ...consequences]),
    ...result.verdicts,
  ]);
  const depending = [...gravestFirst]
    .sort((one, other) => Number(!one.range?.turns) - Number(!other.range?.turns))
    .flatMap(({ property, range, cause }) =>
      range?.standing === 'depends'
        ? { property, turns: range.turns ? `on ${turnsOf(result, range)}` : `with ${cause}` }
        : [],
    );
  const lines = groupsBy(depending, ({ turns }) => turns).map((alike) => {
    const names = alike.map(({ property }) => property);
    return `${listed(names, isTight ? 2 : Infinity)} ${names.length > 1 ? 'turn' : 'turns'} ${alike[0].turns}.`;
  });
  const told = isTight ? lines.slice(0, FEWEST_TOLD) : lines;
  const more = lines.length > told.length ? `The report has ${lines.length - told.length} more. ` : '';
  return section('What it depends on', list(told), paragraph(more + endsOf(result, isTight)));
}

function turnsOf({ ranges = [] }: Result, { turns = [], together, failsAt }: OverRanges): string {
  // Where less is better, the harsher cluster may only have failed before the property came into play.
  const otherwise = failsAt === 'mild' ? 'is not seen at' : 'holds at';
  const told = turns.map(({ field, holdsAt, breaksAt }) => {
    const range = ranges.find((each) => each.field === field);
    const [fails, holds] = [breaksAt, holdsAt].map((value) => spelled(range?.unit, value));
    return `${field}${range ? ` (${spanOf(range)})` : ''}: fails at ${fails}, ${otherwise} ${holds}`;
  });
  return told.join(together ? '; together with ' : '; or on ');
}

function spanOf({ unit, from, to, assumed }: Range): string {
  return assumed === undefined
    ? `${spelled(unit, from)} to ${spelled(unit, to)}`
    : `assumed ${spelled(unit, assumed)}`;
}

function endsOf({ ranges = [], verdicts }: Result, isTight: boolean): string {
  const stated = ranges.filter(({ assumed }) => assumed === undefined);
  if (stated.length === 0) return '';
  const standing = (wanted: OverRanges['standing']): string[] =>
    verdicts.filter(({ range }) => range?.standing === wanted).map(({ property }) => property);
  const [hold, fail] = [standing('holds'), standing('fails')];
  const failing = `, and ${listed(fail, isTight ? 2 : 4)} ${fail.length > 1 ? 'fail' : 'fails'}`;
  const spans = stated.map((range) => `${range.field} (${spanOf(range)})`);
  return [
    `At both ends of ${count(stated.length, 'range')}, ${count(hold.length, 'property holds', 'properties hold')}${fail.length > 0 ? failing : ''}.`,
    'The figures are of the harsh ends.',
    ...(isTight ? [] : [`Played all at one end, and all at the other: ${listed(spans, Infinity)}.`]),
    ...(isTight || standing('depends').length === 0
      ? []
      : ['A turn is that of the hardest scenarios alone.']),
  ].join(' ');
}
