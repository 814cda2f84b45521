/** The few fields that the proxy reads from bodies, in JSON or in Kubernetes' protobuf envelope. */
import { afterHeader, LINES, type Framing } from '../../servers/frames.ts';
import { codec, type Codec } from '../../servers/protobuf.ts';

export interface StreamItem {
  readonly revision: number;
  /** The code of an `ERROR` event; else 0. */
  readonly error: number;
  readonly synced: boolean;
}

export interface LeaseTerm {
  /** False once it has been given up. */
  readonly held: boolean;
  readonly seconds: number;
}

interface Body {
  type?: string;
  code?: number;
  object?: Body;
  metadata?: { name?: unknown; resourceVersion?: string } | null;
  spec?: { holderIdentity?: string; leaseDurationSeconds?: number } | null;
}

/** Of a JSON patch. */
interface Operation {
  op?: string;
  path?: string;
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
  lease: codec<Body>(
    'message Spec { string holder_identity = 1; int32 lease_duration_seconds = 2; } Spec spec = 2;',
  ),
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

/** Whether an object, a merge patch or a JSON patch names the version that it is meant for. */
export function namesVersion(body: Buffer): boolean {
  const read: Body | (Operation | null)[] = bodyOf(body);
  if (!Array.isArray(read)) return Boolean(read.metadata?.resourceVersion);
  // A `test` that fails gets 422.
  return read.some((operation) => operation?.path === '/metadata/resourceVersion' && operation.op !== 'test');
}

export function leaseIn(body: Buffer): LeaseTerm {
  const { spec } = bodyOf(body, SHAPES.lease);
  return { held: Boolean(spec?.holderIdentity), seconds: spec?.leaseDurationSeconds ?? 0 };
}

export function framingOf(contentType: string): Framing {
  if (contentType.includes('protobuf')) return afterHeader(LENGTH_BYTES);
  // Any other encoding, such as CBOR, is passed on as it comes.
  return contentType.includes('json') ? LINES : ({ length }) => length;
}

export function readEvent(bytes: Buffer, contentType: string): StreamItem {
  const { type, object } = contentType.includes('protobuf')
    ? orEmpty(() => protobufEvent(bytes))
    : bodyOf(bytes);
  return {
    revision: Number(object?.metadata?.resourceVersion) || 0,
    error: type === 'ERROR' ? object?.code || 500 : 0,
    synced: type === 'BOOKMARK' && bytes.includes(END_OF_INITIAL_EVENTS),
  };
}

function protobufEvent(bytes: Buffer): Body {
  const { type, object } = WATCH_EVENT.decode(bytes.subarray(LENGTH_BYTES));
  return { type, object: object ? bodyOf(object.raw, type === 'ERROR' ? SHAPES.status : SHAPES.object) : {} };
}

const FAILURE = { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Failure' };
const REASONS = new Map([
  [400, ['BadRequest', 'the server rejected our request for an unknown reason']],
  [401, ['Unauthorized', 'Unauthorized']],
  [403, ['Forbidden', 'forbidden: this user cannot read the resource']],
  [404, ['NotFound', 'the server could not find the requested resource']],
  [
    409,
    [
      'Conflict',
      'the object has been modified; please apply your changes to the latest version and try again',
    ],
  ],
  [410, ['Expired', 'too old resource version']],
  [429, ['TooManyRequests', 'Too many requests, please try again later.']],
  [500, ['InternalError', 'Internal error occurred']],
  [503, ['ServiceUnavailable', 'the server is currently unable to handle the request']],
  [504, ['Timeout', 'Timeout: request did not complete within the allotted timeout']],
]);

export function failureStatus(code: number, retryAfterSeconds = 0): object {
  const [reason, message] = REASONS.get(code) ?? [];
  const details = retryAfterSeconds > 0 ? { retryAfterSeconds } : undefined;
  return { ...FAILURE, message, reason, details, code };
}
