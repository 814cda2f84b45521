/** A cache episode on the model: writes, reads, watches and faults against one resource, step by step. */
import { match } from 'ts-pattern';
import { recordOf } from '../../model/apiserver/callers.ts';
import { liveExchange } from '../../model/apiserver/exchange.ts';
import { catchUp, reopenFeeds } from '../../model/apiserver/feed.ts';
import { beginFill, REFILL_DELAY } from '../../model/apiserver/fill.ts';
import { healthOf } from '../../model/apiserver/health.ts';
import { keepReading } from '../../model/apiserver/streams.ts';
import type { Cache } from '../../model/cache/cache.ts';
import { KIB, MINUTE, SECOND, seconds } from '../../model/kernel/units.ts';
import { succeeded, UNSET, type ApiRequest, type ContinueToken, type Reply } from '../../model/protocol.ts';
import { BLOCKED_AFTER, cacheLab, FUTURE_VERSION, watchSoFar, type CacheServer } from './cache-lab.ts';
import { cacheEpisodeInput, type CacheOutcome, type CacheStep, type CacheStepOf } from './cache-steps.ts';
import type { Asker, ModelLab } from './model-lab.ts';
import { differences, UnsupportedRow, type RowCheck } from './row.ts';

const REASONS: Partial<Record<number, string>> = {
  400: 'BadRequest',
  404: 'NotFound',
  410: 'Expired',
  422: 'Invalid',
  429: 'TooManyRequests',
  503: 'ServiceUnavailable',
  504: 'Timeout',
};
/** A request that took this long sat out the wait for freshness. */
const WAITED = 2.5 * SECOND;

export const checkCacheEpisode: RowCheck = ({ kubernetes, input, observed }) => {
  const { steps, cached, ...server } = cacheEpisodeInput.parse(input);
  const episode = new ModelEpisode({ kubernetes, ...server }, cached);
  return differences(
    observed,
    steps.map((step) => episode.take(step)),
  );
};

export class ModelEpisode {
  private readonly lab: ModelLab;
  private readonly asker: Asker;
  private readonly versions = new Map<string, number>([
    ['unset', UNSET],
    ['0', 0],
    ['future', FUTURE_VERSION],
  ]);
  private readonly tokens = new Map<string, ContinueToken | null>();
  /** For a watch that is not being read: how many objects had been written when it opened. */
  private readonly watches = new Map<string, { request: ApiRequest; unreadSince?: number }>();
  private written = 0;
  private held = false;

  constructor(server: CacheServer, cached: boolean) {
    this.lab = cacheLab(server, { objects: 0 });
    this.asker = { resource: cached ? 'pods' : 'events' };
  }

  take(step: CacheStep): CacheOutcome {
    const { lab } = this;
    const { world, server } = lab;
    const resource = lab.indexOf(this.asker.resource);
    const outcome = match(step)
      .returnType<CacheOutcome | undefined>()
      .with({ op: 'write' }, (write) => void this.write(write))
      .with({ op: 'writeOther' }, ({ as }) => void this.label(as, lab.writeOther()))
      .with({ op: 'compact' }, ({ by }) => void lab.compact(by))
      .with({ op: 'holdFill' }, { op: 'releaseFill' }, ({ op }) => {
        this.held = this.cache.fillHeld = op === 'holdFill';
        if (this.cache.fillBlocked) beginFill(world, server, resource, this.cache);
      })
      .with({ op: 'stallFeed' }, { op: 'resumeFeed' }, ({ op }) => {
        this.cache.feedStalled = op === 'stallFeed';
        catchUp(world, server, resource, this.cache);
      })
      .with({ op: 'cutFeed' }, () => void reopenFeeds(world, server, resource))
      .with({ op: 'restart' }, () => void lab.restart(this.held ? [this.asker.resource] : []))
      .with({ op: 'wait' }, (wait) => void this.wait(wait))
      .with({ op: 'health' }, ({ path }) => ({
        status: healthOf(world, server, path === 'readyz' ? path : 'livez').passes ? 200 : 500,
      }))
      .with({ op: 'capacity' }, () => {
        lab.wait(SECOND);
        return { capacity: this.cache.ring.capacity };
      })
      .with({ op: 'request' }, (request) => this.read(request))
      .with({ op: 'openWatch' }, (watch) => this.openWatch(watch))
      .with({ op: 'pollWatch' }, ({ id }) => this.pollWatch(id))
      .exhaustive();
    return outcome ?? null;
  }

