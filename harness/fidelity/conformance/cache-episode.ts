/** A cache episode on the model: writes, reads, watches and faults against one resource, step by step. */
import { match } from 'ts-pattern';
import { catchUp, reopenEtcdWatches } from '../../../model/apiserver/etcd-watch.ts';
import { REFILL_DELAY } from '../../../model/apiserver/fill.ts';
import { healthOf } from '../../../model/apiserver/health.ts';
import { workOf } from '../../../model/apiserver/seats.ts';
import { keepReading } from '../../../model/apiserver/streams.ts';
import type { Cache } from '../../../model/cache/cache.ts';
import { KIB, MINUTE, SECOND, seconds } from '../../../model/kernel/units.ts';
import { succeeded } from '../../../model/protocol.ts';
import type { ApiRequest, ContinueToken, Reply, RequestOptions, WriteVerb } from '../../../model/protocol.ts';
import { BLOCKED_AFTER, cacheLab, watchSoFar, type CacheServer } from './cache-lab.ts';
import { EPISODE_NODES, EpisodeObjects } from './cache-objects.ts';
import {
  cacheEpisodeInput,
  FIRST_VERSIONS,
  followsOtherWrite,
  Labels,
  PAYING_USER,
  retryAfterOf,
  WAITED,
  withSource,
} from './cache-steps.ts';
import type { CacheOutcome, CacheStep, CacheStepOf, EpisodeMode } from './cache-steps.ts';
import { checkEpisode, type Episode } from './episode.ts';
import type { ModelLab } from './model-lab.ts';
import { partOf, UnsupportedRow, type RowCheck } from './row.ts';

const REASONS: Partial<Record<number, string>> = {
  400: 'BadRequest',
  404: 'NotFound',
  410: 'Expired',
  422: 'Invalid',
  429: 'TooManyRequests',
  503: 'ServiceUnavailable',
  504: 'Timeout',
};
/** Time enough for a cache whose etcd watch was cut to fill again. */
const REFILLED_AFTER = 2 * REFILL_DELAY;

export const checkCacheEpisode: RowCheck = (row) => {
  const { steps, ...settings } = partOf(row, 'input', cacheEpisodeInput);
  return checkEpisode(new ModelEpisode({ kubernetes: row.kubernetes, ...settings }), steps, row.observed);
};

export class ModelEpisode implements Episode<CacheStep, CacheOutcome> {
  private readonly lab: ModelLab;
  private readonly objects: EpisodeObjects;
  private readonly detailed: boolean;
  private readonly versions = new Labels(Object.entries(FIRST_VERSIONS));
  private readonly tokens = new Labels<ContinueToken>();
  /** For a watch that is not being read: how many objects had been written when it opened. */
  private readonly watches = new Labels<{ request: ApiRequest; unreadSince?: number }>();
  private written = 0;
  private held: string[] = [];

  constructor(settings: CacheServer & EpisodeMode) {
    this.lab = cacheLab(settings, { objects: 0, namespaces: 1 }, EPISODE_NODES);
    this.objects = new EpisodeObjects(this.lab, settings.cached ? 'pods' : 'events');
    this.detailed = settings.detailed;
  }

  take(step: CacheStep): CacheOutcome {
    const { lab } = this;
    const { world, server } = lab;
    const resource = lab.indexOf(this.objects.resource);
    if (this.detailed && followsOtherWrite(step)) lab.writeOther();
    const outcome = match(step)
      .returnType<CacheOutcome | undefined>()
      .with({ op: 'write' }, (write) => this.write(write))
      .with({ op: 'update' }, { op: 'delete' }, (change) => this.change(change))
      .with({ op: 'writeOther' }, ({ as }) => void this.versions.give(as, lab.writeOther()))
      .with({ op: 'compact' }, ({ by }) => void lab.compact(by))
      .with({ op: 'holdFill' }, { op: 'releaseFill' }, ({ op }) => {
        this.held = op === 'holdFill' ? [this.objects.resource] : [];
        lab.holdFills(this.held);
        if (this.detailed) lab.wait(SECOND);
      })
      .with({ op: 'stallFeed' }, { op: 'resumeFeed' }, ({ op }) => {
        this.cache.etcdWatchStalled = op === 'stallFeed';
        catchUp(world, server, resource, this.cache);
      })
      .with({ op: 'cutFeed' }, () => {
        reopenEtcdWatches(world, server, resource);
        if (this.detailed) lab.wait(REFILLED_AFTER);
      })
      .with({ op: 'restart' }, () => void lab.restart(this.held))
      .with({ op: 'wait' }, (wait) => void this.wait(wait))
      .with({ op: 'health' }, ({ path }) => ({
        status: healthOf(world, server, path === 'readyz' ? path : 'livez').passes ? 200 : 500,
      }))
      .with({ op: 'capacity' }, () => {
        lab.wait(SECOND);
        return { capacity: this.cache.ring.capacity };
      })
      .with({ op: 'price' }, (list) => this.price(list))
      .with({ op: 'request' }, (request) => this.read(request))
      .with({ op: 'openWatch' }, (watch) => this.openWatch(watch))
      .with({ op: 'pollWatch' }, ({ id }) => this.pollWatch(id))
      .exhaustive();
    return outcome ?? null;
  }

  /** Whether a step has given this label to a version, or to a continue token. */
  knows(label: string): boolean {
    return this.versions.has(label) || this.tokens.has(label);
  }

  private get cache(): Cache {
    const cache = this.lab.cacheOf(this.objects.resource);
    if (cache === null) throw new UnsupportedRow('this step needs a resource with a watch cache');
    return cache;
  }

