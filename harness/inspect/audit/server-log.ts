/** When an apiserver stopped, listened, filled each cache and turned ready, from its own log. */
import { MILLISECOND, SECOND, type Micros } from '../../../model/kernel/units.ts';
import type { CacheSeen, ServerSeen } from '../../../model/observations.ts';
import { fieldsOf, parseTimestamp } from '../../ingest/audit-log/event.ts';
import { InputError } from '../../io/input-error.ts';
import { eachLine, type TextSource } from '../../io/text-source.ts';

/** The kubelet asks a kubeadm apiserver for `/readyz` this often. */
const PROBE_PERIOD = SECOND;
const MOST_EVENTS = 100_000;
/** What is looked for stands early in its line, and a line may be of any length. */
const READ_OF_LINE = 2000;

const STAMPED = /\b\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:?\d\d)/;
const KLOG = /\b[IWEF](\d\d)(\d\d) (\d\d:\d\d:\d\d\.\d+) +\d+ /;
const FIRST_LINE = /FLAG: --|external host was not specified|Version: v\d|"Version" version=/;
const WARM = /cacher \((\S+)\): initialized|"?cacher initialized"?(?: group="(.*?)" resource="(.*?)")/;
const FILL_FAILED = /cacher \((\S+)\): unexpected ListAndWatch error/;

export interface ServerLog {
  readonly file: string;
  /** With times since 1970. */
  readonly events: (ServerSeen | CacheSeen)[];
  /** The `ready` events that only stand in for a moment that the log does not show. */
  readonly guesses: Set<ServerSeen | CacheSeen>;
  readonly release?: string;
}

/** One process, from its first line. */
interface Start {
  readonly at: Micros;
  readonly caches: Set<string>;
  upAt?: Micros;
  lastUnreadyAt?: Micros;
}

/** `during` is the time of the audit log. klog names no year, and it is taken from there. */
export async function readServerLog(
  source: TextSource,
  server: number,
  during: { from: Micros; to: Micros },
): Promise<ServerLog> {
  const log: ServerLog = { file: source.file, events: [], guesses: new Set() };
  const span = { from: Infinity, to: -Infinity };
  let release: string | undefined;
  let start: Start | undefined;
  const refuse = (message: string): InputError => new InputError([{ file: source.file, message }]);
  const serverIs = (at: Micros, state: ServerSeen['state']): ServerSeen => {
    const event: ServerSeen = { kind: 'server', at, server, state, reason: '' };
    log.events.push(event);
    return event;
  };
  const cacheIs = (at: Micros, resource: string, state: CacheSeen['state']): void => {
    log.events.push({ kind: 'cache', at, server, resource, state });
  };
  const endStart = (): void => {
    if (start?.upAt === undefined) return;
    if (start.lastUnreadyAt === undefined) log.guesses.add(serverIs(start.upAt, 'ready'));
    else serverIs(Math.min(span.to, start.lastUnreadyAt + PROBE_PERIOD), 'ready');
  };

  await eachLine(source, (line) => {
    const { at, text: whole } = entryOf(line, during.from);
    if (Number.isNaN(new Date(at / MILLISECOND).getTime())) return;
    if (log.events.length > MOST_EVENTS)
      throw refuse(`has more starts and cache fills than the limit of ${MOST_EVENTS}`);
    const text = whole.slice(0, READ_OF_LINE);
    if (FIRST_LINE.test(text) && (start === undefined || start.upAt !== undefined)) {
      endStart();
      // The process before it lived at least until its last line.
      serverIs(span.to > 0 ? Math.min(span.to, at) : at, 'down');
      start = { at, caches: new Set() };
    }
    span.from = Math.min(span.from, at);
    span.to = Math.max(span.to, at);
    release = /Version(?::|" version=") ?v(\d+\.\d+\.\d+)/.exec(text)?.[1] ?? release;

    const warm = WARM.exec(text);
    const failed = FILL_FAILED.exec(text)?.[1];
    const resource = warm ? (warm[1] ?? [warm[3], warm[2]].filter(Boolean).join('.')) : failed;
    if (resource !== undefined) {
      if (start && !start.caches.has(resource)) cacheIs(start.at, resource, 'cold');
      start?.caches.add(resource);
      cacheIs(at, resource, warm ? 'warm' : 'fill-failed');
    } else if (start && start.upAt === undefined && text.includes('Serving securely')) {
      start.upAt = serverIs(at, 'up').at;
    } else if (start?.upAt !== undefined && /check failed: readyz/.test(text) && !text.includes('shutdown')) {
      // A later spell of unreadiness is no part of the start.
      const continues = at - (start.lastUnreadyAt ?? start.upAt) < 15 * PROBE_PERIOD;
      if (continues) start.lastUnreadyAt = at;
    }
  });
  endStart();

  if (span.to < 0) throw refuse('is not a log of kube-apiserver: no line has a time');
  if (span.to < during.from - 60 * SECOND || span.from > during.to) {
    const shown = ({ from, to }: typeof span): string =>
      [from, to].map((at) => new Date(at / MILLISECOND).toISOString()).join(' to ');
    throw refuse(
      `covers ${shown(span)}, and the audit log ${shown(during)}; if its times are not in UTC, fetch it with kubectl logs --timestamps`,
    );
  }
  return { ...log, release };
}

/** A line of klog, plain or behind a runtime's timestamp, or of `--logging-format=json`. */
function entryOf(line: string, near: Micros): { at: Micros; text: string } {
  const stamp = STAMPED.exec(line.slice(0, 120));
  const klog = KLOG.exec(line);
  const json = klog ? -1 : line.indexOf('{"ts":');
  if (json !== -1) return jsonEntryOf(line.slice(json));
  if (stamp && stamp.index < (klog?.index ?? 1)) return { at: parseTimestamp(stamp[0]), text: line };
  if (!klog) return { at: Number.NaN, text: line };
  const year = new Date(near / MILLISECOND).getUTCFullYear();
  const inYear = (offset: number): Micros =>
    parseTimestamp(`${year + offset}-${klog[1]}-${klog[2]}T${klog[3]}Z`);
  const at = inYear(0);
  const halfYear = 183 * 24 * 3600 * SECOND;
  return { at: Math.abs(at - near) > halfYear ? inYear(at > near ? -1 : 1) : at, text: line };
}

function jsonEntryOf(line: string): { at: Micros; text: string } {
  try {
    const { ts, msg, group, resource } = fieldsOf(JSON.parse(line));
    const text =
      resource === undefined
        ? String(msg)
        : `${String(msg)} group="${String(group)}" resource="${String(resource)}"`;
    return { at: Math.round(Number(ts) * MILLISECOND), text };
  } catch {
    return { at: Number.NaN, text: line };
  }
}
