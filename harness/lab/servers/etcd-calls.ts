/** What the tap records of each call. */
import { codec } from './protobuf.ts';

// The fields that the tap uses of the messages in etcd's `rpc.proto`.
export const RANGE_REQUEST = codec<{
  key: string;
  rangeEnd: Buffer;
  limit: number;
  revision: number;
  keysOnly: boolean;
  countOnly: boolean;
}>(`string key = 1; bytes range_end = 2; int64 limit = 3; int64 revision = 4;
    bool keys_only = 8; bool count_only = 9;`);

const RANGE_RESPONSE = codec<{ kvs: Buffer[]; count: number }>('repeated bytes kvs = 2; int64 count = 4;');
const RANGE_CHUNK = codec<{ part: Buffer }>('bytes part = 1;');
const TXN_REQUEST = codec<{ compare: { key: string }[] }>(
  'message Compare { string key = 3; } repeated Compare compare = 1;',
);
const WATCH_REQUEST = codec<{ create: { key: string } | null }>(
  'message Create { string key = 1; } Create create = 1;',
);
const WATCH_RESPONSE = codec<{ events: Buffer[] }>('repeated bytes events = 11;');
export const STATUS_RESPONSE = codec<{ version: string }>('string version = 2;');

/** The page size of a watch cache's own list. A client's list with this very limit is taken for one. */
const FILL_PAGE = 10_000;

export interface EtcdCall {
  /** When it arrived, by `performance.now()`. */
  readonly at: number;
  /** `Range`, `RangeStream`, `Txn`, `Watch`, `Status` and so on. */
  readonly method: string;
  /** The first key that it reads, writes or watches; empty for other methods. */
  readonly key: string;
  /** For a range: one key, many, a cache's `fill` or a page of it, or a `census` that reads no objects. */
  readonly reads: 'one' | 'many' | 'fill' | 'census' | null;
  readonly limit: number;
  readonly revision: number;
  /** The rest is set when etcd answers. Null until then, and for good when the call fails. */
  answeredAt: number | null;
  /** The keys that a range returned, or the events that a `Watch` has carried. */
  keys: number;
  /** The keys in a range's whole interval, whatever its limit. */
  keysInRange: number;
}

/** `hasDeadline` is true of what the apiserver reads for a client, and false of what it reads for its caches. */
export function readCall(method: string, message: Buffer, hasDeadline: boolean): EtcdCall {
  const call = { at: performance.now(), method, answeredAt: null, keys: 0, keysInRange: 0 };
  if (method !== 'Range' && method !== 'RangeStream')
    return { ...call, key: keyOf(method, message) ?? '', reads: null, limit: 0, revision: 0 };
  const { key, rangeEnd, limit, revision, keysOnly, countOnly } = RANGE_REQUEST.decode(message);
  // A streamed fill asks for just what a list with no limit does.
  const fills = method === 'RangeStream' ? !hasDeadline : limit === FILL_PAGE;
  const range = fills ? 'fill' : 'many';
  const reads = keysOnly || countOnly ? 'census' : rangeEnd.length === 0 ? 'one' : range;
  return { ...call, key, reads, limit, revision };
}

function keyOf(method: string, message: Buffer): string | undefined {
  if (method === 'Txn') return TXN_REQUEST.decode(message).compare.at(0)?.key;
  return method === 'Watch' ? WATCH_REQUEST.decode(message).create?.key : undefined;
}

export function noteAnswer(call: EtcdCall, message: Buffer): void {
  call.answeredAt = performance.now();
  if (call.method === 'Watch') call.keys += WATCH_RESPONSE.decode(message).events.length;
  if (call.method === 'Range') noteRange(call, message);
  if (call.method === 'RangeStream') noteRange(call, RANGE_CHUNK.decode(message).part);
}

/** Of a stream's chunks, only the last has the count. */
function noteRange(call: EtcdCall, response: Buffer): void {
  const { kvs, count } = RANGE_RESPONSE.decode(response);
  call.keys += kvs.length;
  call.keysInRange = count;
}

const STORED_AS = new Map([
  ['nodes', 'minions'],
  ['services', 'services/specs'],
  ['endpoints', 'services/endpoints'],
  ['ingresses', 'ingress'],
  ['replicationcontrollers', 'controllers'],
]);

/** Where etcd keeps a resource, named `pods` or `plural.group`. A custom one is kept under its group. */
export function keyPrefix(resource: string, { custom = false } = {}): string {
  const [plural, ...group] = resource.split('.');
  return `/registry/${custom ? `${group.join('.')}/${plural}` : (STORED_AS.get(plural) ?? plural)}/`;
}
