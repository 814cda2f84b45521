/** The controller under test in one run: its processes, one after another, and their traffic. */
import { SECOND, type Micros } from '../../../model/kernel/units.ts';
import { LEASES } from '../../config/cluster/built-in-resources.ts';
import type { Child, Exit } from '../servers/workspace.ts';
import type { Bench, Condition, Seat } from './bench.ts';
import { notWatching, type Informer } from './informers.ts';
import { leasesHeld, wasCutOffFromLease } from './leases.ts';
import { now, type Exchange } from './proxy/exchange.ts';
import type { Interceptor } from './proxy/proxy.ts';

export interface Process extends Seat {
  readonly id: number;
  readonly seat: number;
  readonly child: Child;
  exit: (Exit & { readonly at: Micros }) | null;
}

const RELEASED = { spec: { holderIdentity: '', renewTime: '2000-01-01T00:00:00.000000Z' } };

export class Controller {
  readonly exchanges: Exchange[] = [];
  /** When the server last came back. From then on, a leader that exits for want of its lease is started again, as a pod is. */
  serverBackAt?: Micros;
  /** When such a leader exited. */
  readonly stepDowns: Micros[] = [];
  private readonly processes = new Set<Process>();
  private launched = 0;
  private active?: Process;

  constructor(
    readonly bench: Bench,
    private readonly intercept?: Interceptor,
  ) {}

  get hasStarted(): boolean {
    return this.active !== undefined;
  }

  /** The one that is meant to do the work. */
  get process(): Process {
    if (this.active === undefined) throw new Error('the controller has not been started');
    return this.active;
  }

  exchangesOf({ id }: Process = this.process): Exchange[] {
    return this.exchanges.filter(({ process }) => process === id);
  }

  notWatching(informers: readonly Informer[], age?: Micros): Informer[] {
    return notWatching(informers, this.exchangesOf(), now(), age);
  }

  /** In place of the one that runs. */
  async start(): Promise<void> {
    await this.stop();
    this.active = await this.launch(this.active?.seat ?? 0);
  }

  /** Starts a second replica, and kills the first once that has asked for the lease. False if it never does. */
  async failOver(): Promise<boolean> {
    const standby = await this.launch(1 - this.process.seat);
    const asks = (): boolean => this.exchangesOf(standby).some(({ asked }) => asked.resource === LEASES);
    await this.until(() => standby.exit !== null || asks(), 2 * this.bench.test.startTimeout);
    // A replica that finds its port taken may exit a moment later.
    await this.until(() => standby.exit !== null, 2 * SECOND);
    const standsBy = asks() && standby.exit === null && this.process.exit === null;
    await this.kill(standsBy ? this.process : standby);
    if (standsBy) this.active = standby;
    return standsBy;
  }

  /** Waits for the condition, or for it to exit. Says whether the condition came true while it ran. */
  async until(condition: Condition, timeout: Micros): Promise<boolean> {
    const met = await this.bench.waitFor(async () => !(await this.isRunning()) || condition(), timeout);
    return met && this.isRunning();
  }

  async isRunning(): Promise<boolean> {
    const { exit } = this.process;
    if (exit === null) return true;
    const backAt = this.serverBackAt;
    if (backAt === undefined || !wasCutOffFromLease(this.exchangesOf(), exit.at, backAt)) return false;
    this.stepDowns.push(exit.at);
    await this.start();
    return true;
  }

  /** Also gives up its leases, so that the next process need not wait for them to run out. */
  async stop(): Promise<void> {
    for (const process of this.processes) await this.kill(process);
    for (const url of leasesHeld(this.exchanges))
      await this.bench.lab.admin.request(url, { method: 'PATCH', body: RELEASED });
  }

  private async launch(seat: number): Promise<Process> {
    const { proxy, launcher } = await this.bench.seat(seat);
    const id = this.launched++;
    proxy.record(this.intercept, this.exchanges, id);
    const process: Process = {
      id,
      seat,
      proxy,
      launcher,
      child: launcher.start(this.bench.test.command),
      exit: null,
    };
    void process.child.exited.then((how) => (process.exit = { ...how, at: now() }));
    this.processes.add(process);
    return process;
  }

  private async kill(process: Process): Promise<void> {
    await process.launcher.stop(process.child);
    process.proxy.cut('reset', () => true);
    this.processes.delete(process);
  }
}
