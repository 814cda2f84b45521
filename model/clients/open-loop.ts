/** Traffic that keeps its pace whatever the answers: background load, bursts, floods and storms. */
import { schedule } from '../kernel/agenda.ts';
import { fraction } from '../kernel/random.ts';
import { NEVER, SECOND, type Micros } from '../kernel/units.ts';
import type { Reply, Verb } from '../protocol.ts';
import type { ClientSetup } from '../setup.ts';
import { resourceNamed } from './built-in.ts';
import { newRequest } from './call.ts';
import { loopsOf, processOf, type ClientWorld, type ClientTimerKind, type Loop } from './fleet.ts';
import { addSender, type Identity } from './populate.ts';
import { pollOptions } from './tickers.ts';
import { STREAM_GRAIN, streamWeight } from './weights.ts';

export interface Stream {
  /** The ids of the callers that take turns to send. */
  readonly callers: readonly number[];
  readonly verb: Verb;
  readonly start: Micros;
  /** Not rounded, so that the rate comes out right. */
  readonly interval: number;
  /** NEVER for background load. */
  readonly total: number;
  /** How many it sends as one. */
  readonly weight: number;
  sent: number;
}

type Duty = 'workload' | 'events' | 'outsider';

const TIMER: ClientTimerKind = 'client-stream';

export function isOpenLoop({ duty }: ClientSetup): boolean {
  return duty === 'workload' || duty === 'events' || duty === 'outsider';
}

/** The caller that a built-in client has for a resource: one, or none if either is absent. */
export function senders(world: ClientWorld, duty: Duty, name: string, as?: Identity): Loop[] {
  const client = world.setup.clients.findIndex((setup) => setup.duty === duty);
  const resource = resourceNamed(world.setup.resources, name);
  if (client < 0 || resource < 0) return [];
  const owner = world.fleet.processes[world.fleet.replicas[client][0]];
  const identity = as ?? world.setup.clients[client];
  const known = loopsOf(world, owner, 'open-loop').find(
    ({ caller }) => caller.resource === name && caller.user === identity.user,
  );
  return [known ?? addSender(world, owner, resource, duty === 'outsider' ? 'poll' : 'write', identity)];
}

export function startStream(
  world: ClientWorld,
  loops: Loop[],
  verb: Verb,
  interval: number,
  total: number,
): void {
  if (loops.length === 0 || total <= 0) return;
  const weight = streamWeight(world, interval, STREAM_GRAIN[total === NEVER ? 'background' : 'fault']);
  const phase =
    total === NEVER ? Math.floor(fraction(processOf(world, loops[0]).random) * interval * weight) : 0;
  const callers = loops.map(({ caller }) => caller.id);
  const id =
    world.fleet.streams.push({ callers, verb, start: world.now + phase, interval, total, weight, sent: 0 }) -
    1;
  schedule(world, phase, TIMER, id, 0);
}

export function startBackground(world: ClientWorld): void {
  for (const { name, writesPerSecond, createsPerSecond, deletesPerSecond } of world.setup.resources) {
    const loops = senders(world, name === 'events' ? 'events' : 'workload', name);
    const rates = [
      ['update', writesPerSecond],
      ['create', createsPerSecond],
      ['delete', deletesPerSecond],
    ] as const;
    for (const [verb, rate] of rates) if (rate > 0) startStream(world, loops, verb, SECOND / rate, NEVER);
  }
}

const NO_OPTIONS = {};

/**
 * A work queue gives a key to one worker at a time (`workqueue.Typed.Add`, 1.36). What is added meanwhile it
 * merges into one later write, which the model leaves out.
 */
function idleObjects({ setup: { resources } }: ClientWorld, { caller, updating }: Loop): number {
  const { objects } = resources[resourceNamed(resources, caller.resource)];
  return Math.max(0, Math.max(1, objects) - updating);
}

export function sendFromStream(world: ClientWorld, id: number): void {
  const stream = world.fleet.streams[id];
  const loop = world.fleet.loops[stream.callers[(stream.sent / stream.weight) % stream.callers.length]];
  const weight = Math.min(stream.weight, stream.total - stream.sent);
  const options = loop.role === 'poll' ? pollOptions(world, loop) : NO_OPTIONS;
  const isUpdate = stream.verb === 'update';
  const sent = isUpdate && stream.total !== NEVER ? Math.min(weight, idleObjects(world, loop)) : weight;
  if (sent > 0) world.outbox.push(newRequest(world, loop, stream.verb, options, sent));
  if (isUpdate) loop.updating += sent;
  stream.sent += weight;
  if (stream.sent >= stream.total) return;
  schedule(world, Math.round(stream.start + stream.sent * stream.interval) - world.now, TIMER, id, 0);
}

/** A flood's lists are followed to their last page. Nothing is ever retried. */
export function onOpenLoopReply(world: ClientWorld, loop: Loop, { request, next }: Reply): void {
  if (loop.role === 'open-loop' && request.verb === 'update') loop.updating -= request.weight;
  if (next === null || request.caller.purpose !== 'poll') return;
  const { limit, timeout, weight } = request;
  world.outbox.push(newRequest(world, loop, 'list', { limit, timeout, continue: next }, weight));
}
