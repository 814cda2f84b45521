/** What passes between clients and apiservers. All of it is immutable, so it can be shared freely. */
import type { Micros } from './kernel/units.ts';

/** A `resourceVersion` that is not sent. 0 stands for "0", and anything higher is a revision. */
export const UNSET = -1;
/** No server, node, namespace or object in particular. */
export const NONE = -1;

export type ReadVerb = 'get' | 'list' | 'watch';
export type WriteVerb = 'create' | 'update' | 'patch' | 'delete';
export type Verb = ReadVerb | WriteVerb;
export const VERBS: readonly Verb[] = ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete'];

/** Why a caller sends requests. Only an informer's requests are retries of one another. */
export type Purpose = 'informer' | 'poll' | 'write' | 'reconcile' | 'node-lease' | 'leader-lease' | Unstored;

/** Requests for what no store holds. The selection of such a caller is one of pods, which a token is bound to. */
export type Unstored = 'discovery' | 'token-request' | 'token-review';

export const UNSTORED_RESOURCES = {
  discovery: { resource: 'discovery', subresource: '' },
  'token-request': { resource: 'serviceaccounts', subresource: 'token' },
  'token-review': { resource: 'tokenreviews.authentication.k8s.io', subresource: '' },
} as const satisfies Record<Unstored, object>;

export function isUnstored(purpose: Purpose): purpose is Unstored {
  return purpose === 'discovery' || purpose === 'token-request' || purpose === 'token-review';
}

/** One loop of one process, such as the pod informer of one kubelet. */
export interface Caller {
  /** Dense from 0, and the same across restarts of the process. */
  readonly id: number;
  /** The name of the group of clients, as in the cluster file. */
  readonly client: string;
  readonly replica: number;
  /** Dense from 0 over all replicas of all clients. */
  readonly process: number;
  readonly user: string;
  readonly groups: readonly string[];
  readonly purpose: Purpose;
  /** `pods`, or `plural.group` outside the core group. */
  readonly resource: string;
  readonly subresource: string;
  /** Names the objects that it asks for. Callers who ask for the same objects share the number. */
  readonly selection: number;
  /** How many such callers it stands for, and in how many processes. Both are 1 outside the fast simulation. */
  readonly weight: number;
  readonly processWeight: number;
}

export const UNWEIGHTED = { weight: 1, processWeight: 1 } as const;

/** A set of objects, reduced to what tells it from another set. */
export interface View {
  readonly count: number;
  /** A sum over each object's key and revision, so the order of changes plays no part. */
  readonly digest: number;
  /** Running totals. The difference between two views is what happened between them. */
  readonly deletes: number;
  readonly edits: number;
}

/** One committed write. */
export interface Change {
  readonly kind: 'commit';
  readonly at: Micros;
  readonly store: string;
  readonly resource: string;
  readonly revision: number;
  readonly object: number;
  /** In the fast simulation: more objects that changed with it. `revision` is then that of the last. */
  readonly alike: readonly number[];
  readonly type: 'added' | 'modified' | 'deleted';
  /** False for a controller's answer to a change, which sets off no further reconciling. */
  readonly edit: boolean;
  /** What it adds to the digest of every view that holds the object. */
  readonly digest: number;
  readonly bytes: number;
  /** The selections that hold the object. */
  readonly selections: readonly number[];
}

/** How many writes it stands for. */
export function writesIn({ alike }: Change): number {
  return 1 + alike.length;
}

export interface ContinueToken {
  readonly revision: number;
  /** How many of the selected objects earlier pages held. */
  readonly offset: number;
  /** The whole list at `revision`, and the keys that its range has. */
  readonly view: View;
  readonly keys: number;
}

export interface ApiRequest {
  readonly kind: 'request';
  readonly at: Micros;
  readonly id: number;
  readonly caller: Caller;
  readonly verb: Verb;
  readonly resourceVersion: number;
  readonly match: '' | 'NotOlderThan' | 'Exact';
  /** 0 when not sent. */
  readonly limit: number;
  readonly continue: ContinueToken | null;
  readonly sendInitialEvents: boolean;
  readonly bookmarks: boolean;
  /** A watch's `timeoutSeconds`; otherwise how long the client waits. 0 when not set. */
  readonly timeout: Micros;
  /**
   * The object to get or write; with NONE, a new one or any that the caller's selection holds.
   * For discovery, the resource whose API group it asks about; with NONE, all groups.
   */
  readonly object: number;
  /** The size of a written object; 0 for the resource's usual size. */
  readonly bytes: number;
  /** A write that leaves the object as it is, so that etcd commits nothing. */
  readonly unchanged: boolean;
  /** How many such requests it stands for. */
  readonly weight: number;
}

export type RequestOptions = Partial<Omit<ApiRequest, 'kind' | 'at' | 'id' | 'caller' | 'verb' | 'weight'>>;