  private get cache(): Cache {
    const cache = this.lab.cacheOf(this.asker.resource);
    if (cache === null) throw new UnsupportedRow('this step needs a resource with a watch cache');
    return cache;
  }

  private label(name: string | undefined, revision: number): void {
    if (name !== undefined) this.versions.set(name, revision);
  }

  private write({ count, as, bytes }: CacheStepOf<'write'>): void {
    for (let made = 0; made < count; made++) {
      const request = this.lab.send(this.asker, 'create', { object: this.written++, bytes: KIB + bytes });
      this.label(as, this.lab.answerTo(request, MINUTE)?.revision ?? 0);
    }
  }

  private wait({ seconds: length, since }: CacheStepOf<'wait'>): void {
    const { now } = this.lab.world;
    const refills = since !== undefined && this.cache.revision > 0;
    const start = since === undefined ? now : this.cache.coldSince + (refills ? REFILL_DELAY : 0);
    this.lab.wait(start + seconds(length) - now);
  }

  private read(step: CacheStepOf<'request'>): CacheOutcome {
    const request = this.lab.send(this.asker, step.verb, {
      resourceVersion: labeled(this.versions, step.resourceVersion),
      match: step.match,
      limit: step.limit,
      continue: step.continue === undefined ? null : labeled(this.tokens, step.continue),
      ...(step.verb === 'get' && { object: 0 }),
    });
    const answer = this.lab.answerTo(request, BLOCKED_AFTER);
    if (answer === undefined) return { status: 'blocked' };
    if (step.as !== undefined) this.tokens.set(step.as, answer.next);
    const items = step.verb === 'list' && succeeded(answer) ? answer.items : undefined;
    return { ...statusOf(answer), source: answer.source, waited: answer.at - request.at > WAITED, items };
  }

  private openWatch(step: CacheStepOf<'openWatch'>): CacheOutcome {
    const request = this.lab.send(this.asker, 'watch', {
      resourceVersion: labeled(this.versions, step.resourceVersion),
      match: step.sendInitialEvents ? 'NotOlderThan' : '',
      sendInitialEvents: step.sendInitialEvents,
      bookmarks: step.bookmarks,
      timeout: seconds(step.timeoutSeconds),
    });
    this.watches.set(step.id, { request, unreadSince: step.reads ? undefined : this.written });
    if (this.lab.answerTo(request, BLOCKED_AFTER) === undefined) return { status: 'blocked' };
    this.setReading(request, step.reads);
    return this.look(request);
  }

  private pollWatch(id: string): CacheOutcome {
    const { request, unreadSince } = labeled(this.watches, id);
    this.setReading(request, true);
    const state = this.look(request);
    if (unreadSince === undefined || typeof state?.events !== 'number') return state;
    return { ...state, events: state.events < this.written - unreadSince ? 'fewer' : 'all' };
  }

  private setReading(request: ApiRequest, reads: boolean): void {
    const { world } = this.lab;
    const exchange = liveExchange(world, recordOf(world, request.caller).slot, request.id);
    if (!exchange?.stream) return;
    exchange.stream.paused = !reads;
    keepReading(world, exchange, exchange.stream);
  }

  private look(request: ApiRequest): CacheOutcome {
    this.lab.wait(SECOND);
    const answer = this.lab.answerTo(request, 0);
    if (answer === undefined) return { status: 'blocked' };
    return { ...statusOf(answer), ...(succeeded(answer) && watchSoFar(this.lab, request)) };
  }
}

function labeled<Value>(labels: ReadonlyMap<string, Value>, name: string): Value {
  if (!labels.has(name)) throw new UnsupportedRow(`no earlier step gives the label ${JSON.stringify(name)}`);
  return labels.get(name) as Value;
}

function statusOf(answer: Reply): NonNullable<CacheOutcome> {
  const { status, retryAfter } = answer;
  return succeeded(answer)
    ? { status }
    : { status, reason: REASONS[status] ?? '', retryAfter: retryAfter || undefined };
}
