/** A cache episode on a real server: the counterpart of `ModelEpisode`. */
import { setTimeout as sleep } from 'node:timers/promises';
import { match } from 'ts-pattern';
import { MILLISECOND } from '../../../model/kernel/units.ts';
import type { Selector } from '../conformance/cache-lab.ts';
import { EPISODE_NODES, EPISODE_SELECTORS, spell, type Sighting } from '../conformance/cache-objects.ts';
import {
  FIRST_VERSIONS,
  followsOtherWrite,
  Labels,
  PAYING_USER,
  retryAfterOf,
  WAITED,
  withSource,
} from '../conformance/cache-steps.ts';
import type { CacheOutcome, CacheStep, CacheStepOf, EpisodeMode } from '../conformance/cache-steps.ts';
import { differences, UnsupportedRow } from '../conformance/row.ts';
import { isSuccess, type Answer, type KubeObject, type List, type Watch } from '../../lab/servers/client.ts';
import { resourceOf } from '../../ingest/import/prometheus.ts';
import { estimateOf, metricsOf } from '../../lab/servers/introspection.ts';
import type { Lab } from '../../lab/servers/lab.ts';
import type { Query } from '../../lab/servers/query.ts';
import { waitUntil } from '../../lab/servers/waiting.ts';
import { objectEvents, soFar } from './real-watch.ts';
import { Subject, versionOf } from './subject.ts';

const LOOK_MS = 1_000;
/** A watch that shows what the model predicts is looked at this soon, and any other this late. */
const HURRIED_LOOK_MS = { soonest: 150, latest: 2_000 };
/** After these the cache is given time to hear of every write, which takes the model none. */
const REACH_THE_CACHE: readonly CacheStep['op'][] = ['write', 'update', 'delete', 'resumeFeed', 'cutFeed'];

/** With `predicted` outcomes, it ends at the first step that has another. */
export async function playOnServer(
  lab: Lab,
  mode: EpisodeMode,
  steps: readonly CacheStep[],
  predicted?: readonly CacheOutcome[],
): Promise<CacheOutcome[]> {
  const subject = await Subject.open(lab, mode.cached ? 'pods' : 'events');
  // Only a restart takes the ring back to its first size, which generated episodes never outgrow.
  await (mode.detailed ? subject.refill() : subject.restart());
  const episode = new RealEpisode(subject, mode.detailed);
  const outcomes: CacheOutcome[] = [];
  try {
    for (const [index, step] of steps.entries()) {
      const taking = episode.take(step, predicted?.[index]);
      // The server may have given no continue token where the model gave one.
      outcomes.push(await (predicted ? taking.catch(asOutcome) : taking));
      if (predicted && differences(outcomes[index], predicted[index]).length > 0) break;
    }
    return outcomes;
  } finally {
    await episode.close();
  }
}

export function asOutcome(error: unknown): CacheOutcome {
  if (error instanceof UnsupportedRow) return { failure: error.message };
  throw error;
}

class RealEpisode {
  private readonly versions = new Labels(Object.entries(FIRST_VERSIONS));
  private readonly tokens = new Labels<string>();
  private readonly watches = new Labels<{ watch: Watch; unreadSince?: number }>();
  private created = 0;
  private writes = 0;
  private lastWrite = 1;

  constructor(
    private readonly subject: Subject,
    private readonly detailed: boolean,
  ) {}

