/** One run under way: the controller, and the objects that change around it. */
import { MILLISECOND, SECOND, type Micros } from '../../../model/kernel/units.ts';
import type { Bench } from './bench.ts';
import { Changer } from './changer.ts';
import { Controller } from './controller.ts';
import type { Survey } from './healthy-run.ts';
import type { Injector } from './injector.ts';
import { BOOKKEEPING, isWork, now, type Asked, type Exchange } from './proxy/exchange.ts';
import type { Injection } from './proxy/relay.ts';
import { collectGarbage } from './state/garbage.ts';
import { takeSnapshot, urlOf, type Resource, type Snapshot, type Stored } from './state/snapshot.ts';
import { existsAtFirst, printSteps, PROBES, type Change } from './steps.ts';

export interface Happening {
  readonly at: Micros;
  readonly text: string;
}

/** A controller that has written nothing for this long is at rest. */
export const REST = SECOND;
/** Some libraries take a watch that ends within 2 s for a failure, which is another fault's business. */
const HEALTHY_AGE = 2200 * MILLISECOND;
const RESTS_WITHIN = 5 * SECOND;
const LOOK = { soonest: 250 * MILLISECOND, latest: 3 * SECOND };
const CLEANS_UP_WITHIN = 60 * SECOND;

export class Stage {
  readonly controller: Controller;
  readonly happenings: Happening[] = [];
  /** When a closed port was opened again. */
  readonly reopenings: Micros[] = [];
  /** Each with the moment at which its fault began. */
  readonly injectors = new Map<Injector, Micros>();
  /** To look at, beyond what it watches and writes. */
  alsoLooksAt: readonly Resource[] = [];
  private changer: Changer;
  private collectedAt: Micros = 0;
  private seen: { at: Micros; snapshot: Snapshot | null } = { at: -Infinity, snapshot: null };

  constructor(
    readonly bench: Bench,
    public survey: Survey,
  ) {
    this.controller = new Controller(bench, (asked) => this.intercept(asked));
    this.changer = new Changer(bench.lab.admin, survey.targets);
  }

  /** For the first run, which finds out what the others know from their start. */
  learn(survey: Survey): void {
    this.survey = survey;
    this.changer = new Changer(this.bench.lab.admin, survey.targets);
  }

  note(text: string, at = now()): void {
    this.happenings.push({ at, text });
  }

  async createProbes(): Promise<void> {
    for (const target of PROBES.filter(existsAtFirst)) await this.changer.make({ verb: 'create', target });
  }

  async change(changes: readonly Change[]): Promise<void> {
    for (const change of changes) {
      this.note(printSteps([change]));
      await this.changer.make(change);
    }
  }

  async touch(written: readonly Asked[]): Promise<void> {
    for (const url of new Set(written.map((asked) => urlOf(asked, asked.namespace, asked.name))))
      await this.changer.touch(url);
  }

  isHealthy(): boolean {
    return this.controller.notWatching(this.survey.informers, HEALTHY_AGE).length === 0;
  }

  /** Starts it if need be, and waits until it holds its watches and has done its work. */
  async ready(timeout: Micros): Promise<boolean> {
    if (!this.controller.hasStarted) await this.controller.start();
    if (!(await this.controller.until(() => this.isHealthy(), timeout))) return false;
    await this.rest();
    return this.controller.isRunning();
  }

  /** Some controllers never rest, so this does not wait long. */
  async rest(quiet = REST): Promise<void> {
    await this.controller.until(
      async () => (await this.look()) !== null && this.isAtRest(quiet),
      RESTS_WITHIN + quiet,
    );
  }

  isAtRest(quiet = REST): boolean {
    return now() - this.lastStirredAt() >= quiet;
  }

  /** The objects, once garbage is collected. Null while they may be changing by our own hand. */
  async look(): Promise<Snapshot | null> {
    const age = now() - this.seen.at;
    const isCurrent = this.seen.snapshot !== null && this.seen.at > this.lastStirredAt();
    if (age < (isCurrent ? LOOK.latest : LOOK.soonest)) return isCurrent ? this.seen.snapshot : null;
    const { admin } = this.bench.lab;
    await this.changer.catchUp();
    const at = now();
    const touched = [
      ...this.survey.informers.map(({ asked }) => asked),
      ...this.survey.written,
      ...this.work().map(({ asked }) => asked),
    ];
    const snapshot = await takeSnapshot(
      admin,
      [...this.alsoLooksAt, ...touched].filter(({ resource }) => !BOOKKEEPING.test(resource)),
    );
    const collected = snapshot !== null && (await collectGarbage(admin, snapshot));
    if (collected) this.collectedAt = now();
    this.seen = { at, snapshot: collected ? null : snapshot };
    return this.seen.snapshot;
  }

  /** Lets it undo what it did outside the cluster, where `--converged` would find it in the next run. */
  async cleanUp(): Promise<void> {
    const { bench, controller, survey } = this;
    if (bench.test.converged === undefined || !controller.hasStarted) return;
    this.injectors.clear();
    if (controller.process.exit !== null || controller.notWatching(survey.informers).length > 0) {
      await controller.start();
      await this.ready(bench.test.startTimeout);
    }
    for (const [target, [specimen]] of survey.targets) {
      const isProbe = PROBES.some((probe) => probe === target);
      const own = isProbe
        ? undefined
        : (JSON.parse((await bench.lab.admin.request(specimen.url)).body) as Stored);
      if (isProbe || own?.metadata.finalizers) await this.changer.make({ verb: 'delete', target });
    }
    const isClean = (snapshot: Snapshot | null): boolean =>
      snapshot?.every(({ items }) => items.every(({ metadata }) => !metadata.deletionTimestamp)) ?? false;
    await controller.until(
      async () => this.isAtRest(isClean(await this.look()) ? REST / 2 : RESTS_WITHIN),
      CLEANS_UP_WITHIN,
    );
  }

  private work(): Exchange[] {
    return this.controller.exchanges.filter(({ asked }) => isWork(asked));
  }

  private lastStirredAt(): Micros {
    const ours = Math.max(this.changer.lastAt, this.collectedAt);
    return this.work().reduce((last, { answer }) => Math.max(last, answer?.at ?? now()), ours);
  }

  private intercept(asked: Asked): Injection | null {
    for (const [injector, beganAt] of this.injectors) {
      const injection = injector.intercept(asked, now(), () =>
        this.controller.exchanges.filter(({ at }) => at >= beganAt),
      );
      if (injection !== null) return injection;
    }
    return null;
  }
}

/** The cluster is as it was afterwards, and the controller is gone however `use` ends. */
export function onStage<Value>(
  bench: Bench,
  survey: Survey,
  use: (stage: Stage) => Promise<Value>,
): Promise<Value> {
  return bench.leavingNoTrace(async () => {
    const stage = new Stage(bench, survey);
    try {
      await bench.warmCaches(survey.informers.map(({ asked }) => asked));
      const value = await use(stage);
      await stage.cleanUp();
      return value;
    } finally {
      await stage.controller.stop();
    }
  });
}
