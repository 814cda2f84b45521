/** The lab's apiserver and etcds in a drill: restarting the one, and observing them all from outside. */
import { readFileSync, statSync } from 'node:fs';
import { downTimeAfter } from '../../../model/apiserver/lifecycle.ts';
import { MILLISECOND, NEVER, type Micros } from '../../../model/kernel/units.ts';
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
import { UsageWatch } from './usage.ts';

/** What a probe allows, as in the model. */
const PROBE_TIMEOUT_MS = 15_000;
const READINESS_FAILURES = 3;
/** What its log says as it begins to serve, which a busy server is slow to show in any other way. */
const SERVING = 'Serving securely';
const FATAL_HOOK = '"start-service-ip-repair-controllers" failed';

export class ControlPlane {
  readonly observations: Observation[] = [];
  /** Of the first process after the restart: when it began to serve, and when its last built-in cache turned warm. */
  listenedAt: Micros | null = null;
  warmAt: Micros = 0;
  private readonly resources: readonly ResourceSetup[];
  /** The cold caches, each with the number of calls that its tap had seen when it turned cold. */
  private readonly cold = new Map<ResourceSetup, number>();
  private state: ServerSeen['state'] | 'starting' = 'ready';
  private readonly usage: UsageWatch;
  private terminating = false;
  private crashes = 0;
  /** When the supervisor starts a process that has crashed. */
  private startsAt: Micros = NEVER;
  private releaseFills?: Undo;
  private probing = false;
  private failedProbes = 0;

  constructor(
    private readonly lab: Lab,
    private readonly balancer: Balancer,
    private readonly clock: DrillClock,
    private readonly setup: Setup,
  ) {
    this.usage = new UsageWatch(lab.apiServer, setup.server.memoryBytes);
    this.resources = setup.resources.filter(labCanHold);
    for (const { name: resource, servedBy, cached, store } of this.resources) {
      const { name } = setup.stores[store];
      this.observations.push({ kind: 'resource', at: 0, resource, servedBy, cached, store: name });
    }
  }

  get hasExited(): boolean {
    return this.lab.apiServer.child.exit !== null;
  }

  /** Sends SIGTERM. */
  async terminate(): Promise<void> {
    this.terminating = true;
    await this.balancer.admit(false);
    this.lab.apiServer.child.signal('SIGTERM');
  }

  /** Ends a process that is terminating, if it is still there. */
  async kill(): Promise<void> {
    await this.lab.apiServer.child.stop();
    this.startsAt = NEVER;
    await this.onExit('restarted');
    this.terminating = false;
  }

  /** Each fill reads etcd at once, but gets its answer only when this is undone, or the process has ended. */
  stallFills(): Undo {
    const undos = this.resources.map((resource) =>
      this.etcdOf(resource.store).tap.stallFill(prefixOf(resource)),
    );
    this.releaseFills = () => undos.forEach((undo) => undo());
    return this.releaseFills;
  }

  async start(): Promise<void> {
    this.startsAt = NEVER;
    await this.lab.apiServer.start([]);
    this.state = 'starting';
  }

  /** Call it often. A process that its own hook or its memory has ended is started again, as a kubelet would. */
  async supervise(): Promise<void> {
    if (this.clock.now() >= this.startsAt) await this.start();
    if (this.state === 'starting' && this.hasLogged(SERVING)) {
      this.report('up');
      this.listenedAt ??= this.clock.now();
    }
    const isOverLimit = this.usage.isOverLimit();
    if (isOverLimit) await this.lab.apiServer.child.stop();
    if (this.state === 'down' || !(isOverLimit || (this.hasExited && !this.terminating))) return;
    if (!isOverLimit && !this.hasLogged(FATAL_HOOK)) this.lab.apiServer.child.checkRunning();
    this.startsAt = this.clock.now() + downTimeAfter(this.crashes++);
    await this.onExit(isOverLimit ? 'out-of-memory' : 'startup-hook');
  }

  private hasLogged(words: string): boolean {
    return readFileSync(this.lab.apiServer.child.logFile).includes(words);
  }

  private async onExit(reason: ServerSeen['reason']): Promise<void> {
    if (this.state === 'ready') this.report('unready');
    this.report('down', reason);
    this.releaseFills?.();
    for (const resource of this.resources.filter(({ cached }) => cached)) {
      const at = this.clock.now();
      if (!this.cold.has(resource))
        this.observations.push({ kind: 'cache', at, server: 0, resource: resource.name, state: 'cold' });
      this.cold.set(resource, this.etcdOf(resource.store).tap.calls.length);
    }
    await this.balancer.admit(false);
  }

  /** Call it once a second. */
  async probe(): Promise<void> {
    if (this.state === 'down' || this.state === 'starting' || this.probing) return;
    this.probing = true;
    const before = this.state;
    const { status } = await this.lab.admin.request('/readyz', { timeoutMs: PROBE_TIMEOUT_MS });
    this.probing = false;
    if (this.state !== before) return;
    const passes = status === 200;
    this.failedProbes = passes ? 0 : this.failedProbes + 1;
    if (before === 'ready' ? this.failedProbes < READINESS_FAILURES : !passes) return;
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
      if (resource.servedBy === 'built-in' && this.crashes === 0) this.warmAt = Math.max(this.warmAt, at);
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
    this.observations.push({ kind: 'sample', at: this.clock.now(), servers: this.usage.sample(), stores });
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