/** The one constructor of requests: a single shape keeps the hot paths fast. */
export function apiRequest(
  id: number,
  at: Micros,
  caller: Caller,
  verb: Verb,
  options: RequestOptions,
  weight = caller.weight,
): ApiRequest {
  return {
    kind: 'request',
    at,
    id,
    caller,
    verb,
    resourceVersion: options.resourceVersion ?? UNSET,
    match: options.match ?? '',
    limit: options.limit ?? 0,
    continue: options.continue ?? null,
    sendInitialEvents: options.sendInitialEvents ?? false,
    bookmarks: options.bookmarks ?? false,
    timeout: options.timeout ?? 0,
    object: options.object ?? NONE,
    bytes: options.bytes ?? 0,
    unchanged: options.unchanged ?? false,
    weight,
  };
}

/** The name under which an apiserver is a client of its own. */
export const APISERVER = 'kube-apiserver';

/** A list that an apiserver sends to itself. It is seen only as the cause of a scan. */
export function loopbackList(at: Micros, resource: string): ApiRequest {
  const who = { client: APISERVER, user: 'system:apiserver', groups: [], replica: 0, process: NONE };
  const what = { resource, subresource: '', selection: NONE, ...UNWEIGHTED };
  return apiRequest(NONE, at, { id: NONE, purpose: 'informer', ...who, ...what }, 'list', {});
}

/** Why a request got no HTTP answer. `hung-up` is the client's own doing: it exited or cancelled. */
export type NetworkFailure = 'refused' | 'reset' | 'client-timeout' | 'hung-up';

/** What the body of a failure says, beyond its status. */
export type Cause =
  | ''
  | NetworkFailure
  | 'flow-control'
  | 'cache-warming'
  | 'cache-behind'
  | 'shutting-down'
  | 'version-too-large'
  | 'expired'
  | 'deadline'
  | 'no-space'
  | 'etcd-timeout'
  | 'etcd-too-large'
  | 'grpc-send-limit'
  | 'grpc-receive-limit'
  | 'reply-too-large'
  | 'body-limit'
  | 'conversion'
  | 'webhook'
  | 'backend-unavailable'
  | 'authorization-failed';

interface Sent<Kind extends string> {
  readonly kind: Kind;
  readonly at: Micros;
  readonly request: ApiRequest;
}

/** The one answer that every request gets. For a watch, 200 means that the stream is open. */
export interface Reply extends Sent<'response'> {
  /** NONE when no server was reached, or the source cannot tell. */
  readonly server: number;
  /** 0 when no HTTP answer came; `cause` is then a `NetworkFailure`. */
  readonly status: number;
  readonly cause: Cause;
  /** The header in seconds; 0 when there is none. */
  readonly retryAfter: number;
  readonly source: 'cache' | 'etcd' | 'backend' | 'none';
  /** The revision that a read shows, that a write made, or that a watch begins after. 0 if unknown. */
  readonly revision: number;
  /** The objects in this page of a list. */
  readonly items: number;
  /** For a list, all its pages together. */
  readonly view: View | null;
  readonly next: ContinueToken | null;
  /** For discovery, the stores of the aggregated servers whose groups it marks as stale. */
  readonly stale?: readonly number[];
}

export type ReplyFields = Partial<Omit<Reply, 'kind' | 'at' | 'request' | 'server'>> & Pick<Reply, 'status'>;

export function reply(at: Micros, request: ApiRequest, server: number, fields: ReplyFields): Reply {
  return {
    kind: 'response',
    at,
    request,
    server,
    status: fields.status,
    cause: fields.cause ?? '',
    retryAfter: fields.retryAfter ?? 0,
    source: fields.source ?? 'none',
    revision: fields.revision ?? 0,
    items: fields.items ?? 0,
    view: fields.view ?? null,
    next: fields.next ?? null,
    stale: fields.stale,
  };
}

export interface WatchEvent extends Sent<'watch-event'> {
  readonly change: Change;
}

/** All the `ADDED` events that a watch begins with. For a streaming list, its closing bookmark too. */
export interface InitialEvents extends Sent<'initial-events'> {
  readonly revision: number;
  readonly view: View;
}

export interface Bookmark extends Sent<'bookmark'> {
  readonly revision: number;
}

/** The end of a watch that was answered 200. `error` is an `ERROR` event, with its `status`. */
export interface WatchEnd extends Sent<'watch-end'> {
  readonly how: 'closed' | 'reset' | 'stream-reset' | 'error' | 'hung-up';
  readonly status: number;
  readonly cause: Cause;
}

/** Everything that a client can be sent. */
export type Message = Reply | WatchEvent | InitialEvents | Bookmark | WatchEnd;

export function isWrite(verb: Verb): verb is WriteVerb {
  return verb !== 'get' && verb !== 'list' && verb !== 'watch';
}

export function succeeded({ status }: Reply): boolean {
  return status >= 200 && status < 300;
}
