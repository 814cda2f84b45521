/** A scripted stand-in for the fault-injecting proxy, and for the healthy server behind it. */
import type { ClientWorld } from '../../../model/clients/index.ts';
import { schedule } from '../../../model/kernel/agenda.ts';
import { MILLISECOND, SECOND, type Micros } from '../../../model/kernel/units.ts';
import { changesAfter, record } from '../../../model/objects/history.ts';
import { copyView } from '../../../model/objects/view.ts';
import { reply, UNSET } from '../../../model/protocol.ts';
import type { ApiRequest, Message, ReplyFields, WatchEnd } from '../../../model/protocol.ts';
import type { InjectedFault, Traced } from './client-trace-row.ts';

export const DELIVERY = 'delivery';
/** How long a real server waits for a version that is too large. */
const FRESHNESS_WAIT = 3 * SECOND;

export interface Seen extends Traced {
  hit: boolean;
  answeredAt: number;
}

export class ScriptedProxy {
  /** The requests for the faulted resource that reached the proxy. */
  readonly seen: Seen[] = [];
  readonly watches = new Set<ApiRequest>();
  readonly messages: Message[] = [];
  readonly hungUp = new Set<ApiRequest>();
  lifted = false;
  revision = 100;
  private expiredThrough = 0;
  private readonly nodes: number;

  constructor(
    private readonly world: ClientWorld,
    private readonly fault: InjectedFault,
    private readonly latency: Micros,
  ) {
    this.nodes = world.setup.resources.findIndex(({ name }) => name === 'nodes');
  }

  /** Ends the open watches, and changes what the fault changes while nobody watches. */
  cut(how: WatchEnd['how'] | 'none'): void {
    if (how !== 'none') {
      for (const watch of this.watches) this.end(watch, 0, how);
      this.watches.clear();
    }
    if (this.fault.expire) {
      this.expiredThrough = this.revision;
      this.write(1, false);
    }
    if (this.fault.deleteInGap) this.write(0, true);
  }

  lift(): void {
    this.lifted = true;
    this.write(this.world.catalog.collections[this.nodes].nextObject, false);
  }

  hangUp(request: ApiRequest): void {
    this.hungUp.add(request);
    this.watches.delete(request);
  }

  take(request: ApiRequest): void {
    const { fault, latency } = this;
    if (fault.refuse && !this.lifted) {
      this.answer(request, latency, { status: 0, cause: 'refused' });
      return;
    }
    const verb = verbOf(request);
    const hit = !this.lifted && hits(fault, verb, request.resourceVersion);
    const slowed = latency + (hit ? (fault.slowMs ?? 0) * MILLISECOND : 0);
    const tooLarge = hit && fault.rewrite === 'future';
    const delay = tooLarge && request.verb !== 'watch' ? slowed + FRESHNESS_WAIT : slowed;
    const expired =
      verb === 'watch' && request.resourceVersion > 0 && request.resourceVersion <= this.expiredThrough;
    const fields = hit ? this.refusal(request) : undefined;
    const errorEvent =
      fields || request.verb !== 'watch' ? undefined : expired ? 410 : hit ? errorOf(fault) : undefined;

    if (fields) this.answer(request, delay, fields);
    else if (request.verb !== 'watch') this.answer(request, delay, this.content(request));
    else {
      this.answer(request, delay, { status: 200, revision: this.revision });
      if (errorEvent) this.end(request, delay + (tooLarge ? FRESHNESS_WAIT : 0), 'error', errorEvent);
      else if (hit && fault.empty) this.end(request, delay, 'closed');
      else this.open(request, delay);
    }
    if (verb.endsWith('-lease') !== (fault.on === 'lease')) return;
    const { now } = this.world;
    const { resourceVersion, limit } = request;
    this.seen.push({
      at: now / SECOND,
      verb,
      resourceVersion: tracedVersion(resourceVersion),
      limit: limit || undefined,
      status: fields?.status ?? 200,
      retryAfter: fields?.retryAfter,
      errorEvent,
      hit: hit || expired,
      answeredAt: (now + delay) / SECOND,
    });
  }

