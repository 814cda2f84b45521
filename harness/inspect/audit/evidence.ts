/** The requests behind a violation, with the times that find them in the log. */
import { MILLISECOND, SECOND } from '../../../model/kernel/units.ts';
import type { Violation } from '../../../properties/property.ts';
import { duration } from '../../../text/words.ts';
import type { Callers } from './callers.ts';
import type { Recording } from './streams.ts';
import { answeredAt, CAUSES, isOpenedWatch, overAt, VERBS, type Table } from './table.ts';

const SHOWN = 8;

export function clockTime(at: number): string {
  return new Date(Math.floor(at / MILLISECOND)).toISOString();
}

/** The last requests of the informer whose request, answer or watch's end was the violation. */
export function requestsBehind(
  { table, from }: Recording,
  order: Uint32Array,
  callers: Callers,
  { at, offender }: Violation,
): string[] {
  const moment = from + at;
  const last = order.findLastIndex((row) => {
    const { client, purpose } = callers.all[callers.ofRow[row]];
    const isThen =
      table.at[row] === moment || answeredAt(table, row) === moment || overAt(table, row) === moment;
    return isThen && client === offender && purpose === 'informer';
  });
  if (last === -1) return [];
  const caller = callers.all[callers.ofRow[order[last]]];
  const lines: string[] = [];
  for (let index = last; index >= 0 && lines.length < SHOWN; index--) {
    const row = order[index];
    if (callers.ofRow[row] !== caller.id) continue;
    const version = table.resourceVersion[row] < 0 ? '' : ` at ${table.resourceVersion[row]}`;
    lines.unshift(
      `${clockTime(table.at[row])}  ${VERBS[table.verb[row]]} ${caller.resource}${version}: ${outcomeOf(table, row)}`,
    );
  }
  return [`${offender}:`, ...lines];
}

function outcomeOf(table: Table, row: number): string {
  const [cause] = CAUSES[table.cause[row]];
  const ended = isOpenedWatch(table, row) && overAt(table, row) < Infinity;
  return [
    cause === '' ? table.status[row] : `${table.status[row]} (${cause})`,
    ...(table.retryAfter[row] > 0 ? [`Retry-After: ${table.retryAfter[row]}`] : []),
    ...(ended ? [`ended after ${duration(table.ended[row] / SECOND)}`] : []),
  ].join(', ');
}
