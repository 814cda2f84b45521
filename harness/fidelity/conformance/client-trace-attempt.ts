/** One run of the simulator's client against the stand-in, summed up as the recorder summed up a real one. */
import { clientWorld, informerStates, onClientTimer, receive } from '../../../model/clients/index.ts';
import { restartClients, startSteady } from '../../../model/clients/index.ts';
import type { ClientTimerKind, ClientWorld } from '../../../model/clients/index.ts';
import type { Profile } from '../../../model/clients/profile.ts';
import { takeDue, type Timer } from '../../../model/kernel/agenda.ts';
import { MILLISECOND, NEVER, SECOND, seconds, type Micros } from '../../../model/kernel/units.ts';
import { sameObjects } from '../../../model/objects/view.ts';
import type { Message } from '../../../model/protocol.ts';
import type { ClientSetup, Setup } from '../../../model/setup.ts';
import { DELIVERY, ScriptedProxy, type Seen } from './client-trace-proxy.ts';
import type { InjectedFault, Outcome, Program } from './client-trace-row.ts';

/** What a recording leaves to chance. */
export interface Luck {
  readonly seed: number;
  /** Where in its jitter each backoff falls, from 0 to 1. */
  readonly jitter: number;
  /** On a busy machine, either the answers or the lift may come late. */
  readonly late?: 'answers' | 'lift';
  /** Lifts the fault after this many requests, however long they take. */
  readonly liftAfter?: number;
}

export interface Attempt extends Outcome {
  /** What the client was sent, in order of time. */
  readonly messages: readonly Message[];
}

const HOT_LOOP_REQUESTS = 30;
const TRACE_LENGTH = 25;
const LATENCY = 2 * MILLISECOND;
const LATENESS = 300 * MILLISECOND;
/** A fault with no length of its own, or one that no request meets, is lifted after this. */
const DEFAULT_LENGTH = 5 * SECOND;
/** A port that is closed from the start stays so for this much longer, while the program starts. */
const START_UP = 2 * SECOND;
const LINGER = 2 * SECOND;

function withJitterAt(profile: Profile, share: number): Profile {
  const { steps, jitter, ticks } = profile.informer.backoff;
  const backoff = { steps: steps.map((step) => Math.round(step * (1 + jitter * share))), jitter: 0, ticks };
  return { ...profile, informer: { ...profile.informer, backoff } };
}

function worldFor(base: Setup, program: Program, luck: Luck): ClientWorld {
  const client: ClientSetup = {
    name: 'recorded',
    replicas: 1,
    profile: withJitterAt(program.profile, luck.jitter),
    user: 'recorded',
    groups: [],
    leaderElection: program.leads,
    floods: false,
    watchEventsPerSecond: 0,
    informers: [{ resource: base.resources.findIndex(({ name }) => name === 'nodes') }],
    polls: [],
    writes: [],
  };
  return clientWorld({ ...base, clients: [client] }, luck.seed);
}

function lengthOf(fault: InjectedFault, luck: Luck): Micros {
  const own = fault.seconds === undefined ? DEFAULT_LENGTH : seconds(fault.seconds);
  const startUp = fault.refuse && fault.from === 'start' ? START_UP : 0;
  return own + startUp + (luck.late === 'lift' ? LATENESS : 0);
}

