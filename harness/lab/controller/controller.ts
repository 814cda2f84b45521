/** One process of the controller under test, with its traffic. */
import type { Micros } from '../../../model/kernel/units.ts';
import type { Child } from '../servers/workspace.ts';
import type { Bench, CheckFailure, Condition } from './bench.ts';
import { notWatching, type Informer } from './informers.ts';
import { leasesHeld } from './leases.ts';
import { now, type Exchange } from './proxy/exchange.ts';
import type { Interceptor } from './proxy/proxy.ts';

export class Controller {
  readonly exchanges: readonly Exchange[];
  readonly child: Child;
  /** Of the latest try, if that got as far as the check. */
  checkFailure: CheckFailure | null = null;

  constructor(
    readonly bench: Bench,
    intercept?: Interceptor,
  ) {
    this.exchanges = bench.proxy.record(intercept);
    this.child = bench.launcher.start(bench.test.command);
  }

  /** Waits for the condition, or for it to exit. Says whether the condition came true while it ran. */
  async until(condition: Condition, timeout: Micros): Promise<boolean> {
    const met = await this.bench.waitFor(() => this.child.exit !== null || condition(), timeout);
    return met && this.child.exit === null;
  }

  converges(informers: readonly Informer[], timeout: Micros): Promise<boolean> {
    return this.until(async () => {
      const watching = notWatching(informers, this.exchanges, now()).length === 0;
      this.checkFailure = watching ? await this.bench.runCheck() : null;
      return watching && this.checkFailure === null;
    }, timeout);
  }

  /** Also gives up its leases, so that the next process need not wait for them to run out. */
  async stop(): Promise<void> {
    const { lab, launcher, proxy } = this.bench;
    await launcher.stop(this.child);
    proxy.cut('reset', () => true);
    const body = { spec: { holderIdentity: '', renewTime: '2000-01-01T00:00:00.000000Z' } };
    for (const url of leasesHeld(this.exchanges)) await lab.admin.request(url, { method: 'PATCH', body });
  }
}
