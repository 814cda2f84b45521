/** The few fields that the proxy reads from bodies, in JSON or in Kubernetes' protobuf envelope. */
import { codec, type Codec } from '../../servers/protobuf.ts';

export interface StreamItem {
  /** As they came, so that they can be passed on untouched. */
  readonly bytes: Buffer;
  readonly revision: number;
  /** The code of an `ERROR` event; else 0. */
  readonly error: number;
  readonly synced: boolean;
}

interface Body {
  type?: string;
  code?: number;
  object?: Body;
  metadata?: { name?: unknown; resourceVersion?: string } | null;
}

const MAGIC = Buffer.from('k8s\0');
const LENGTH_BYTES = 4;
const END_OF_INITIAL_EVENTS = 'k8s.io/initial-events-end';

// The numbers are those of `generated.proto` in apimachinery's `runtime` and `meta/v1`.
const ENVELOPE = codec<{ raw: Buffer }>('bytes raw = 2;');
const WATCH_EVENT = codec<{ type: string; object: { raw: Buffer } | null }>(
  'message Extension { bytes raw = 1; } string type = 1; Extension object = 2;',
);
const SHAPES = {
  object: codec<Body>('message Meta { string name = 1; string resource_version = 6; } Meta metadata = 1;'),
  list: codec<Body>('message Meta { string resource_version = 2; } Meta metadata = 1;'),
  status: codec<Body>('int32 code = 6;'),
};

/** The proxy passes on whatever it is sent, so what is malformed reads as empty. */
function orEmpty(read: () => Body | null): Body {
  try {
    return read() ?? {};
  } catch {
    return {};
  }
}

function bodyOf(bytes: Buffer, shape: Codec<Body> = SHAPES.object): Body {
  return orEmpty(() =>
    bytes.subarray(0, MAGIC.length).equals(MAGIC)
      ? shape.decode(ENVELOPE.decode(bytes.subarray(MAGIC.length)).raw)
      : (JSON.parse(bytes.toString()) as Body | null),
  );
}

export function nameIn(body: Buffer): string {
  const name = bodyOf(body).metadata?.name;
  return typeof name === 'string' ? name : '';
}

export function versionIn(body: Buffer, shape: 'list' | 'object'): number {
  return Number(bodyOf(body, SHAPES[shape]).metadata?.resourceVersion) || 0;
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
      const { type, object } = protobuf ? orEmpty(() => protobufEvent(bytes)) : bodyOf(bytes);
      const revision = Number(object?.metadata?.resourceVersion) || 0;
      const synced = type === 'BOOKMARK' && bytes.includes(END_OF_INITIAL_EVENTS);
      items.push({ bytes, revision, error: type === 'ERROR' ? object?.code || 500 : 0, synced });
      rest = rest.subarray(length);
    }
    return items;
  };
}

function protobufEvent(bytes: Buffer): Body {
  const { type, object } = WATCH_EVENT.decode(bytes.subarray(LENGTH_BYTES));
  return { type, object: object ? bodyOf(object.raw, type === 'ERROR' ? SHAPES.status : SHAPES.object) : {} };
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
