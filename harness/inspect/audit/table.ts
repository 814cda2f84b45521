/**
 * The lines of audit logs as columns of numbers, 44 bytes a line. Holding them all lets lines come in
 * any order, from any number of files, without holding their text.
 */
import { SECOND, type Micros } from '../../../model/kernel/units.ts';
import type { Cause, Verb } from '../../../model/protocol.ts';
import type { AuditEvent } from '../../ingest/audit-log/event.ts';
import type { ReadOptions } from '../../ingest/audit-log/query.ts';
import { hashOf } from '../../ingest/audit-log/repeats.ts';
import { parseDuration } from '../../io/quantities.ts';

export const VERBS: readonly Verb[] = ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete'];
export const [LIST, WATCH] = [VERBS.indexOf('list'), VERBS.indexOf('watch')];
export const [CONTINUES, SENDS_INITIAL_EVENTS, ENDED_UNSEEN] = [1, 2, 4];

/** By what the body of a failure says. */
export const CAUSES: readonly (readonly [Cause, RegExp])[] = [
  ['', /^$/],
  ['cache-warming', /storage is \(re\)initializing/],
  ['version-too-large', /too large resource version/i],
  ['expired', /too old|has been compacted/],
  ['no-space', /database space exceeded/],
  ['etcd-timeout', /etcdserver: request timed out/],
  ['flow-control', /^too many requests/i],
];
const FLOW_CONTROL = CAUSES.length - 1;
const TOO_MANY_REQUESTS = 429;
const UINT16_MAX = 0xffff;

const COLUMNS = {
  /** When the request was received, since 1970. */
  at: Float64Array,
  resourceVersion: Float64Array,
  /** From `at` to the answer, and to the end of a watch. NaN when the log does not say. */
  answered: Float32Array,
  ended: Float32Array,
  stream: Uint32Array,
  idHash: Uint32Array,
  status: Uint16Array,
  retryAfter: Uint16Array,
  /** In seconds. */
  timeout: Uint16Array,
  limit: Uint16Array,
  verb: Uint8Array,
  cause: Uint8Array,
  flags: Uint8Array,
};

type Column = keyof typeof COLUMNS;
export type Table = { [Name in Column]: InstanceType<(typeof COLUMNS)[Name]> } & { length: number };

export function emptyTable(): Table {
  const columns = Object.entries(COLUMNS).map(([name, Numbers]) => [name, new Numbers(1024)]);
  return { ...Object.fromEntries(columns), length: 0 } as Table;
}

/** In large steps: pages that are never written take no memory, while each outgrown column does. */
function grow(table: Table): void {
  for (const name of Object.keys(COLUMNS) as Column[]) {
    const larger = new COLUMNS[name](table.length * (table.length < 2 ** 22 ? 8 : 2));
    larger.set(table[name]);
    Object.assign(table, { [name]: larger });
  }
}

export function addLine(
  table: Table,
  event: AuditEvent,
  stream: number,
  verb: number,
  options?: ReadOptions,
): void {
  if (table.length === table.at.length) grow(table);
  const row = table.length++;
  const { status, message } = event;
  const elapsed = event.stageAt - event.receivedAt;
  const endsStream = verb === WATCH && status < 400 && event.stage !== 'ResponseStarted';
  table.at[row] = event.receivedAt;
  table.answered[row] = endsStream ? Number.NaN : elapsed;
  table.ended[row] = endsStream ? elapsed : Number.NaN;
  table.stream[row] = stream;
  table.idHash[row] = event.id === '' ? row : hashOf(event.id);
  table.verb[row] = verb;
  // A watch over a WebSocket is answered 101, and old servers logged no status for a success.
  table.status[row] = status < 200 ? (event.stage === 'Panic' ? 500 : 200) : Math.min(status, UINT16_MAX);

  // Flow control's refusal has no body to log. Its Retry-After is at least a second, and may be more.
  const isBareRefusal = status === TOO_MANY_REQUESTS && message === '';
  table.retryAfter[row] = Math.min(event.retryAfter || Number(isBareRefusal), UINT16_MAX);
  if (status >= 400) {
    table.cause[row] = isBareRefusal
      ? FLOW_CONTROL
      : Math.max(
          0,
          CAUSES.findIndex(([, words]) => words.test(message)),
        );
  }
  if (options === undefined) return;
  table.resourceVersion[row] = options.resourceVersion;
  table.limit[row] = Math.min(options.limit, UINT16_MAX);
  table.flags[row] =
    (options.continues ? CONTINUES : 0) | (options.sendInitialEvents ? SENDS_INITIAL_EVENTS : 0);
  const own = verb === LIST && options.timeout !== '' ? (parseDuration(options.timeout) ?? 0) / SECOND : 0;
  table.timeout[row] = Math.min(verb === WATCH ? options.timeoutSeconds : Math.max(0, own), UINT16_MAX);
}

/** One row for each request, in order of arrival, with what its other stages and copies said. */
export function requestsInOrder(table: Table): Uint32Array {
  const { at, stream, idHash, answered, ended, status } = table;
  const compare = (a: number, b: number): number =>
    at[a] - at[b] || stream[a] - stream[b] || idHash[a] - idHash[b];
  const rows = Uint32Array.from({ length: table.length }, (_, row) => row).sort(compare);
  let kept = 0;
  for (const row of rows) {
    const first = rows[kept - 1];
    if (kept === 0 || compare(first, row) !== 0) rows[kept++] = row;
    else {
      if (!(answered[first] <= answered[row]) && !Number.isNaN(answered[row]))
        answered[first] = answered[row];
      if (!Number.isNaN(ended[row])) ended[first] = ended[row];
      if (status[row] > status[first]) {
        for (const name of ['status', 'retryAfter', 'cause'] as const) table[name][first] = table[name][row];
      }
    }
  }
  return rows.subarray(0, kept);
}

export function isOpenedWatch({ verb, status }: Table, row: number): boolean {
  return verb[row] === WATCH && status[row] < 400;
}

export function answeredAt({ at, answered }: Table, row: number): Micros {
  return at[row] + Math.round(answered[row] || 0);
}

/** When the sender was free to send its next request. Infinity for a watch that is open to the last. */
export function overAt(table: Table, row: number): Micros {
  if (!isOpenedWatch(table, row)) return answeredAt(table, row);
  return Number.isNaN(table.ended[row])
    ? Infinity
    : Math.max(table.at[row] + Math.round(table.ended[row]), answeredAt(table, row));
}