  /** `predicted` only decides how soon a watch is looked at. */
  async take(step: CacheStep, predicted?: CacheOutcome): Promise<CacheOutcome> {
    const { subject } = this;
    if (this.detailed && followsOtherWrite(step)) await subject.writeOther();
    const outcome = await match(step)
      .with({ op: 'write' }, (write) => this.write(write))
      .with({ op: 'update' }, { op: 'delete' }, (change) => this.change(change))
      .with({ op: 'writeOther' }, async ({ as }) => this.versions.give(as, await subject.writeOther()))
      .with({ op: 'compact' }, ({ by }) => subject.compact(by))
      .with({ op: 'holdFill' }, () => subject.holdFill())
      .with({ op: 'releaseFill' }, () => subject.releaseFill())
      .with({ op: 'stallFeed' }, () => subject.stallWatch())
      .with({ op: 'resumeFeed' }, () => subject.resumeWatch())
      .with({ op: 'cutFeed' }, () => subject.cutWatch(this.detailed))
      .with({ op: 'restart' }, () => subject.restart())
      .with({ op: 'wait' }, ({ seconds, since }) => {
        const passed = since === undefined ? 0 : performance.now() - subject.fillBegan();
        return sleep(Math.max(0, seconds * 1000 - passed));
      })
      .with({ op: 'health' }, async ({ path }) => ({
        status: (await subject.lab.admin.request(`/${path}`)).status,
      }))
      .with({ op: 'capacity' }, () => this.capacity())
      .with({ op: 'price' }, (list) => this.price(list))
      .with({ op: 'request' }, (request) => this.read(request))
      .with({ op: 'openWatch' }, (watch) => this.openWatch(watch, predicted))
      .with({ op: 'pollWatch' }, ({ id }) => this.pollWatch(id, predicted))
      .exhaustive();
    if (this.detailed && REACH_THE_CACHE.includes(step.op)) await subject.awaitVersion(this.lastWrite);
    return outcome ?? null;
  }

  async close(): Promise<void> {
    for (const { watch } of this.watches.values()) watch.close();
    this.subject.resumeWatch();
    await this.subject.releaseFill();
    await this.subject.delete();
  }

  private async write({ count, as, bytes }: CacheStepOf<'write'>): Promise<CacheOutcome> {
    let status;
    for (let made = 0; made < count; made++) {
      const object = this.created++;
      const content = { node: object % EPISODE_NODES, write: ++this.writes, bytes };
      status = await this.noteWrite(await this.subject.create(object, content), as);
    }
    return this.detailed ? { status } : null;
  }

  private async change({ op, object, as }: CacheStepOf<'update' | 'delete'>): Promise<CacheOutcome> {
    const sent = op === 'update' ? this.subject.update(object, ++this.writes) : this.subject.delete(object);
    return { status: await this.noteWrite(await sent, as) };
  }

  private async noteWrite(answer: Answer, as: string | undefined): Promise<number> {
    if (!isSuccess(answer)) return answer.status;
    // The deletion of an event is answered with a Status, which has no version.
    this.lastWrite = versionOf(answer) || (await this.subject.lab.etcd.revision());
    this.versions.give(as, this.lastWrite);
    return answer.status;
  }

  private async capacity(): Promise<CacheOutcome> {
    await sleep(LOOK_MS);
    const samples = await metricsOf(this.subject.lab, 'watch_cache_capacity');
    const found = samples.find((sample) => resourceOf(sample) === 'pods');
    if (found === undefined)
      throw new UnsupportedRow('the server has no metric watch_cache_capacity for pods');
    return { capacity: found.value };
  }

  private async price({ resourceVersion, limit, selector }: CacheStepOf<'price'>): Promise<CacheOutcome> {
    const query = {
      resourceVersion: this.versions.named(resourceVersion),
      limit,
      ...this.selecting(selector),
    };
    const { initialSeats } = await estimateOf(
      this.subject.lab,
      { name: PAYING_USER },
      this.subject.url(query),
    );
    return { seats: initialSeats };
  }

  private selecting(selector: Selector): Query {
    const query: { fieldSelector?: string; labelSelector?: string } = EPISODE_SELECTORS[selector];
    if (this.subject.resource === 'pods') return query;
    return { ...query, fieldSelector: query.fieldSelector?.replace('spec.nodeName', 'involvedObject.name') };
  }

