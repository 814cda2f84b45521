/** One line of an audit log, reduced to the fields that are used. Bodies and tokens are never kept. */
import { SECOND, type Micros } from '../../../model/kernel/units.ts';

const STAGES = ['RequestReceived', 'ResponseStarted', 'ResponseComplete', 'Panic'] as const;
export type Stage = (typeof STAGES)[number];

export interface AuditEvent {
  /** The same at every stage of one request. */
  readonly id: string;
  readonly stage: Stage;
  /** Since 1970. */
  readonly receivedAt: Micros;
  readonly stageAt: Micros;
  readonly verb: string;
  /** Empty where the log leaves it out, as GKE's does. */
  readonly uri: string;
  /** The impersonated user if there is one, since flow control and authorization see that one. */
  readonly user: string;
  readonly groups: readonly unknown[];
  readonly userAgent: string;
  /** What tells replicas of one user apart: the pod that its token is bound to, else its address. */
  readonly origin: string;
  /** `pods`, or `plural.group` outside the core group; empty for a request such as `/readyz`. */
  readonly resource: string;
  readonly subresource: string;
  readonly namespace: string;
  readonly name: string;
  /** 0 before there is an answer. */
  readonly status: number;
  readonly message: string;
  /** In seconds; 0 when the log does not give it. */
  readonly retryAfter: number;
}

export type Fields = Readonly<Record<string, unknown>>;

const NO_FIELDS: Fields = {};
const NO_ITEMS: readonly unknown[] = [];

export const fieldsOf = (value: unknown): Fields =>
  typeof value === 'object' && value !== null ? (value as Fields) : NO_FIELDS;
export const itemsOf = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : NO_ITEMS);
export const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');
export const countOf = (value: unknown): number =>
  typeof value === 'number' || typeof value === 'string' ? Math.max(0, Number(value) | 0) : 0;

/** Undefined for anything that is not an audit event with a verb, a URI and a time. */
export function auditEventOf(raw: Fields): AuditEvent | undefined {
  if (typeof raw.verb !== 'string' || typeof raw.requestURI !== 'string') return undefined;
  const receivedAt = parseTimestamp(
    textOf(raw.requestReceivedTimestamp ?? raw.timestamp ?? raw.stageTimestamp),
  );
  // Go writes the year 1 for a time that is not set.
  if (!(receivedAt > 0)) return undefined;
  const stageAt = parseTimestamp(textOf(raw.stageTimestamp));
  const sender = fieldsOf(raw.user);
  const user = fieldsOf(raw.impersonatedUser ?? sender);
  const target = fieldsOf(raw.objectRef);
  const answer = fieldsOf(raw.responseStatus);
  const plural = textOf(target.resource);
  const group = textOf(target.apiGroup);
  const pod = itemsOf(fieldsOf(sender.extra)['authentication.kubernetes.io/pod-name'])[0];
  return {
    id: textOf(raw.auditID),
    stage: STAGES.includes(raw.stage as Stage) ? (raw.stage as Stage) : 'ResponseComplete',
    receivedAt,
    stageAt: stageAt > receivedAt ? stageAt : receivedAt,
    verb: raw.verb,
    uri: raw.requestURI,
    user: textOf(user.username),
    groups: itemsOf(user.groups),
    userAgent: textOf(raw.userAgent),
    origin: textOf(pod ?? itemsOf(raw.sourceIPs)[0]),
    resource: group === '' || plural === '' ? plural : `${plural}.${group}`,
    subresource: textOf(target.subresource),
    namespace: textOf(target.namespace),
    name: textOf(target.name),
    status: countOf(answer.code),
    message: textOf(answer.message),
    retryAfter: countOf(fieldsOf(answer.details).retryAfterSeconds),
  };
}

const RESOURCE_PATH = /^\/(?:api|apis\/[^/?]+)\/[^/?]+\/[^/?]/;

/** What an apiserver always logs and this event lacks, as when a query has picked only some columns. */
export function lackOf(raw: Fields, event: AuditEvent): string | undefined {
  if (event.id === '') return 'ID';
  if (raw.stage !== event.stage) return 'stage';
  if (event.stage === 'RequestReceived') return undefined;
  if (typeof raw.user !== 'object') return 'user';
  if (event.status === 0) return 'response status';
  if (event.resource === '' && RESOURCE_PATH.test(event.uri)) return 'object reference';
  const isUntimed = event.stageAt === event.receivedAt && !(parseTimestamp(textOf(raw.stageTimestamp)) > 0);
  return isUntimed ? 'time for its stage' : undefined;
}

const TIMESTAMP = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(\.\d+)? ?(Z|[+-]\d\d:?\d\d)?$/i;

// Neighboring lines share their minute, and `Date.parse` is slow beside `JSON.parse`.
let knownMinute = '-';
let knownMinuteAt = Number.NaN;

/** RFC 3339 to microseconds, which `Date` would round away. NaN for anything else. */
export function parseTimestamp(text: string): Micros {
  const asApiserverWrites = text.length === 27 && text[26] === 'Z';
  if (asApiserverWrites && text.startsWith(knownMinute)) {
    let micros = 0;
    // `SS.ffffff`, without its point.
    for (let index = 17; index < 26; index++) {
      const digit = text.charCodeAt(index) - 48;
      if (index !== 19) micros = digit >= 0 && digit <= 9 ? micros * 10 + digit : Number.NaN;
    }
    return knownMinuteAt + micros;
  }
  const [, day, time, fraction = '0', zone = 'Z'] = TIMESTAMP.exec(text) ?? [];
  if (day === undefined) return Number.NaN;
  const whole = Date.parse(`${day}T${time}${zone}`) * 1000;
  if (asApiserverWrites) {
    knownMinute = text.slice(0, 17);
    knownMinuteAt = Date.parse(`${day}T${time.slice(0, 5)}Z`) * 1000;
  }
  return whole + Math.round(Number(fraction) * SECOND);
}
