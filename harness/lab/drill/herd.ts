/** The model's own clients, on the real clock and with a real HTTP/2 connection for each process. */
import { groupsOf } from '../../../model/apf/identity.ts';
import { clientWorld, informerStates, onClientTimer, receive } from '../../../model/clients/index.ts';
import { reportSteadyRate, startSteady } from '../../../model/clients/index.ts';
import type { ClientTimerKind, ClientWorld, InformerState } from '../../../model/clients/index.ts';
import { informerOf } from '../../../model/clients/informer-state.ts';
import { takeDue, type Clock } from '../../../model/kernel/agenda.ts';
import type { Micros } from '../../../model/kernel/units.ts';
import { sameObjects } from '../../../model/objects/view.ts';
import type { FinalState, Observation } from '../../../model/observations.ts';
import { isWrite, reply, succeeded, type ApiRequest, type Caller } from '../../../model/protocol.ts';
import type { Setup } from '../../../model/setup.ts';
import type { ApiClient, List } from '../servers/client.ts';
import type { Component, Lab } from '../servers/lab.ts';
import { waitUntil } from '../servers/waiting.ts';
import type { DrillClock } from './clock.ts';
import { COMPONENTS } from './components.ts';
import { Holding, revisionOf } from './holding.ts';
import { labCanHold } from './kinds.ts';
import { Layout } from './layout.ts';
import { Wire, type Deliver } from './wire.ts';

const PUMP_MS = 5;
/** How long the last changes may take to reach the watches, once the writers have stopped. */
const LAST_CHANGES_MS = 20_000;

function worldOf(setup: Setup, seed: number, real: readonly string[]): ClientWorld {
  return clientWorld({ ...setup, clients: setup.clients.filter(({ name }) => !real.includes(name)) }, seed);
}

/** Where a herd will look for its objects, which have to be there before it starts. */
export function layoutFor(setup: Setup, real = COMPONENTS): Layout {
  const world = worldOf(setup, 0, real);
  startSteady(world, []);
  return new Layout(setup.resources, world.catalog);
}

export class Herd {
  readonly world: ClientWorld;
  readonly layout: Layout;
  /** The furthest that a client's timer fell behind the clock. */
  worstLag: Micros = 0;
  private readonly wire: Wire;
  private readonly connections = new Map<number, ApiClient>();
  /** By request. `streams` is true of a watch that was answered 200. */
  private readonly open = new Map<number, { hangUp(): void; streams: boolean }>();
  private pump?: NodeJS.Timeout;
  private writing = true;
  private failure?: { error: unknown };

  constructor(
    private readonly lab: Lab,
    private readonly urlFor: (client: string) => string,
    private readonly clock: DrillClock,
    { setup, seed, components }: { setup: Setup; seed: number; components: readonly Component[] },
  ) {
    this.world = worldOf(setup, seed, components);
    this.layout = new Layout(setup.resources, this.world.catalog);
    this.wire = new Wire(this.world, this.layout);
  }

  /** Brings it to the model's steady state: every informer synced, with its watch open. */
  async start(): Promise<void> {
    const { world } = this;
    const lists = await this.listAll();
    const watches = startSteady(world, lists.map(revisionOf));
    reportSteadyRate(world);
    for (const request of watches) {
      const holding = this.selected(lists, request.caller);
      this.wire.holdings.set(request.caller.id, holding);
      informerOf(world, world.fleet.loops[request.caller.id]).view = holding.view();
      const revision = request.resourceVersion;
      world.observations.push({ kind: 'watch-adopted', at: 0, request, server: 0, revision });
      this.send(request, true);
    }
    const isAnswered = ({ id }: ApiRequest): boolean => this.open.get(id)?.streams !== false;
    await waitUntil(() => watches.every(isAnswered), LAST_CHANGES_MS);
    this.pump = setInterval(() => this.turn(), PUMP_MS);
  }

  /** Throws what went wrong in a callback, where nobody could catch it. */
  check(): void {
    if (this.failure) throw this.failure.error;
  }

  informers(healedAt: Micros): InformerState[] {
    return informerStates(this.world, healedAt);
  }

