/** The drill's script on real servers, in the model's three phases: disturb, heal, settle. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command, CommandOf } from '../../../model/commands.ts';
import { faultSeen } from '../../../model/faults/active.ts';
import { MINUTE, SECOND, seconds, type Micros } from '../../../model/kernel/units.ts';
import type { Observation } from '../../../model/observations.ts';
import type { Reply } from '../../../model/protocol.ts';
import type { Setup } from '../../../model/setup.ts';
import { InputError } from '../../io/input-error.ts';
import type { Component, Lab } from '../servers/lab.ts';
import { startBalancer, type Balancer } from './balancer.ts';
import { DrillClock } from './clock.ts';
import { Components } from './components.ts';
import { ControlPlane } from './control-plane.ts';
import { Herd, layoutFor } from './herd.ts';
import type { Read } from './scans.ts';
import { seed } from './seed.ts';

export interface Script {
  readonly setup: Setup;
  readonly seed: number;
  /** Those that run for real. The model's clients stand in for the others. */
  readonly components: readonly Component[];
  /** Waits, and restarts of the one server. */
  readonly commands: readonly Command[];
  readonly duration: Micros;
  /** How long it goes on once the clients have caught up. By default a minute, as in the model. */
  readonly aftermath?: Micros;
  readonly signal?: AbortSignal;
  readonly onTime?: (seconds: number) => void;
}

/** Of a restart, in the terms that the model takes. */
export interface Timing {
  /** From the end of the script's down time until the server began to serve. */
  readonly startup: Micros;
  /** From then until the last built-in cache was warm. */
  readonly fill: Micros;
}

export interface Measurement {
  /** In order of time. */
  readonly observations: readonly Observation[];
  /** The real components' requests and answers. The audit log shows too little of them for the monitors. */
  readonly audited: readonly Observation[];
  readonly endedAt: Micros;
  /** Null when it was interrupted. */
  readonly timing: Timing | null;
  readonly worstLag: Micros;
}

const POLL_MS = 50;
const LONGEST_START = 5 * MINUTE;
const NOT_BEGUN = 'Interrupted before the drill began.';

class Interrupted extends Error {}

export async function measure(lab: Lab, script: Script): Promise<Measurement> {
  await seed(lab, layoutFor(script.setup, script.components), script.signal);
  if (script.signal?.aborted) throw new InputError(NOT_BEGUN);
  const balancer = await startBalancer(lab.apiServer.url);
  lab.workspace.connections.push(balancer);
  return new Run(lab, balancer, script).toEnd();
}

class Run {
  private readonly clock = new DrillClock();
  private readonly marks: Observation[] = [];
  private readonly herd: Herd;
  private readonly components: Components;
  private readonly plane: ControlPlane;
  private second = 0;
  private probe?: Promise<void>;
  private failure?: { error: unknown };
  private restarted = { startup: 0, listenedAt: 0, extraFill: 0 };
  /** The informers' watches a second ago, and since when all of them have had one. */
  private watches = new Set<unknown>();
  private watchingSince: Micros | null = null;
  private healedAt: Micros = 0;

  constructor(
    private readonly lab: Lab,
    balancer: Balancer,
    private readonly script: Script,
  ) {
    const urlFor = (client: string): string =>
      script.setup.bypassBalancer.includes(client) ? lab.apiServer.url : balancer.url;
    this.herd = new Herd(lab, urlFor, this.clock, script);
    this.components = new Components(lab, urlFor, this.clock, script, this.herd.world.fleet);
    this.plane = new ControlPlane(lab, balancer, this.clock, script.setup);
  }

  async toEnd(): Promise<Measurement> {
    const { commands, signal } = this.script;
    try {
      await this.components.started(signal);
      if (signal?.aborted) throw new InputError(NOT_BEGUN);
      await this.herd.start();
      this.clock.start();
      for (const [id, command] of commands.entries()) {
        if (command.type === 'wait') await this.waitUntil(this.clock.now() + seconds(command.seconds));
        else if (command.type === 'restart-apiserver') await this.restart(id, command);
      }
      await this.settle();
      const endedAt = this.clock.now();
      const ofComponents = this.components.finalStates(endedAt);
      this.marks.push(...ofComponents, ...(await this.herd.finalStates(this.healedAt, endedAt)));
      const { startup, listenedAt, extraFill } = this.restarted;
      return this.measurement(endedAt, {
        startup,
        fill: Math.max(extraFill, this.plane.warmAt - listenedAt),
      });
    } catch (error) {
      if (error instanceof Interrupted) return this.measurement(this.clock.now(), null);
      throw error;
    } finally {
      this.herd.stop();
      await this.probe;
    }
  }

