/** The state of every client, and the world that their transitions act on. */
import { emptyAgenda, schedule, type Clock } from '../kernel/agenda.ts';
import type { Random } from '../kernel/random.ts';
import type { Micros } from '../kernel/units.ts';
import { createCatalog, type Catalog } from '../objects/catalog.ts';
import type { Observation } from '../observations.ts';
import type { ApiRequest, Caller, Unstored } from '../protocol.ts';
import type { ClientSetup, Setup } from '../setup.ts';
import type { Informer } from './informer-state.ts';
import type { LeaderLease } from './leader-election.ts';
import type { NodeController } from './node-controller.ts';
import type { Stream } from './open-loop.ts';
import type { Profile } from './profile.ts';
import type { Bucket } from './pacing.ts';
import type { WorkQueue } from './work-queue.ts';

export type Role =
  | 'informer'
  | 'poll'
  | 'write'
  | 'worker'
  | 'node-lease'
  | 'node-status'
  | 'leader-lease'
  | 'node-controller'
  | 'open-loop'
  | Unstored;

/** One caller. Apart from open-loop traffic, it has one request at a time. */
export interface Loop {
  readonly caller: Caller;
  readonly role: Role;
  /** An index into `Setup.clients`. */
  readonly client: number;
  /** Its place in the table that its role implies: informers, work queues, or its client's polls or writes. */
  readonly slot: number;
  /** An index into `Fleet.buckets`, or NONE. */
  readonly bucket: number;
  /** Timers that carry another token were cancelled. */
  token: number;
  /** The request that is out, the open watch, or the one that waits for its turn or its repeat. */
  request: ApiRequest | null;
  sent: boolean;
  repeats: number;
  /** When the request and its repeats time out; 0 for never. */
  deadline: Micros;
  failures: number;
  /** The tokens, or the documents of discovery, that its process still lacks since it started. */
  lacking: number;
  /** The updates that it has sent for a stream, and that await their answers. */
  updating: number;
  /** When its current round of requests began. */
  since: Micros;
}

/** One replica of a client, across its restarts. */
export interface Process {
  readonly id: number;
  readonly client: number;
  /** It stands for `weight` replicas, from this one on. */
  readonly replica: number;
  readonly weight: number;
  readonly random: Random;
  /** The ids of its callers. */
  loops: number[];
  running: boolean;
  /** A standby runs, but does not work. */
  working: boolean;
  /** Goes up whenever it stops, which cancels its timers. */
  generation: number;
  startedAt: Micros;
  exits: number;
  /** What it is about to exit with. */
  exitCode: number;
  /** Its lease's version when it last read or wrote it, and when it first saw that version. */
  leaseVersion: number;
  leaseSeenAt: Micros;
}

export interface Fleet {
  nodes: number;
  processes: Process[];
  /** The ids of each client's processes, by replica. */
  replicas: number[][];
  /** By caller id. */
  loops: Loop[];
  informers: Informer[];
  queues: WorkQueue[];
  buckets: Bucket[];
  /** By client. */
  leases: LeaderLease[];
  streams: Stream[];
  nodeController: NodeController;
  nextRequest: number;
  /** Some weight is above 1. */
  isApproximate: boolean;
}

export function emptyFleet(): Fleet {
  return {
    nodes: 0,
    processes: [],
    replicas: [],
    loops: [],
    informers: [],
    queues: [],
    buckets: [],
    leases: [],
    streams: [],
    nodeController: { due: [], lost: [], written: 0, awaitedRevision: 0 },
    nextRequest: 0,
    isApproximate: false,
  };
}

/** Clients alone, for a caller that answers their requests itself. */
export function clientWorld(setup: Setup, seed: number): ClientWorld {
  const state = { catalog: createCatalog(setup), fleet: emptyFleet(), observations: [], outbox: [] };
  return { setup, seed, isFast: false, now: 0, agenda: emptyAgenda(), ...state };
}

/** The client closes its end: it is sent nothing more for that request. */
export interface HangUp {
  readonly kind: 'hang-up';
  readonly request: ApiRequest;
}

export interface ClientWorld extends Clock {
  readonly setup: Setup;
  readonly seed: number;
  /** Whether weights may be above 1. */
  readonly isFast: boolean;
  catalog: Catalog;
  fleet: Fleet;
  observations: Observation[];
  outbox: (ApiRequest | HangUp)[];
}

export type LoopTimerKind =
  'client-wake' | 'client-repeat' | 'client-send' | 'client-give-up' | 'client-silence';
export type ProcessTimerKind = 'client-exit' | 'client-start' | 'client-sync-deadline';
/** These belong to a loop, but outlast its requests: only the end of its process cancels them. */
export type ChoreTimerKind = 'client-relist' | 'client-requeue' | 'client-check-nodes';
export type ClientTimerKind = LoopTimerKind | ProcessTimerKind | ChoreTimerKind | 'client-stream';

export function setLoopTimer(world: ClientWorld, loop: Loop, delay: Micros, kind: LoopTimerKind): void {
  schedule(world, delay, kind, loop.caller.id, loop.token);
}

export function setProcessTimer(
  world: ClientWorld,
  owner: Process,
  delay: Micros,
  kind: ProcessTimerKind,
): void {
  schedule(world, delay, kind, owner.id, owner.generation);
}

export function setChoreTimer(world: ClientWorld, loop: Loop, delay: Micros, kind: ChoreTimerKind): void {
  schedule(world, delay, kind, loop.caller.id, processOf(world, loop).generation);
}

export function processOf(world: ClientWorld, loop: Loop): Process {
  return world.fleet.processes[loop.caller.process];
}

export function clientOf(world: ClientWorld, owner: Loop | Process): ClientSetup {
  return world.setup.clients[owner.client];
}

export function profileOf(world: ClientWorld, owner: Loop | Process): Profile {
  return world.setup.clients[owner.client].profile;
}

export function loopsOf(world: ClientWorld, owner: Process, role: Role): Loop[] {
  return owner.loops.map((id) => world.fleet.loops[id]).filter((loop) => loop.role === role);
}

/** The process ends as soon as the current event is over. */
export function exit(world: ClientWorld, owner: Process, code: number, delay: Micros = 0): void {
  owner.exitCode = code;
  setProcessTimer(world, owner, delay, 'client-exit');
}