  private async read(step: CacheStepOf<'request'>): Promise<CacheOutcome> {
    const isList = step.verb === 'list';
    const query = {
      resourceVersion: this.versions.named(step.resourceVersion),
      resourceVersionMatch: step.match,
      limit: step.limit,
      continue: step.continue && this.tokens.named(step.continue),
      ...(isList && this.selecting(step.selector)),
    };
    const sourceOf = this.subject.traceSource();
    const answer = await this.subject.read(query, isList ? undefined : step.object);
    if (answer === null) return { status: 'blocked' };
    const source = sourceOf(isSuccess(answer));
    const outcome = { ...this.statusOf(answer), source, waited: answer.elapsedMs > WAITED / MILLISECOND };
    if (!isSuccess(answer)) return outcome;
    const body = JSON.parse(answer.body) as List & KubeObject;
    const token = body.metadata.continue;
    if (token) this.tokens.give(step.as, token);
    const items = isList ? body.items.length : undefined;
    if (!this.detailed) return { ...outcome, items };
    const objects = spell((isList ? body.items : [body]).map(sightingOf));
    const more = isList && step.selector === 'none' ? Boolean(token) : undefined;
    return { ...outcome, items, objects, more };
  }

  private async openWatch(step: CacheStepOf<'openWatch'>, predicted?: CacheOutcome): Promise<CacheOutcome> {
    const sourceOf = this.subject.traceSource();
    const query: Query = {
      resourceVersion: this.versions.named(step.resourceVersion),
      resourceVersionMatch: step.sendInitialEvents ? 'NotOlderThan' : '',
      sendInitialEvents: step.sendInitialEvents,
      allowWatchBookmarks: step.bookmarks,
      timeoutSeconds: step.timeoutSeconds,
      ...this.selecting(step.selector),
    };
    this.watches.get(step.id)?.watch.close();
    const watch = await this.subject.watch(query, !step.reads);
    this.watches.set(step.id, { watch, unreadSince: step.reads ? undefined : this.created });
    if (watch.answered === undefined) return { status: 'blocked' };
    const state = (): CacheOutcome => this.stateOf(watch);
    return look(this.detailed ? () => withSource(state(), () => sourceOf(true)) : state, predicted);
  }

  private async pollWatch(id: string, predicted?: CacheOutcome): Promise<CacheOutcome> {
    const { watch, unreadSince } = this.watches.named(id);
    watch.resume();
    const now = (): CacheOutcome => this.stateOf(watch);
    if (unreadSince === undefined) return look(now, predicted);
    let state = await look(now);
    for (let before; before !== state?.events; state = await look(now)) before = state?.events;
    if (typeof state?.events !== 'number') return state;
    return { ...state, events: state.events < this.created - unreadSince ? 'fewer' : 'all' };
  }

  private stateOf(watch: Watch): CacheOutcome {
    if (watch.answered === undefined) return { status: 'blocked' };
    if (!isSuccess(watch.answered)) return this.statusOf(watch.answered);
    const state = { status: watch.answered.status, ...soFar(watch) };
    if (!this.detailed) return state;
    const events = objectEvents(watch).map(({ type, object }) => ({ ...sightingOf(object), type }));
    return { ...state, objects: spell(events) };
  }

  private statusOf(answer: Answer): NonNullable<CacheOutcome> {
    const { status, body, retryAfter } = answer;
    if (isSuccess(answer)) return { status };
    const reason = /"reason": ?"(\w*)"/.exec(body)?.[1] ?? '';
    return { status, reason, retryAfter: retryAfterOf(retryAfter, this.detailed) };
  }
}

async function look(state: () => CacheOutcome, predicted?: CacheOutcome): Promise<CacheOutcome> {
  const { soonest, latest } = HURRIED_LOOK_MS;
  if (predicted === undefined) await sleep(LOOK_MS);
  else {
    await sleep(soonest);
    await waitUntil(() => differences(state(), predicted).length === 0, latest - soonest);
  }
  return state();
}

function sightingOf({ metadata }: KubeObject): Sighting {
  return { object: Number(metadata.name?.split('-')[1]), write: Number(metadata.annotations?.write) };
}
