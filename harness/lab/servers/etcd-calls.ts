/** What the tap records of each call. The field numbers are those of etcd's `rpc.proto`. */
import { decode } from './grpc.ts';

/** The page size of a watch cache's own list. A client's list with this very limit is taken for one. */
const FILL_PAGE = 10_000;

export interface EtcdCall {
  /** When it arrived, by `performance.now()`. */
  readonly at: number;
  /** `Range`, `Txn`, `Watch`, `Status` and so on. */
  readonly method: string;
  /** The first key that it reads, writes or watches; empty for other methods. */
  readonly key: string;
  /** For a `Range`: one key, many, a page of a cache's `fill`, or a `census` that reads no objects. */
  readonly reads: 'one' | 'many' | 'fill' | 'census' | null;
  readonly limit: number;
  readonly revision: number;
  /** The rest is set when etcd answers. Null until then, and for good when the call fails. */
  answeredAt: number | null;
  /** The keys that a `Range` returned, or the events that a `Watch` has carried. */
  keys: number;
  /** The keys in a `Range`'s whole interval, whatever its limit. */
  keysInRange: number;
  bytes: number;
}

export interface Served {
  readonly calls: number;
  readonly keys: number;
  readonly bytes: number;
}

export function readCall(method: string, message: Buffer): EtcdCall {
  const fields = decode(message);
  const call = { at: performance.now(), method, answeredAt: null, keys: 0, keysInRange: 0, bytes: 0 };
  if (method !== 'Range') {
    const key =
      method === 'Txn' ? fields.message(1).text(3) : method === 'Watch' ? fields.message(1).text(1) : '';
    return { ...call, key, reads: null, limit: 0, revision: 0 };
  }
  const limit = fields.number(3);
  const keysOrCountOnly = fields.number(8) + fields.number(9) > 0;
  const range = limit === FILL_PAGE ? 'fill' : 'many';
  const reads = keysOrCountOnly ? 'census' : fields.text(2) === '' ? 'one' : range;
  return { ...call, key: fields.text(1), reads, limit, revision: fields.number(4) };
}

export function noteAnswer(call: EtcdCall, message: Buffer): void {
  call.answeredAt = performance.now();
  call.bytes += message.length;
  if (call.method === 'Watch') call.keys += decode(message).all(11).length;
  if (call.method === 'Range') {
    const fields = decode(message);
    call.keys = fields.all(2).length;
    call.keysInRange = fields.number(4);
  }
}

export function sumCalls(calls: readonly EtcdCall[]): Served {
  return {
    calls: calls.length,
    keys: calls.reduce((sum, { keys }) => sum + keys, 0),
    bytes: calls.reduce((sum, { bytes }) => sum + bytes, 0),
  };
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