  /** Stops the writers, and compares what each informer was sent with a consistent list. */
  async finalStates(healedAt: Micros, at: Micros): Promise<FinalState[]> {
    this.writing = false;
    const states = new Map<number, FinalState>();
    const isSettled = (state?: FinalState): boolean =>
      !!state?.view && !!state.expected && (!state.watching || sameObjects(state.view, state.expected));
    await waitUntil(async () => {
      const lists = await this.listAll();
      for (const { watch, renewing, ...state } of this.informers(healedAt)) {
        if (isSettled(states.get(state.caller.id))) continue;
        const [watching, expected] = [watch !== null || renewing, this.selected(lists, state.caller).view()];
        states.set(state.caller.id, { kind: 'final-state', at, ...state, watching, expected });
      }
      return [...states.values()].every(isSettled);
    }, LAST_CHANGES_MS);
    return [...states.values()];
  }

  stop(): void {
    clearInterval(this.pump);
    const open = [...this.open.values()];
    this.open.clear();
    for (const { hangUp } of open) hangUp();
    for (const connection of this.connections.values()) connection.close();
  }

  private listAll(): Promise<List[]> {
    return Promise.all(
      this.layout.resources.map(async (resource, index) =>
        labCanHold(resource)
          ? this.lab.admin.json<List>(this.layout.collectionUrl(index))
          : { metadata: {}, items: [] },
      ),
    );
  }

  private selected(lists: readonly List[], caller: Caller): Holding {
    const selection = this.world.catalog.selections[caller.selection];
    return new Holding(
      lists[selection.resource].items.filter((item) => this.layout.selects(selection, item)),
    );
  }

  /** Fires the timers that are due, does `then`, and sends what came of both. */
  private turn(then?: () => void): void {
    const world = this.world as ClientWorld & Clock<ClientTimerKind>;
    const now = this.clock.now();
    try {
      for (let timer = takeDue(world, now); timer !== undefined; timer = takeDue(world, now)) {
        this.worstLag = Math.max(this.worstLag, now - timer.at);
        onClientTimer(world, timer as Parameters<typeof onClientTimer>[1]);
        this.passOn();
      }
      world.now = now;
      then?.();
      this.passOn();
    } catch (error) {
      this.failure ??= { error };
    }
  }

  private passOn(): void {
    for (const sent of this.world.outbox.splice(0)) {
      if (sent.kind === 'hang-up') this.hangUp(sent.request);
      else if (this.writing || !isWrite(sent.verb)) {
        this.world.observations.push(sent);
        this.send(sent, false);
      }
    }
  }

  private send(request: ApiRequest, adopted: boolean): void {
    const deliver: Deliver = (make) => {
      if (!this.open.has(request.id)) return;
      this.turn(() => {
        const entry = this.open.get(request.id);
        if (entry === undefined) return;
        const message = make();
        const opens = message.kind === 'response' && request.verb === 'watch' && succeeded(message);
        entry.streams ||= opens;
        if (message.kind === 'watch-end' || (message.kind === 'response' && !opens))
          this.open.delete(request.id);
        if (opens && adopted) return;
        this.world.observations.push(message);
        receive(this.world, message);
      });
    };
    const hangUp = this.wire.send(this.connectionOf(request.caller), request, deliver);
    this.open.set(request.id, { hangUp, streams: false });
  }

  private hangUp(request: ApiRequest): void {
    const entry = this.open.get(request.id);
    if (entry === undefined) return;
    this.open.delete(request.id);
    entry.hangUp();
    const at = this.world.now;
    const end: Observation = entry.streams
      ? { kind: 'watch-end', at, request, how: 'hung-up', status: 0, cause: '' }
      : reply(at, request, 0, { status: 0, cause: 'hung-up' });
    this.world.observations.push(end);
  }

  private connectionOf({ client, process, user, groups }: Caller): ApiClient {
    const identity = { name: user, groups: groupsOf(user, groups) };
    const connection =
      this.connections.get(process) ?? this.lab.connect(identity, { url: this.urlFor(client), wide: true });
    this.connections.set(process, connection);
    return connection;
  }
}
