/** Streams the events of an audit log, as the apiserver writes it or as a log store hands it back. */
import { count } from '../../../text/words.ts';
import { InputError, type Problem } from '../../io/input-error.ts';
import type { TextSource } from '../../io/text-source.ts';
import type { AuditEvent } from './event.ts';
import { GKE_CAVEAT } from './gke.ts';
import { readRecords } from './layouts.ts';
import { startPages } from './pages.ts';
import { eventsIn, type Fault } from './records.ts';

/** An event in a form that is not read, such as YAML. An apiserver's own log has `auditID="…"`. */
const TRACE_OF_EVENT = /\b(auditID|requestURI|protoPayload)\b(?!=)|requestReceivedTime| AUDIT: id=/i;

const STRAY = 'is no audit event';

export interface Reading {
  readonly events: number;
  /** Each place where events may have been lost. */
  readonly gaps: Problem[];
  /** Some lines are no records. That is a gap only if the file is a log. */
  readonly hasStrayText: boolean;
  readonly isFromGke: boolean;
}

export function looksLikeAuditLog({ head }: TextSource): boolean {
  // A manifest may quote an event.
  if (/^apiVersion:/m.test(head)) return false;
  const isFromGke = /"serviceName\\*"+\s*:\s*\\*"+k8s\.io/.test(head);
  return isFromGke || (/\brequest_?URI\\*["|,;\t]/i.test(head) && /\bverb\\*["|,;\t]/i.test(head));
}

/** Returns warnings about what it could not read. Throws if it could read no event. */
export async function readAuditLog(
  source: TextSource,
  onEvent: (event: AuditEvent) => void,
): Promise<Problem[]> {
  const { events, gaps, isFromGke } = await readEvents(source, onEvent);
  if (events === 0) throw new InputError(gaps.length > 0 ? gaps : [whyNoEvents(source)]);
  return isFromGke ? [...gaps, { file: source.file, message: GKE_CAVEAT }] : gaps;
}

/** Reads what it can of any text, and says what it could not. */
export async function readEvents(source: TextSource, onEvent: (event: AuditEvent) => void): Promise<Reading> {
  const { file } = source;
  const pages = startPages();
  const faults = new Map<string, { line: number; times: number; isOfEvent: boolean }>();
  let events = 0;
  let lastId: string | undefined;
  let isFromGke = false;

  const note = ({ what, isOfEvent }: Fault, line: number): void => {
    const known = faults.get(what) ?? { line, times: 0, isOfEvent };
    faults.set(what, { line: known.line, times: known.times + 1, isOfEvent: known.isOfEvent || isOfEvent });
  };
  const record = (value: unknown, line: number): boolean => {
    const found = eventsIn(value);
    for (const event of found.events) {
      events++;
      lastId = event.id;
      isFromGke ||= event.uri === '';
      onEvent(event);
    }
    if (found.faults.length === 0) return found.events.length > 0;
    const whole = new Set([lastId, ...found.events.flatMap(({ id }) => [id, ''])]);
    for (const fault of found.faults)
      if (fault.copyOf === undefined || !whole.has(fault.copyOf)) note(fault, line);
    return true;
  };
  const stray = (text: string, line: number): void =>
    note({ what: STRAY, isOfEvent: TRACE_OF_EVENT.test(text) }, line);

  const stops = await readRecords(source, { record, stray, page: pages.add }).then(
    () => [],
    (error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      return error.problems;
    },
  );
  const unread = [...faults]
    .filter(([, { isOfEvent }]) => events > 0 || isOfEvent)
    .map(([what, { line, times }]) => {
      const others = times > 1 ? ` (and ${count(times - 1, 'other')} like it)` : '';
      return { file, line, message: `this record ${what}${others}` };
    });
  const incomplete = events > 0 ? pages.whyIncomplete() : undefined;
  const isOtherForm = events === 0 && faults.get(STRAY)?.isOfEvent;
  const gaps = isOtherForm ? [whyNoEvents(source)] : [...unread, ...stops];
  if (incomplete) gaps.push({ file, message: incomplete });
  return { events, gaps, hasStrayText: faults.size > 0, isFromGke };
}

export function whyNoEvents({ file, head }: TextSource): Problem {
  if (head.trim() === '') return { file, message: 'the file is empty' };
  if (head.includes(' AUDIT: id='))
    return { file, message: 'this log is in the legacy format: set --audit-log-format=json' };
  return { file, message: 'it holds no audit events in JSON or CSV' };
}
