/** The lab's apiserver and etcds in a drill: restarting the one, and observing them all from outside. */
import { statSync } from 'node:fs';
import { MILLISECOND, SECOND, type Micros } from '../../../model/kernel/units.ts';
import type { Observation, Scan, ServerSeen } from '../../../model/observations.ts';
import type { ResourceSetup, Setup } from '../../../model/setup.ts';
import { keyPrefix } from '../servers/etcd-calls.ts';
import type { Store } from '../servers/etcd.ts';
import type { Lab } from '../servers/lab.ts';
import type { Undo } from '../servers/tap.ts';
import type { Balancer } from './balancer.ts';
import type { DrillClock } from './clock.ts';
import { labCanHold } from './kinds.ts';
import { scansOf, type Read } from './scans.ts';

/** What a probe and a supervisor allow, as in the model. */
const PROBE_TIMEOUT_MS = 15_000;
const READINESS_FAILURES = 3;
const DRAIN_TIME = SECOND;

/** From 1.31 a real server stays unready while this cache is cold, and exits after a minute of it. */
export const NEVER_STALLED = ['services'];

export class ControlPlane {
  readonly observations: Observation[] = [];
  /** When the last built-in cache turned warm. */
  warmAt: Micros = 0;
  private readonly resources: readonly ResourceSetup[];
  /** The cold caches, each with the number of calls that its tap had seen when it turned cold. */
  private readonly cold = new Map<ResourceSetup, number>();
  private state: ServerSeen['state'] = 'ready';
  private probing = false;
  private failedProbes = 0;

  constructor(
    private readonly lab: Lab,
    private readonly balancer: Balancer,
    private readonly clock: DrillClock,
    private readonly setup: Setup,
  ) {
    this.resources = setup.resources.filter(labCanHold);
    for (const { name: resource, servedBy, cached, store } of this.resources) {
      const { name } = setup.stores[store];
      this.observations.push({ kind: 'resource', at: 0, resource, servedBy, cached, store: name });
    }
  }

  /** From the signal until the model's server is gone. A real one would wait a minute for open watches. */
  get stopTime(): Micros {
    const { shutdownDelay, shutdownWatchGracePeriod } = this.setup.server;
    return shutdownDelay + Math.max(DRAIN_TIME, shutdownWatchGracePeriod);
  }

  async stop(): Promise<void> {
    await this.balancer.admit(false);
    this.report('unready');
    this.state = 'down';
    await this.lab.apiServer.child.stop(this.stopTime / MILLISECOND);
    this.report('down', 'restarted');
    for (const resource of this.resources.filter(({ cached }) => cached)) {
      this.cold.set(resource, this.etcdOf(resource.store).tap.calls.length);
      const at = this.clock.now();
      this.observations.push({ kind: 'cache', at, server: 0, resource: resource.name, state: 'cold' });
    }
  }

  /** Each fill reads etcd at once, but gets its answer only when this is undone. */
  stallFills(): Undo {
    const undos = this.resources
      .filter(({ name }) => !NEVER_STALLED.includes(name))
      .map((resource) => this.etcdOf(resource.store).tap.stallFill(prefixOf(resource)));
    return () => undos.forEach((undo) => undo());
  }

  /** Whether the new process has done all but fill its caches, which is when the model's begins to listen. */
  async hasStarted(): Promise<boolean> {
    this.lab.apiServer.child.checkRunning();
    const status = await this.ask('/readyz?exclude=poststarthook/storage-readiness');
    if (status !== 0 && this.state === 'down') this.report('up');
    return status === 200;
  }

  /** Call it once a second. */
  async probe(): Promise<void> {
    if (this.state === 'down' || this.probing) return;
    this.lab.apiServer.child.checkRunning();
    this.probing = true;
    const [before, passes] = [this.state, (await this.ask('/readyz')) === 200];
    this.probing = false;
    this.failedProbes = passes ? 0 : this.failedProbes + 1;
    const changes = before === 'ready' ? this.failedProbes >= READINESS_FAILURES : passes;
    if (!changes || this.state !== before) return;
    this.report(passes ? 'ready' : 'unready');
    await this.balancer.admit(passes);
  }

  /** Call it once a second. */
  sample(): void {
    // A cache opens its watch on etcd as soon as it is ready.
    for (const [resource, since] of this.cold) {
      const calls = this.etcdOf(resource.store).tap.calls.slice(since);
      const watch = calls.find(({ method, key }) => method === 'Watch' && key === prefixOf(resource));
      if (watch === undefined) continue;
      const at = this.clock.at(watch.at);
      this.cold.delete(resource);
      if (resource.servedBy === 'built-in') this.warmAt = Math.max(this.warmAt, at);
      this.observations.push({ kind: 'cache', at, server: 0, resource: resource.name, state: 'warm' });
    }
    // The lab has one second etcd, however many stores the overrides name.
    const stores = this.setup.stores.slice(0, 2).map(({ name }, store) => {
      const { calls } = this.etcdOf(store).tap;
      const write = calls.findLast(({ method, answeredAt }) => method === 'Txn' && answeredAt !== null);
      const latency = write?.answeredAt ? (write.answeredAt - write.at) * MILLISECOND : null;
      const fileBytes = statSync(this.etcdOf(store).databaseFile).size;
      return { name, requests: calls.length, latency, fileBytes };
    });
    this.observations.push({ kind: 'sample', at: this.clock.now(), servers: [], stores });
  }

  scans(reads: readonly Read[]): Scan[] {
    return this.resources.flatMap((resource) => {
      const prefix = prefixOf(resource);
      const calls = this.etcdOf(resource.store).tap.calls.filter(({ key }) => key.startsWith(prefix));
      const fill = calls.findLast((call) => call.reads === 'fill' && call.key === prefix && call.keys > 0);
      const collection = Math.max(resource.objects, fill?.keysInRange ?? 0);
      const store = this.setup.stores[resource.store].name;
      const ranges = calls
        .map((call) => ({ ...call, at: this.clock.at(call.at) }))
        .filter(({ at }) => at >= 0);
      return scansOf({ prefix, resource: resource.name, store, collection }, ranges, reads);
    });
  }

  private async ask(url: string): Promise<number> {
    return (await this.lab.admin.request(url, { timeoutMs: PROBE_TIMEOUT_MS })).status;
  }

  private report(state: ServerSeen['state'], reason: ServerSeen['reason'] = ''): void {
    this.state = state;
    this.observations.push({ kind: 'server', at: this.clock.now(), server: 0, state, reason });
  }

  private etcdOf(store: number): Store {
    return (store > 0 && this.lab.eventsEtcd) || this.lab.etcd;
  }
}

function prefixOf({ name, servedBy }: ResourceSetup): string {
  return keyPrefix(name, { custom: servedBy === 'crd' });
}
