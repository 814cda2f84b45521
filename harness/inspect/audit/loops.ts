/**
 * Tells the loops of one stream apart. An informer has one request at a time, so requests that overlap
 * come from replicas that share an address, or from several informers of one process.
 */
import { popHeap, pushHeap, type HeapEntry } from '../../../model/kernel/heap.ts';
import { MILLISECOND, SECOND, type Micros } from '../../../model/kernel/units.ts';
import {
  answeredAt,
  CONTINUES,
  ENDED_UNSEEN,
  isOpenedWatch,
  LIST,
  overAt,
  WATCH,
  type Table,
} from './table.ts';

/** A server logs a request as complete a moment after its client may have gone on. */
const SLACK = 250 * MILLISECOND;
/** Lists that follow one another faster than this are a loop, and not a schedule. */
const SCHEDULED = 50 * MILLISECOND;
const OVERLAP = MILLISECOND;
/** client-go comes back early after this many refusals that it waited out. */
const REPEATS = 10;
const MOST_CANDIDATES = 64;

/** For a list beside an open watch, which no informer sends. */
export const NO_LOOP = -1;

interface Loop extends HeapEntry {
  /** Its latest request. */
  readonly row: number;
  readonly refusals: number;
}

/**
 * Whether a stream's lists come on a schedule, and so are no retries of one another: it never watches,
 * and a failure does not bring its next list forward. `rows` are the stream's, in order.
 */
export function isPoll(table: Table, rows: Uint32Array): boolean {
  const { verb, status, flags, at } = table;
  if (rows.some((row) => verb[row] === WATCH)) return false;
  if (rows.every((row) => status[row] < 400)) return true;
  const afterSuccess: Micros[] = [];
  const afterFailure: Micros[] = [];
  for (const [index, row] of rows.subarray(1).entries()) {
    const before = rows[index];
    if (flags[row] & CONTINUES) continue;
    (status[before] < 400 ? afterSuccess : afterFailure).push(at[row] - answeredAt(table, before));
  }
  if (afterSuccess.length === 0) return false;
  // Lists that overlap come from many pollers behind one address.
  if (quantile(afterSuccess, 0.1) < -OVERLAP) return true;
  const interval = quantile(afterSuccess, 0.5);
  return interval >= SCHEDULED && (afterFailure.length === 0 || quantile(afterFailure, 0.5) >= interval / 2);
}

function quantile(values: readonly number[], share: number): number {
  return Float64Array.from(values).sort()[Math.floor(values.length * share)];
}

/** Writes each row's loop into `loopOf`, counting from 0, and returns how many there are. */
export function assignLoops(table: Table, rows: Uint32Array, loopOf: Int32Array): number {
  endLostWatches(table, rows);
  const count = mostAtOnce(table, rows);
  const busy: Loop[] = [];
  /** The longest idle first. */
  const idle = new Set<Loop>(
    Array.from({ length: count }, (_, order) => ({ at: 0, order, row: NO_LOOP, refusals: 0 })),
  );
  for (const row of rows) {
    const now = table.at[row];
    while (busy.length > 0 && busy[0].at <= now) idle.add(popHeap(busy));
    if (idle.size === 0 && busy[0].at <= now + SLACK) idle.add(cutShort(table, popHeap(busy), now));
    const loop = likeliest(table, idle, row);
    loopOf[row] = loop?.order ?? NO_LOOP;
    if (loop === undefined) continue;
    idle.delete(loop);
    const refusals = table.retryAfter[row] > 0 ? (loop.refusals % (REPEATS + 1)) + 1 : 0;
    pushHeap(busy, { at: overAt(table, row), order: loop.order, row, refusals });
  }
  return count;
}

/** A server that is killed logs no end of its watches. The stream's next failure shows that they were lost. */
function endLostWatches(table: Table, rows: Uint32Array): void {
  const { at, ended, timeout, status, flags } = table;
  const lastAt = at[rows[rows.length - 1]];
  let nextFailure = Infinity;
  for (let index = rows.length - 1; index >= 0; index--) {
    const row = rows[index];
    const failed = status[row] >= 400 || ended[row] < SECOND;
    if (isOpenedWatch(table, row) && Number.isNaN(ended[row])) {
      const runsOut = timeout[row] > 0 ? at[row] + timeout[row] * SECOND : Infinity;
      const lost = Math.min(nextFailure - at[row] < SECOND ? Infinity : nextFailure, runsOut);
      if (lost <= lastAt) {
        // The column is coarse for long spans, and the end has to come before the failure.
        ended[row] = lost - at[row] - MILLISECOND;
        flags[row] |= ENDED_UNSEEN;
      }
    }
    if (failed) nextFailure = at[row];
  }
}

function mostAtOnce(table: Table, rows: Uint32Array): number {
  const open: HeapEntry[] = [];
  let most = 1;
  for (const row of rows) {
    const now = table.at[row];
    while (open.length > 0 && open[0].at <= now) popHeap(open);
    const until = overAt(table, row) - SLACK;
    if (until > now) pushHeap(open, { at: until, order: row });
    // A short watch beside an open one is another loop's, where a short list may be a direct read.
    most = Math.max(most, open.length + Number(until <= now && table.verb[row] !== LIST));
  }
  return most;
}

function cutShort({ at, answered, ended }: Table, loop: Loop, now: Micros): Loop {
  // Rounding in the column must not put the end after `now`.
  const elapsed = Math.max(0, (now - at[loop.row]) * (1 - 1e-6) - 1);
  if (answered[loop.row] > elapsed) answered[loop.row] = elapsed;
  if (ended[loop.row] > elapsed) ended[loop.row] = elapsed;
  return loop;
}

/** Where the log leaves a choice, the request goes to the loop for which it is most in order. */
function likeliest(table: Table, idle: ReadonlySet<Loop>, row: number): Loop | undefined {
  let best: Loop | undefined;
  let bestFit = -Infinity;
  let tried = 0;
  for (const loop of idle) {
    const fit = idle.size === 1 ? 0 : fitOf(table, loop, row);
    if (fit > bestFit) [best, bestFit] = [loop, fit];
    if (++tried === MOST_CANDIDATES) break;
  }
  return best;
}

function fitOf(table: Table, { row: last, refusals }: Loop, row: number): number {
  if (last === NO_LOOP) return 1;
  const { at, retryAfter, timeout, verb, status } = table;
  const early = answeredAt(table, last) + retryAfter[last] * SECOND - at[row];
  // client-go repeats a watch with the timeout that it drew for it.
  const repeats =
    verb[row] === WATCH && retryAfter[last] > 0 && timeout[last] === timeout[row] && refusals <= REPEATS;
  const followsList = verb[row] === WATCH && verb[last] === LIST && status[last] < 400;
  if (early <= 0 && (repeats || followsList)) return 3;
  if (refusals > REPEATS) return 2;
  return early <= 0 ? 1 : -early;
}
