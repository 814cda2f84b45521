/** Sends the model's requests to a real apiserver, and turns what comes back into the model's messages. */
import type { ClientWorld } from '../../../model/clients/index.ts';
import { randomStream, type Random } from '../../../model/kernel/random.ts';
import { MILLISECOND } from '../../../model/kernel/units.ts';
import { anyObject, newObject, record, viewAt } from '../../../model/objects/history.ts';
import { isWrite, NONE, reply } from '../../../model/protocol.ts';
import type { ApiRequest, Cause, Change, ContinueToken, Message } from '../../../model/protocol.ts';
import type { ReplyFields, View, WatchEnd } from '../../../model/protocol.ts';
import { isSuccess, type List } from '../servers/client.ts';
import type { Answer, ApiClient, KubeObject, RequestOptions, StreamedEvent } from '../servers/client.ts';
import { Holding, revisionOf } from './holding.ts';
import { kindOf } from './kinds.ts';
import { objectNumber, type Layout } from './layout.ts';

/** Runs `make` once the clock has been brought up to date, unless the client has hung up by then. */
export type Deliver = (make: () => Message) => void;

const CHANGE_TYPES = { ADDED: 'added', MODIFIED: 'modified', DELETED: 'deleted' } as const;
/** A plain watch never says where its initial events end, so this much quiet is taken for it. */
const QUIET_MS = 500;
/** The server gives up long before. */
const NO_TIMEOUT_MS = 600_000;

function causeOf(status: number, text: string): Cause {
  if (status === 429 && text.includes('shutting down')) return 'shutting-down';
  if (status === 429) return text.includes('initializing') ? 'cache-warming' : 'flow-control';
  if (status === 504) return text.includes('Too large resource version') ? 'version-too-large' : 'deadline';
  return status === 410 ? 'expired' : '';
}

/** As client-go does. The server lets a request queue for a quarter of it. */
export function withTimeout(url: string, { timeout }: Pick<ApiRequest, 'timeout'>): string {
  if (timeout === 0) return url;
  return `${url}${url.includes('?') ? '&' : '?'}timeout=${Math.ceil(timeout / MILLISECOND)}ms`;
}

export class Wire {
  /** By caller. */
  readonly holdings = new Map<number, Holding>();
  private readonly pages = new WeakMap<ContinueToken, { token: string; soFar: Holding }>();
  private readonly random: Random;

  constructor(
    private readonly world: ClientWorld,
    private readonly layout: Layout,
  ) {
    this.random = randomStream(world.seed, 'wire');
  }

  /** Returns what hangs up. */
  send(client: ApiClient, request: ApiRequest, deliver: Deliver): () => void {
    if (request.verb === 'watch') return this.watch(client, request, deliver);
    const hangUp = new AbortController();
    const object = request.verb === 'list' ? NONE : this.objectOf(request);
    const { url, ...options } = this.callOf(request, object);
    const timeoutMs = request.timeout / MILLISECOND || NO_TIMEOUT_MS;
    void client
      .request(withTimeout(url, request), { ...options, timeoutMs, signal: hangUp.signal })
      .then((answer) =>
        deliver(() => this.replyOf(request, answer, () => this.read(request, object, answer))),
      );
    return () => hangUp.abort();
  }

  private objectOf({ object, verb, caller }: ApiRequest): number {
    const { catalog } = this.world;
    const selection = catalog.selections[caller.selection];
    if (object !== NONE) return object;
    if (verb !== 'create') return anyObject(catalog, selection, this.random);
    const collection = catalog.collections[selection.resource];
    const created = newObject(collection, selection);
    // Taken now, or a second create under way would draw the same number.
    collection.nextObject = Math.max(collection.nextObject, created + 1);
    return created;
  }

  private callOf(request: ApiRequest, object: number): RequestOptions & { url: string } {
    const { verb, caller, unchanged, id } = request;
    const { resource } = this.world.catalog.selections[caller.selection];
    const page = request.continue && this.pages.get(request.continue);
    if (verb === 'list') return { url: this.layout.readUrl(request, page?.token) };
    if (verb === 'create') return this.layout.creation(resource, object);
    const url = this.layout.objectUrl(resource, object);
    if (verb === 'get') return { url };
    if (verb === 'delete') return { url, method: 'DELETE', body: { gracePeriodSeconds: 0 } };
    const setup = this.layout.resources[resource];
    const { hasStatus, heartbeat } = kindOf(setup);
    // The mark rises with each write, and is odd for a controller's answer to a change.
    const mark = String(2 * id + Number(caller.purpose === 'reconcile'));
    const change = {
      metadata: { annotations: { mark } },
      ...(setup.servedBy === 'crd' ? { status: { mark } } : heartbeat?.()),
    };
    // An update is sent as a patch too, since the model's writers know no conflicts.
    return {
      url: hasStatus && caller.subresource === 'status' ? `${url}/status` : url,
      method: 'PATCH',
      body: unchanged ? {} : change,
    };
  }

  private replyOf(request: ApiRequest, answer: Answer, read?: () => Partial<ReplyFields>): Message {
    const { status, failure, retryAfter, body } = answer;
    const fields = isSuccess(answer) ? read?.() : { cause: failure ?? causeOf(status, body), retryAfter };
    return reply(this.world.now, request, failure === 'refused' ? NONE : 0, { ...fields, status });
  }