  private write({ count, as, bytes }: CacheStepOf<'write'>): CacheOutcome {
    let status;
    for (let made = 0; made < count; made++) {
      this.objects.beginWrite();
      status = this.sendWrite('create', { object: this.written++, bytes: KIB + bytes }, as);
    }
    return this.detailed ? { status } : null;
  }

  private change({ op, object, as }: CacheStepOf<'update' | 'delete'>): CacheOutcome {
    if (op === 'update') {
      this.objects.beginWrite();
      return { status: this.sendWrite('patch', { object }, as) };
    }
    // A pod is given a deletion timestamp before it is removed, even with no grace period.
    if (this.objects.resource === 'pods') this.sendWrite('patch', { object }, undefined, true);
    return { status: this.sendWrite('delete', { object }, as, true) };
  }

  private sendWrite(verb: WriteVerb, options: RequestOptions, as?: string, deleting = false): number {
    const answer = this.lab.answerTo(this.lab.send(this.objects.asker('none'), verb, options), MINUTE);
    if (answer === undefined || !succeeded(answer)) return answer?.status ?? 0;
    if (!deleting) this.objects.noteWrite(answer.revision);
    this.versions.give(as, answer.revision);
    return answer.status;
  }

  private wait({ seconds: length, since }: CacheStepOf<'wait'>): void {
    const { now } = this.lab.world;
    const refills = since !== undefined && this.cache.revision > 0;
    const start = since === undefined ? now : this.cache.coldSince + (refills ? REFILL_DELAY : 0);
    this.lab.wait(start + seconds(length) - now);
  }

  private price({ resourceVersion, limit, selector }: CacheStepOf<'price'>): CacheOutcome {
    const { lab } = this;
    const asker = { ...this.objects.asker(selector), user: PAYING_USER, groups: ['system:authenticated'] };
    const request = lab.send(asker, 'list', { resourceVersion: this.versions.named(resourceVersion), limit });
    const exchange = lab.exchangeOf(request);
    if (!exchange?.flow) throw new UnsupportedRow('this step needs a list that the server takes on');
    const { initialSeats } = workOf(lab.world, lab.server, exchange, exchange.flow);
    lab.answerTo(request, BLOCKED_AFTER);
    return { seats: initialSeats };
  }

  private read(step: CacheStepOf<'request'>): CacheOutcome {
    const asker = this.objects.asker(step.verb === 'get' ? 'none' : step.selector);
    const request = this.lab.send(asker, step.verb, {
      resourceVersion: this.versions.named(step.resourceVersion),
      match: step.match,
      limit: step.limit,
      continue: step.continue === undefined ? null : this.tokens.named(step.continue),
      ...(step.verb === 'get' && { object: step.object }),
    });
    const answer = this.lab.answerTo(request, BLOCKED_AFTER);
    if (answer === undefined) return { status: 'blocked' };
    if (answer.next !== null) this.tokens.give(step.as, answer.next);
    const items = step.verb === 'list' && succeeded(answer) ? answer.items : undefined;
    const waited = answer.at - request.at > WAITED;
    // From outside, a failure that the cache gives looks like any other that etcd had no part in.
    const source = answer.source === 'cache' && !succeeded(answer) ? 'none' : answer.source;
    const outcome = { ...this.statusOf(answer), source, waited, items };
    if (!this.detailed || !succeeded(answer)) return outcome;
    const more = step.verb === 'list' && step.selector === 'none' ? answer.next !== null : undefined;
    return { ...outcome, objects: this.objects.inAnswer(answer), more };
  }

  private openWatch(step: CacheStepOf<'openWatch'>): CacheOutcome {
    const request = this.lab.send(this.objects.asker(step.selector), 'watch', {
      resourceVersion: this.versions.named(step.resourceVersion),
      match: step.sendInitialEvents ? 'NotOlderThan' : '',
      sendInitialEvents: step.sendInitialEvents,
      bookmarks: step.bookmarks,
      timeout: seconds(step.timeoutSeconds),
    });
    this.watches.set(step.id, { request, unreadSince: step.reads ? undefined : this.written });
    if (this.lab.answerTo(request, BLOCKED_AFTER) === undefined) return { status: 'blocked' };
    this.setReading(request, step.reads);
    const state = this.look(request);
    return this.detailed ? withSource(state, () => this.lab.answerTo(request, 0)?.source) : state;
  }

  private pollWatch(id: string): CacheOutcome {
    const { request, unreadSince } = this.watches.named(id);
    this.setReading(request, true);
    const state = this.look(request);
    if (unreadSince === undefined || typeof state?.events !== 'number') return state;
    return { ...state, events: state.events < this.written - unreadSince ? 'fewer' : 'all' };
  }

  private setReading(request: ApiRequest, reads: boolean): void {
    const exchange = this.lab.exchangeOf(request);
    if (!exchange?.stream) return;
    exchange.stream.paused = !reads;
    keepReading(this.lab.world, exchange, exchange.stream);
  }

  private look(request: ApiRequest): CacheOutcome {
    this.lab.wait(SECOND);
    const answer = this.lab.answerTo(request, 0);
    if (answer === undefined) return { status: 'blocked' };
    if (!succeeded(answer)) return this.statusOf(answer);
    const state = { status: answer.status, ...watchSoFar(this.lab, request) };
    return this.detailed ? { ...state, objects: this.objects.inWatch(request) } : state;
  }

  private statusOf(answer: Reply): NonNullable<CacheOutcome> {
    const { status, retryAfter } = answer;
    if (succeeded(answer)) return { status };
    return { status, reason: REASONS[status] ?? '', retryAfter: retryAfterOf(retryAfter, this.detailed) };
  }
}
