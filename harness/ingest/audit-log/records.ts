/**
 * Finds the audit events in one record of any log store, by one rule: an event is an object with an event's
 * fields, however their names are spelled, at any depth, and text that holds JSON counts as that JSON.
 */
import { gunzipSync } from 'node:zlib';
import { FILE_LIMITS } from '../../io/limits.ts';
import { decodeText, isGzip } from '../../io/text.ts';
import { auditEventOf, fieldsOf, itemsOf, lackOf, textOf, type AuditEvent, type Fields } from './event.ts';
import { fromGkeEntry, isGkeEntry } from './gke.ts';

export interface Fault {
  /** What the record is or does, in words that quote nothing of it. */
  readonly what: string;
  /** It is surely about an audit event, and so counts even in a file where no other was found. */
  readonly isOfEvent: boolean;
  /** Stores keep some fields of an event beside the event. A fault of those is none, if the event is whole. */
  readonly copyOf?: string;
}

export interface Found {
  readonly events: AuditEvent[];
  readonly faults: Fault[];
}

const NESTED = ['user', 'impersonatedUser', 'sourceIPs', 'objectRef', 'responseStatus'];
const PLAIN = [
  'auditID',
  'stage',
  'requestURI',
  'verb',
  'userAgent',
  'requestReceivedTimestamp',
  'stageTimestamp',
];
const FIELD_NAMES = new Map([
  ...[...NESTED, ...PLAIN].map((name) => [name.toLowerCase(), name] as const),
  // Azure's columns.
  ['requestreceivedtime', 'requestReceivedTimestamp'],
  ['stagereceivedtime', 'stageTimestamp'],
]);
/** Inside the nested fields, those that a store which changes the case of names would hide. */
const INNER_NAMES = new Map(['apiGroup', 'retryAfterSeconds'].map((name) => [name.toLowerCase(), name]));
/** What clients sent or were sent. An event that is quoted there did not happen. */
export const BODIES = /\b(requestObject|responseObject|protoPayload)$/i;
const PIECE_OF_EVENT =
  /"(auditID|requestURI|requestReceivedTimestamp|stageTimestamp|protoPayload)\\*"|"audit\.k8s\.io\/v1\\*",/i;
/** gzip, or a JSON object, as Kinesis and Pub/Sub hand them over. */
const IN_BASE64 = /^H4sI|^eyJ[A-Za-z\d+/=]*$/;

export function eventsIn(record: unknown): Found {
  const found: Found = { events: [], faults: [] };
  search(record, found, 0);
  return found;
}

function search(value: unknown, found: Found, depth: number): void {
  if (depth > FILE_LIMITS.nesting) found.faults.push({ what: 'is nested too deeply', isOfEvent: false });
  else if (typeof value === 'string') searchText(value, found, depth + 1);
  else if (Array.isArray(value)) for (const item of value) search(item, found, depth + 1);
  else if (typeof value === 'object' && value !== null) searchObject(fieldsOf(value), found, depth + 1);
}

function searchObject(object: Fields, found: Found, depth: number): void {
  const isAsLogged = typeof object.requestURI === 'string' && typeof object.user === 'object';
  const raw = isAsLogged ? object : isGkeEntry(object) ? fromGkeEntry(object) : respelled(object);
  if (raw) {
    const event = auditEventOf(raw);
    const lack = event ? lackOf(raw, event) : 'verb, URI or time in RFC 3339';
    // Without its user it is of no use, and may be a mere copy of some fields.
    const isUsable = event !== undefined && raw.user !== undefined;
    if (isUsable) found.events.push(event);
    if (lack === undefined) return;
    const copyOf = isUsable ? undefined : textOf(itemsOf(raw.auditID)[0] ?? raw.auditID);
    found.faults.push({ what: `has an event with no ${lack}`, isOfEvent: true, copyOf });
  }
  for (const [key, value] of Object.entries(object)) {
    if (BODIES.test(key)) continue;
    search(Array.isArray(value) ? value.map((row) => labeled(row, object.columns)) : value, found, depth);
  }
}

/** The event's fields under Kubernetes' names, if the object has enough of them to be meant as an event. */
function respelled(object: Fields): Fields | undefined {
  const raw: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(object)) {
    // `RequestUri`, `request_uri`, `kubernetes.audit.requestURI` and `RequestReceivedTime [UTC]`.
    const spelled = key.slice(key.lastIndexOf('.') + 1).replace(' [UTC]', '');
    const name = FIELD_NAMES.get(bare(spelled));
    if (name === undefined) continue;
    raw[name] = NESTED.includes(name)
      ? respelledInside(typeof value === 'string' ? parsed(value) : value)
      : value;
  }
  const isEvent = ('requestURI' in raw && 'verb' in raw) || ('auditID' in raw && 'stage' in raw);
  return isEvent ? raw : undefined;
}

function respelledInside(value: unknown, isDetails = false): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => {
      const name = INNER_NAMES.get(bare(key)) ?? bare(key);
      return [name, name === 'details' && !isDetails ? respelledInside(inner, true) : inner];
    }),
  );
}

function bare(name: string): string {
  return name.replace(/[ _-]/g, '').toLowerCase();
}

/** A table's row under the names of its columns. Anything else is left as it is. */
export function labeled(row: unknown, columns: unknown): unknown {
  if (!Array.isArray(row) || !Array.isArray(columns)) return row;
  const nameOf = (index: number): string => textOf(fieldsOf(columns[index]).name ?? columns[index]);
  // The number keeps columns of one name apart.
  return Object.fromEntries(row.map((cell, index) => [`${index}.${nameOf(index)}`, cell]));
}

function searchText(text: string, found: Found, depth: number): void {
  if (IN_BASE64.test(text)) {
    const unpacked = fromBase64(text);
    if (unpacked === undefined) found.faults.push({ what: 'has damaged data in base64', isOfEvent: false });
    return search(unpacked, found, depth);
  }
  const whole = /^\s*[[{"]/.test(text) ? parsed(text) : undefined;
  if (whole !== undefined) return search(whole, found, depth);

  // Passes over what stands around it, such as the node name that `oc adm node-logs` adds.
  const [from, to] = [text.search(/\{\s*"/), text.lastIndexOf('}') + 1];
  const inner = from === -1 ? undefined : parsed(text.slice(from, to));
  search(inner, found, depth);
  const isOfEvent = PIECE_OF_EVENT.test(inner === undefined ? text : text.slice(0, from) + text.slice(to));
  const isCut = inner === undefined ? /^\s*\{(\s*"|$)/.test(text) : text.includes('{', to);
  if (isOfEvent || isCut) found.faults.push({ what: 'is cut short or damaged', isOfEvent });
}

export function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function fromBase64(base64: string): string | undefined {
  const bytes = Buffer.from(base64, 'base64');
  try {
    return decodeText(isGzip(bytes) ? gunzipSync(bytes, { maxOutputLength: FILE_LIMITS.bytes }) : bytes);
  } catch {
    return undefined;
  }
}
