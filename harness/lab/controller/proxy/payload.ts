/** The few fields that the proxy reads from bodies, in JSON or in Kubernetes' protobuf envelope. */
import { decode, type Fields } from '../../servers/grpc.ts';

export interface StreamItem {
  /** As they came, so that they can be passed on untouched. */
  readonly bytes: Buffer;
  readonly revision: number;
  /** The code of an `ERROR` event; else 0. */
  readonly error: number;
  readonly synced: boolean;
}

interface Json {
  type?: string;
  code?: number;
  object?: Json;
  metadata?: { name?: unknown; resourceVersion?: string };
}

const MAGIC = Buffer.from('k8s\0');
const LENGTH_BYTES = 4;
const END_OF_INITIAL_EVENTS = 'k8s.io/initial-events-end';

function protobufOf(bytes: Buffer): Fields | null {
  return bytes.subarray(0, MAGIC.length).equals(MAGIC)
    ? decode(bytes.subarray(MAGIC.length)).message(2)
    : null;
}

function jsonOf(bytes: Buffer): Json {
  try {
    return (JSON.parse(bytes.toString()) as Json | null) ?? {};
  } catch {
    return {};
  }
}

export function nameIn(body: Buffer): string {
  const name = protobufOf(body)?.message(1).text(1) ?? jsonOf(body).metadata?.name;
  return typeof name === 'string' ? name : '';
}

export function versionIn(body: Buffer, shape: 'list' | 'object'): number {
  const metadata = protobufOf(body)?.message(1);
  return Number(metadata?.text(shape === 'list' ? 2 : 6) ?? jsonOf(body).metadata?.resourceVersion) || 0;
}

/** Returns a function that takes the chunks of a watch, and gives the events that each one completes. */
export function splitEvents(contentType: string): (chunk: Buffer) => StreamItem[] {
  const protobuf = contentType.includes('protobuf');
  let rest: Buffer = Buffer.alloc(0);
  const nextLength = (): number => {
    if (protobuf) return rest.length < LENGTH_BYTES ? 0 : LENGTH_BYTES + rest.readUInt32BE();
    // Any other encoding, such as CBOR, is passed on as it comes.
    return contentType.includes('json') ? rest.indexOf('\n') + 1 : rest.length;
  };
  return (chunk) => {
    rest = Buffer.concat([rest, chunk]);
    const items: StreamItem[] = [];
    for (let length = nextLength(); length > 0 && length <= rest.length; length = nextLength()) {
      const bytes = rest.subarray(0, length);
      const { type, revision, code } = protobuf ? protobufEvent(bytes) : jsonEvent(bytes);
      const synced = type === 'BOOKMARK' && bytes.includes(END_OF_INITIAL_EVENTS);
      items.push({ bytes, revision, error: type === 'ERROR' ? code || 500 : 0, synced });
      rest = rest.subarray(length);
    }
    return items;
  };
}

interface EventFields {
  readonly type?: string;
  readonly revision: number;
  readonly code?: number;
}

function jsonEvent(bytes: Buffer): EventFields {
  const { type, object } = jsonOf(bytes);
  return { type, revision: Number(object?.metadata?.resourceVersion) || 0, code: object?.code };
}

function protobufEvent(bytes: Buffer): EventFields {
  const event = decode(bytes.subarray(LENGTH_BYTES));
  const [object = Buffer.alloc(0)] = event.message(2).all(1);
  const revision = versionIn(object, 'object');
  return { type: event.text(1), revision, code: protobufOf(object)?.number(6) };
}

const REASONS = new Map([
  [400, ['BadRequest', 'the server rejected our request for an unknown reason']],
  [401, ['Unauthorized', 'Unauthorized']],
  [403, ['Forbidden', 'forbidden: this user cannot read the resource']],
  [404, ['NotFound', 'the server could not find the requested resource']],
  [410, ['Expired', 'too old resource version']],
  [429, ['TooManyRequests', 'Too many requests, please try again later.']],
  [500, ['InternalError', 'Internal error occurred']],
  [503, ['ServiceUnavailable', 'the server is currently unable to handle the request']],
  [504, ['Timeout', 'Timeout: request did not complete within the allotted timeout']],
]);

export function failureStatus(code: number, retryAfterSeconds = 0): object {
  const [reason, message] = REASONS.get(code) ?? [];
  const details = retryAfterSeconds > 0 ? { retryAfterSeconds } : undefined;
  return {
    kind: 'Status',
    apiVersion: 'v1',
    metadata: {},
    status: 'Failure',
    message,
    reason,
    details,
    code,
  };
}