  private read(request: ApiRequest, object: number, { body }: Answer): Partial<ReplyFields> {
    if (request.verb === 'list') return this.readPage(request, JSON.parse(body) as List);
    const revision = revisionOf(JSON.parse(body) as KubeObject);
    if (isWrite(request.verb) && !request.unchanged) {
      // The catalog only tells writers and work queues which objects there are. No verdict reads it.
      const { catalog } = this.world;
      const { caller, verb } = request;
      const { resource } = catalog.selections[caller.selection];
      // Answers on different connections can overtake one another.
      const inOrder = Math.max(revision, (catalog.collections[resource].log.at(-1)?.revision ?? 0) + 1);
      const write = {
        object,
        revision: inOrder,
        edit: caller.purpose !== 'reconcile',
        deletes: verb === 'delete',
      };
      record(catalog, resource, {
        ...this.whereAndWhen(request),
        ...write,
      });
    }
    return { revision };
  }

  private readPage(request: ApiRequest, list: List): Partial<ReplyFields> {
    const soFar = (request.continue && this.pages.get(request.continue)?.soFar) ?? new Holding();
    for (const item of list.items) soFar.take(item);
    const revision = revisionOf(list);
    const items = list.items.length;
    const token = list.metadata.continue;
    if (!token) return { revision, items, view: this.adopt(request, soFar, revision) };
    const view = soFar.view();
    const next = { revision, view, offset: view.count, keys: 0 };
    this.pages.set(next, { token, soFar });
    return { revision, items, next };
  }

  /** Makes a whole list what its caller holds. */
  private adopt({ caller }: ApiRequest, holding: Holding, revision: number): View {
    const { catalog } = this.world;
    const { deletes, edits } = viewAt(catalog, catalog.selections[caller.selection], revision || Infinity);
    this.holdings.set(caller.id, holding);
    return { ...holding.view(), deletes, edits };
  }

  private watch(client: ApiClient, request: ApiRequest, deliver: Deliver): () => void {
    const { world } = this;
    let initial = request.sendInitialEvents || request.resourceVersion <= 0 ? new Holding() : null;
    let quiet: NodeJS.Timeout | undefined;
    const endInitial = (revision = 0): void => {
      const holding = initial;
      if (holding === null) return;
      initial = null;
      deliver(() => {
        const view = this.adopt(request, holding, revision);
        return { kind: 'initial-events', at: world.now, request, revision, view };
      });
    };
    const end = (how: WatchEnd['how'], status = 0, cause: Cause = ''): void =>
      deliver(() => ({ kind: 'watch-end', at: world.now, request, how, status, cause }));
    const onEvent = ({ type, object }: StreamedEvent): void => {
      if (type === 'ERROR') {
        const status = Number(object.code);
        return end('error', status, causeOf(status, String(object.message)));
      }
      if (initial !== null && type === 'ADDED') {
        initial.take(object);
        quiet?.refresh();
        return;
      }
      const revision = revisionOf(object);
      if (initial !== null && request.sendInitialEvents) {
        if (object.metadata.annotations?.['k8s.io/initial-events-end'] === 'true') endInitial(revision);
        return;
      }
      endInitial();
      deliver(() =>
        type === 'BOOKMARK'
          ? { kind: 'bookmark', at: world.now, request, revision }
          : { kind: 'watch-event', at: world.now, request, change: this.changeOf(request, type, object) },
      );
    };
    // Everything waits its turn behind the answer, which a promise brings later than the first events.
    const watch = client.watch(this.layout.readUrl(request), {
      onEvent: (event) => void answered.then(() => onEvent(event)),
    });
    const answered = watch.answer.then((answer) => {
      deliver(() => this.replyOf(request, answer));
      if (initial !== null && !request.sendInitialEvents) quiet = setTimeout(endInitial, QUIET_MS).unref();
    });
    void Promise.all([watch.ended, answered]).then(([failure]) => end(failure ? 'reset' : 'closed'));
    return () => watch.close();
  }

  private changeOf(request: ApiRequest, type: keyof typeof CHANGE_TYPES, object: KubeObject): Change {
    const marks = [object.metadata.annotations?.mark, (object.status as { mark?: string } | undefined)?.mark];
    return {
      kind: 'commit',
      alike: [],
      ...this.whereAndWhen(request),
      revision: revisionOf(object),
      object: objectNumber(object),
      type: CHANGE_TYPES[type],
      edit: type !== 'MODIFIED' || Math.max(...marks.map((mark) => Number(mark ?? 0))) % 2 === 0,
      digest: this.holdings.get(request.caller.id)?.take(object, type === 'DELETED') ?? 0,
      selections: [request.caller.selection],
    };
  }

  private whereAndWhen({ caller }: ApiRequest): Pick<Change, 'at' | 'store' | 'resource' | 'bytes'> {
    const { setup, catalog, now } = this.world;
    const { name, store, objectBytes } = setup.resources[catalog.selections[caller.selection].resource];
    return { at: now, store: setup.stores[store].name, resource: name, bytes: objectBytes };
  }
}