  private refusal({ verb }: ApiRequest): ReplyFields | undefined {
    const { status, retryAfter, rewrite } = this.fault;
    if (status !== undefined) return { status, retryAfter };
    if (verb === 'watch' || rewrite === undefined) return undefined;
    return rewrite === 'future'
      ? { status: 504, cause: 'version-too-large', retryAfter: 1 }
      : { status: 410 };
  }

  /** To reach a second page, the proxy makes a list with a limit come in two. */
  private content(request: ApiRequest): ReplyFields {
    const { revision } = this;
    const view = copyView(this.world.catalog.views[request.caller.selection]);
    const splits = this.fault.on === 'page' && !this.lifted && request.limit > 0 && request.continue === null;
    return {
      status: 200,
      revision,
      view,
      next: splits ? { revision, offset: 1, view, keys: view.count } : null,
    };
  }

  private open(request: ApiRequest, delay: Micros): void {
    const { catalog, now } = this.world;
    const at = now + delay;
    this.watches.add(request);
    if (request.sendInitialEvents || request.resourceVersion <= 0) {
      const view = copyView(catalog.views[request.caller.selection]);
      this.deliver({ kind: 'initial-events', at, request, revision: this.revision, view });
      return;
    }
    for (const change of changesAfter(catalog.collections[this.nodes], request.resourceVersion)) {
      this.deliver({ kind: 'watch-event', at, request, change });
    }
  }

  private write(object: number, deletes: boolean): void {
    const { catalog, now } = this.world;
    const write = { at: now, store: 'core', resource: 'nodes', object, edit: true, bytes: 0, deletes };
    const change = record(catalog, this.nodes, { ...write, revision: ++this.revision });
    for (const request of this.watches) {
      // Behind the answer of a watch that is still being opened.
      const last = this.messages.findLast((message) => message.request === request)?.at ?? now;
      this.deliver({ kind: 'watch-event', at: Math.max(last, now), request, change });
    }
  }

  private answer(request: ApiRequest, delay: Micros, fields: ReplyFields): void {
    const late = request.verb !== 'watch' && request.timeout > 0 && delay > request.timeout;
    const at = this.world.now + (late ? request.timeout : delay);
    this.deliver(reply(at, request, 0, late ? { status: 0, cause: 'client-timeout' } : fields));
  }

  private end(request: ApiRequest, delay: Micros, how: WatchEnd['how'], status = 0): void {
    const cause = status === 504 && this.fault.rewrite === 'future' ? 'version-too-large' : '';
    this.deliver({ kind: 'watch-end', at: this.world.now + delay, request, how, status, cause });
  }

  private deliver(message: Message): void {
    schedule(this.world, message.at - this.world.now, DELIVERY, this.messages.push(message) - 1, 0);
  }
}

/** A streaming list is both a list and a watch. */
export function hits({ on }: InjectedFault, verb: string, resourceVersion: number): boolean {
  const lists = verb === 'list' || verb === 'watch-list';
  if (on === 'list' || on === 'versioned-list') return lists && (on === 'list' || resourceVersion > 0);
  return on !== undefined && (on === 'lease' ? verb.endsWith('-lease') : verb.startsWith(on));
}

export function tracedVersion(resourceVersion: number): string {
  return resourceVersion === UNSET ? 'unset' : resourceVersion === 0 ? '0' : 'last';
}

function verbOf({ verb, caller, sendInitialEvents, continue: token }: ApiRequest): string {
  if (caller.purpose === 'leader-lease') return verb === 'get' ? 'get-lease' : 'put-lease';
  return sendInitialEvents ? 'watch-list' : token ? 'page' : verb;
}

function errorOf({ errorEvent, rewrite }: InjectedFault): number | undefined {
  return errorEvent ?? (rewrite && (rewrite === 'future' ? 504 : 410));
}
