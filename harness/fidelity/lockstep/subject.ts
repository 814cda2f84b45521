/** One namespace's pods or events on a real server, and the state of their watch cache. */
import { setTimeout as sleep } from 'node:timers/promises';
import { MILLISECOND } from '../../../model/kernel/units.ts';
import { nodeName } from '../../../model/objects/select.ts';
import { BLOCKED_AFTER } from '../conformance/cache-lab.ts';
import { objectName } from '../conformance/cache-objects.ts';
import type { Answer, KubeObject, Watch } from '../../lab/servers/client.ts';
import { keyPrefix, type EtcdCall } from '../../lab/servers/etcd-calls.ts';
import type { Lab } from '../../lab/servers/lab.ts';
import { queryText, type Query } from '../../lab/servers/query.ts';
import type { Undo } from '../../lab/servers/tap.ts';
import { waitUntil } from '../../lab/servers/waiting.ts';

const BLOCKED_AFTER_MS = BLOCKED_AFTER / MILLISECOND;
const PATIENCE_MS = 120_000;
/** A cache whose etcd watch cannot resume begins to fill a second later. */
const REFILL_BEGUN_MS = 1_500;
const REFILL_MISSED_MS = 10_000;
const READY_BUT_FOR_CACHES = '/readyz?exclude=poststarthook/storage-readiness';
/** From 1.35 the server's own informers wait for the caches too. */
const READY_BUT_FOR_INFORMERS = `${READY_BUT_FOR_CACHES}&exclude=informer-sync`;

export function versionOf({ body }: Answer): number {
  return Number((JSON.parse(body) as KubeObject).metadata.resourceVersion);
}

export class Subject {
  /** The etcd keys of the resource, in every namespace. */
  readonly prefix: string;
  private release: Undo | undefined;
  private resume: Undo | undefined;

  private constructor(
    readonly lab: Lab,
    readonly resource: 'pods' | 'events',
    readonly namespace: string,
  ) {
    this.prefix = keyPrefix(resource);
  }

  /** In a namespace of its own. */
  static async open(lab: Lab, resource: Subject['resource'] = 'pods'): Promise<Subject> {
    const body = { metadata: { generateName: 'subject-' } };
    const { metadata } = await lab.admin.json('/api/v1/namespaces', { method: 'POST', body });
    return new Subject(lab, resource, metadata.name ?? '');
  }

  url(query: Query = {}, object?: number): string {
    const name = object === undefined ? '' : `/${objectName(object)}`;
    return `/api/v1/namespaces/${this.namespace}/${this.resource}${name}?${queryText(query)}`;
  }

  /** Null when it is blocked. */
  async read(query: Query, object?: number): Promise<Answer | null> {
    const answer = await this.lab.admin.request(this.url(query, object), { timeoutMs: BLOCKED_AFTER_MS });
    return answer.failure === 'client-timeout' ? null : answer;
  }

  /** Returns once it is answered, or counts as blocked. */
  async watch(query: Query, paused = false): Promise<Watch> {
    const watch = this.lab.admin.watch(this.url({ ...query, watch: true }), { paused });
    await Promise.race([watch.answer, sleep(BLOCKED_AFTER_MS, null, { ref: false })]);
    return watch;
  }

  create(object: number, { node = 0, write = 0, bytes = 0 } = {}): Promise<Answer> {
    const metadata = {
      name: objectName(object),
      labels: { app: 'probe', odd: String(object % 2 === 1) },
      annotations: { write: String(write), padding: 'x'.repeat(bytes) },
    };
    const body =
      this.resource === 'pods'
        ? { metadata, spec: { nodeName: nodeName(node), containers: [{ name: 'main', image: 'none' }] } }
        : { metadata, involvedObject: { kind: 'Pod', namespace: this.namespace, name: nodeName(node) } };
    return this.lab.admin.request(this.url(), { method: 'POST', body });
  }

  update(object: number, write: number): Promise<Answer> {
    const body = { metadata: { annotations: { write: String(write) } } };
    return this.lab.admin.request(this.url({}, object), { method: 'PATCH', body });
  }

  /** Without an object, all of them. */
  delete(object?: number): Promise<Answer> {
    return this.lab.admin.request(this.url({}, object), {
      method: 'DELETE',
      body: { gracePeriodSeconds: 0 },
    });
  }

  /** A write to another resource. Returns its revision. */
  async writeOther(): Promise<number> {
    const body = { metadata: { annotations: { written: String(performance.now()) } } };
    const url = `/api/v1/namespaces/${this.namespace}`;
    return Number((await this.lab.admin.json(url, { method: 'PATCH', body })).metadata.resourceVersion);
  }

  async compact(by: 'apiserver' | 'etcd'): Promise<void> {
    await this.lab.etcd.compact({ revision: await this.writeOther(), publish: by === 'apiserver' });
  }

