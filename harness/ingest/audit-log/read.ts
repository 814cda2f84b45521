/** Streams the events of an audit log, as the apiserver writes it or as a log service hands it back. */
import { InputError, type Problem } from '../../io/input-error.ts';
import { FILE_LIMITS } from '../../io/limits.ts';
import { eachLine, type TextSource } from '../../io/text-source.ts';
import { auditEventOf, fieldsOf, type AuditEvent } from './event.ts';

/** Where log services put an event or a batch: webhooks, CloudWatch, Azure Monitor and Docker. */
const ENVELOPES = ['items', 'events', 'records', 'message', 'properties', 'log'];
const DEEPEST_ENVELOPE = 6;

export function looksLikeAuditLog(source: TextSource): boolean {
  const head = source.head;
  // A manifest may quote an event.
  if (/^apiVersion:/m.test(head)) return false;
  return /"(auditID|stage|verb)\\*"\s*:\s*\\*"/.test(head) && /"requestURI\\*"\s*:\s*\\*"/.test(head);
}

/** Returns a warning about the lines that it could not read. Throws if it could read none. */
export async function readAuditLog(
  source: TextSource,
  onEvent: (event: AuditEvent) => void,
): Promise<Problem[]> {
  let events = 0;
  const unread = { count: 0, first: 0 };
  let lastLine = 0;

  const unwrap = (value: unknown, depth: number): void => {
    const event = auditEventOf(value);
    if (event) {
      events++;
      onEvent(event);
    } else if (typeof value === 'string') unwrap(parseRecord(value), depth + 1);
    else if (typeof value === 'object' && depth < DEEPEST_ENVELOPE) {
      const inside = Array.isArray(value) ? value : ENVELOPES.map((key) => fieldsOf(value)[key]);
      for (const item of inside) unwrap(item, depth + 1);
    }
  };
  const take = (record: string, line: number): void => {
    const before = events;
    unwrap(parseRecord(record), 0);
    lastLine = line;
    if (events === before && unread.count++ === 0) unread.first = line;
  };

  const records = startJoining(take);
  await eachLine(source, records.add);
  records.finish();

  const { file } = source;
  if (events === 0) throw new InputError([{ file, message: whyNoEvents(source.head) }]);
  if (unread.count === 0) return [];
  const message =
    unread.first === lastLine
      ? 'the last line is cut short or is no audit event, and is left out'
      : unread.count === 1
        ? 'this line is no whole audit event, and is left out'
        : `this line and ${unread.count - 1} more are no whole audit events, and are left out`;
  return [{ file, line: unread.first, message }];
}

/** Passes lines on as records, and joins those of an object that `jq` or the like has spread out. */
function startJoining(take: (record: string, line: number) => void): {
  add(text: string, line: number): void;
  finish(): void;
} {
  let open: { text: string; line: number; closer: string } | undefined;
  const finish = (): void => {
    if (open) take(open.text, open.line);
    open = undefined;
  };
  const add = (text: string, line: number): void => {
    if (open && !text.startsWith('{')) {
      open.text += text;
      if (text.startsWith(open.closer) || open.text.length > FILE_LIMITS.bytes) finish();
      return;
    }
    finish();
    const bare = text.trim();
    if (bare === '{') open = { text, line, closer: `${text.slice(0, text.indexOf('{'))}}` };
    else if (bare !== '' && bare !== '[' && bare !== ']' && bare[0] !== '#') take(bare, line);
  };
  return { add, finish };
}

/** Passes over a prefix, such as the node name that `oc adm node-logs` adds, and a comma at the end. */
function parseRecord(text: string): unknown {
  const isArray = /^\[\s*\{/.test(text) && text.endsWith(']');
  try {
    return JSON.parse(isArray ? text : text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1));
  } catch {
    return undefined;
  }
}

function whyNoEvents(head: string): string {
  if (head.trim() === '') return 'the file is empty';
  if (/ AUDIT: id=/.test(head)) return 'this log is in the legacy format: set --audit-log-format=json';
  if (head.includes('"protoPayload"')) {
    return "this is Google Cloud's audit format, which leaves out the query of each request and cannot be read";
  }
  return 'it holds no audit events (JSON objects with verb, requestURI and requestReceivedTimestamp)';
}