  private async restart(id: number, command: CommandOf<'restart-apiserver'>): Promise<void> {
    const { plane, clock } = this;
    const extraFill = seconds(command.extraFillSeconds);
    this.marks.push(faultSeen(clock.now(), id, 'started', command));
    await plane.terminate();
    await this.waitUntil(
      clock.now() + this.script.setup.server.terminationGracePeriod,
      () => plane.hasExited,
    );
    await plane.kill();
    await this.waitUntil(clock.now() + seconds(command.downSeconds));
    const release = extraFill > 0 ? plane.stallFills() : undefined;
    const startedAt = clock.now();
    await plane.start();
    await this.waitUntil(startedAt + LONGEST_START, () => plane.listenedAt !== null);
    const { listenedAt } = plane;
    if (listenedAt === null) throw this.lab.apiServer.child.failure('did not come up again');
    this.restarted = { startup: listenedAt - startedAt, listenedAt, extraFill };
    await this.waitUntil(listenedAt + extraFill);
    release?.();
    this.marks.push(faultSeen(clock.now(), id, 'ended', command));
  }

  private async settle(): Promise<void> {
    const { duration, setup, aftermath = MINUTE } = this.script;
    this.healedAt = this.clock.now();
    this.marks.push({ kind: 'healed', at: this.healedAt });
    this.watchingSince = null;
    const deadline = this.healedAt + setup.convergeWithin;
    const hasLasted = (): boolean => this.watchingSince !== null;
    if (await this.waitUntil(deadline, hasLasted)) {
      const at = Math.max(this.healedAt, this.watchingSince ?? 0);
      this.marks.push({ kind: 'caught-up', at });
      await this.waitUntil(Math.max(duration, at + aftermath));
      await this.waitUntil(Math.max(deadline, this.clock.now() + aftermath), hasLasted);
    } else await this.waitUntil(duration);
  }

  /** Keeps the lab going meanwhile. Returns whether `condition` came true before `deadline`. */
  private async waitUntil(deadline: Micros, condition?: () => boolean | Promise<boolean>): Promise<boolean> {
    for (;;) {
      if (this.script.signal?.aborted) throw new Interrupted();
      if (this.failure) throw this.failure.error;
      this.herd.check();
      await this.plane.supervise();
      if (this.clock.now() >= (this.second + 1) * SECOND) this.tick();
      if (await condition?.()) return true;
      if (this.clock.now() >= deadline) return false;
      await sleep(POLL_MS);
    }
  }

  private tick(): void {
    this.second = Math.floor(this.clock.now() / SECOND);
    const probe = this.plane.probe().catch((error: unknown) => void (this.failure ??= { error }));
    this.probe = Promise.all([this.probe, probe]).then(() => undefined);
    this.plane.sample();
    this.components.supervise();
    // A process that is killed logs no end for its watches.
    if (this.plane.hasExited) this.components.audit.watches.clear();
    this.followWatches();
    this.script.onTime?.(this.second);
  }

  /** A watch counts once it has lasted from one second to the next: an expired one is first answered 200 too. */
  private followWatches(): void {
    const light = this.herd.informers(this.healedAt);
    const watches = [...light, ...this.components.informers()].map(({ watch }) => watch);
    const isCaughtUp =
      watches.every((watch) => watch && this.watches.has(watch)) &&
      light.every(({ unreconciled }) => unreconciled === 0);
    this.watchingSince = isCaughtUp ? (this.watchingSince ?? this.clock.now() - SECOND) : null;
    this.watches = new Set(watches);
  }

  private measurement(endedAt: Micros, timing: Timing | null): Measurement {
    const { herd, components, plane } = this;
    const { observations, catalog } = herd.world;
    const audited = components.replies();
    const light = observations
      .filter((seen): seen is Reply => seen.kind === 'response')
      .map((reply) => {
        const { namespace } = herd.layout.pinnedBy(catalog.selections[reply.request.caller.selection]);
        return { reply, namespace };
      });
    const reads = [...light, ...audited]
      .filter(({ reply: { request, status, cause } }) => {
        const asksForAll =
          request.verb === 'list' || (request.verb === 'watch' && request.resourceVersion <= 0);
        return asksForAll && status !== 429 && cause !== 'refused';
      })
      .map(({ reply, namespace }): Read => ({ request: reply.request, namespace, until: reply.at }));
    const inOrder = (...lists: (readonly Observation[])[]): Observation[] =>
      lists
        .flat()
        .filter(({ at }) => at <= endedAt)
        .sort((one, other) => one.at - other.at);
    return {
      observations: inOrder(
        plane.observations,
        observations,
        components.lives,
        plane.scans(reads),
        this.marks,
      ),
      audited: inOrder(audited.flatMap(({ reply }) => [reply.request, reply])),
      endedAt,
      timing,
      worstLag: herd.worstLag,
    };
  }
}