  /** Gives a function that says who answered a request sent after this call. */
  traceSource(): (served: boolean) => 'etcd' | 'cache' | 'none' {
    const calls = this.callsFromNow();
    const reachesObjects = ({ key, reads, method }: EtcdCall): boolean =>
      key.startsWith(`${this.prefix}${this.namespace}/`) &&
      (method === 'Watch' || reads === 'one' || reads === 'many');
    return (served) => (calls().some(reachesObjects) ? 'etcd' : served ? 'cache' : 'none');
  }

  holdFill(): void {
    this.release ??= this.lab.etcd.tap.holdFill(this.prefix);
  }

  async releaseFill(): Promise<void> {
    this.release?.();
    this.release = undefined;
    await this.awaitCache();
  }

  stallWatch(): void {
    this.resume ??= this.lab.etcd.tap.stallWatches(this.prefix);
  }

  resumeWatch(): void {
    this.resume?.();
    this.resume = undefined;
  }

  /** Until the cache has a write, unless it is being kept from it. */
  async awaitVersion(resourceVersion: number): Promise<void> {
    if (this.resource !== 'pods' || this.resume !== undefined || this.isHeld()) return;
    await this.lab.admin.request(this.url({ resourceVersion }, 0));
  }

  /** When the latest fill began, by `performance.now()`. */
  fillBegan(): number {
    return this.latestFill()?.at ?? 0;
  }

  async restart(): Promise<void> {
    await this.lab.apiServer.child.stop();
    this.resumeWatch();
    const since = performance.now();
    await this.lab.apiServer.start([this.release ? READY_BUT_FOR_INFORMERS : READY_BUT_FOR_CACHES]);
    if (this.resource === 'pods') await this.await('did not fill its cache', () => this.fillBegan() > since);
    await this.awaitCache();
  }

  /** Returns when the server has connected again. With `settles`, when any refill is over or held, too. */
  async cutWatch(settles: boolean): Promise<void> {
    const calls = this.callsFromNow();
    this.lab.etcd.tap.cutWatches(this.prefix);
    this.resumeWatch();
    if (this.isHeld() || this.resource !== 'pods') return;
    await this.await('did not watch etcd again', () => calls().some((call) => this.isEtcdWatch(call)));
    if (!settles) return;
    await sleep(REFILL_BEGUN_MS);
    await this.awaitCache();
  }

  /** Leaves a newly filled cache with no history, as a restart would, for a fraction of the work. */
  async refill(): Promise<void> {
    if (this.resource !== 'pods') return;
    await this.awaitCache();
    const since = performance.now();
    // Word of etcd's progress may reach the watch before the cut, and then it can resume.
    await this.await('did not fill its cache again', async () => {
      await this.writeOther();
      await this.compact('etcd');
      await this.cutWatch(false);
      return waitUntil(() => this.fillBegan() > since, REFILL_MISSED_MS);
    });
    await this.awaitCache();
  }

  /** Until the cache is ready and watches etcd, or its fill is being held. */
  private async awaitCache(): Promise<void> {
    if (this.resource !== 'pods') return;
    const watches = (): boolean =>
      (this.lab.etcd.tap.calls.findLast((call) => this.isEtcdWatch(call))?.at ?? 0) > this.fillBegan();
    await this.await('did not warm its cache', async () => this.isHeld() || (watches() && this.isReady()));
  }

  /** No release lets etcd answer this list. */
  private async isReady(): Promise<boolean> {
    const { status } = await this.lab.admin.request(this.url({ resourceVersion: 1 }), { timeoutMs: 2_000 });
    return status === 200;
  }

  private async await(failure: string, condition: () => boolean | Promise<boolean>): Promise<void> {
    if (await waitUntil(condition, PATIENCE_MS)) return;
    throw this.lab.apiServer.child.failure(`${failure} in ${PATIENCE_MS / 1000} s`);
  }

  private callsFromNow(): () => EtcdCall[] {
    const { calls } = this.lab.etcd.tap;
    const mark = calls.length;
    return () => calls.slice(mark);
  }

  /**
   * Two other reads have pages of the same size: the server's periodic check of its cache, at a given
   * revision, and the deletion of a collection, in one namespace.
   */
  private latestFill(): EtcdCall | undefined {
    return this.lab.etcd.tap.calls.findLast(
      ({ reads, key, revision }) => reads === 'fill' && revision === 0 && key === this.prefix,
    );
  }

  private isHeld(): boolean {
    return this.release !== undefined && this.latestFill()?.answeredAt === null;
  }

  private isEtcdWatch({ method, key, answeredAt }: EtcdCall): boolean {
    return method === 'Watch' && key === this.prefix && answeredAt !== null;
  }
}