export function runAttempt(base: Setup, program: Program, fault: InjectedFault, luck: Luck): Attempt {
  const world = worldFor(base, program, luck);
  const proxy = new ScriptedProxy(world, fault, luck.late === 'answers' ? LATENESS : LATENCY);
  const revisions = base.resources.map(() => proxy.revision);
  for (const watch of startSteady(world, revisions)) proxy.watches.add(watch);
  if (fault.from === 'start') restartClients(world);
  else {
    const cut = fault.cut === 'stream-reset' && !program.http2 ? 'reset' : (fault.cut ?? 'none');
    proxy.cut(cut === 'close' ? 'closed' : cut);
  }

  let liftAt =
    lengthOf(fault, luck) + (luck.liftAfter === undefined ? 0 : lengthOf(fault, luck) + program.patience);
  let endAt = NEVER;
  let hotLoop = false;
  const delivered: Message[] = [];
  const lift = (): void => {
    proxy.lift();
    liftAt = world.now;
    endAt = liftAt + program.patience;
  };
  const [owner] = world.fleet.processes;
  const caughtUp = (): boolean => {
    const [{ view, caller }] = informerStates(world, 0);
    return owner.running && proxy.lifted && sameObjects(view, world.catalog.views[caller.selection]);
  };
  for (;;) {
    for (const sent of world.outbox.splice(0)) {
      if (sent.kind === 'hang-up') proxy.hangUp(sent.request);
      else proxy.take(sent);
      if (proxy.lifted) continue;
      const { length } = proxy.seen;
      hotLoop = fault.on !== 'lease' && length >= (fault.cap ?? HOT_LOOP_REQUESTS);
      if (hotLoop || length === luck.liftAfter || hitsIn(proxy.seen) === fault.times) lift();
    }
    if (!owner.running) break;
    if (caughtUp() && proxy.watches.size > 0) endAt = Math.min(endAt, world.now + LINGER);
    const timer = takeDue(world, proxy.lifted ? endAt : liftAt);
    if (timer?.kind === DELIVERY) {
      const message = proxy.messages[timer.id];
      if (proxy.hungUp.has(message.request)) continue;
      delivered.push(message);
      receive(world, message);
    } else if (timer) onClientTimer(world, timer as Timer<ClientTimerKind>);
    else if (proxy.lifted) break;
    else {
      world.now = liftAt;
      lift();
    }
  }

  const { seen, watches } = proxy;
  const stalled = watches.size === 0 && seen.every(({ at }) => seconds(at) <= liftAt);
  const [{ view }] = informerStates(world, 0);
  return {
    requests: seen.length,
    faulted: hitsIn(seen),
    trace: seen.slice(0, TRACE_LENGTH),
    reaction: !owner.running ? 'exit' : stalled ? 'stall' : reactionOf(seen, fault),
    honoursRetryAfter: honoring(seen),
    hotLoop,
    liftedAt: liftAt / SECOND,
    exited: !owner.running && { code: owner.exitCode, at: world.now / SECOND },
    converged: caughtUp(),
    noticedDelete: fault.deleteInGap ? view.deletes > 0 && world.fleet.informers[0].ghosts === 0 : undefined,
    openWatches: watches.size,
    messages: delivered,
  };
}

function hitsIn(seen: readonly Seen[]): number {
  return seen.filter(({ hit }) => hit).length;
}

/** Names what a client did that neither exited nor stalled. The most telling sign decides. */
function reactionOf(seen: readonly Seen[], fault: InjectedFault): string {
  const failedThen = (failed: string, next: string): boolean =>
    seen.some(({ verb, hit, status }, at) => {
      return verb === failed && hit && (status !== 200 || verb !== 'list') && seen[at + 1]?.verb === next;
    });
  if (fault.from === 'start' && fault.on !== 'watch') {
    if (failedThen('watch-list', 'list')) return 'fall-back';
    if (failedThen('list', 'watch')) return 'skip-list';
    if (failedThen('page', 'list')) return 'relist';
    return fault.refuse || hitsIn(seen) > 0 ? 'retry' : 'unaffected';
  }
  const after = fault.from === 'start' ? seen.slice(seen.findIndex(({ hit }) => hit) + 1) : seen;
  if (after.some(({ verb }) => verb.endsWith('list'))) return 'relist';
  if (fault.on === 'lease') return 'retry';
  return after.some(({ resourceVersion }) => resourceVersion === 'unset') ? 'rewatch' : 'resume';
}

function honoring(seen: readonly Seen[]): string | null {
  const waited = seen
    .slice(0, -1)
    .flatMap(({ retryAfter, answeredAt }, at) =>
      retryAfter ? [seen[at + 1].at - answeredAt > retryAfter - 0.001] : [],
    );
  if (waited.length === 0) return null;
  return waited.every(Boolean) ? 'always' : waited.some(Boolean) ? 'partly' : 'never';
}
