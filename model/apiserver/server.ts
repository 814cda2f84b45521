/** One kube-apiserver process. */
import { createLimiter, type Grant, type Limiter } from '../apf/limiter.ts';
import { coldCache, type Cache } from '../cache/cache.ts';
import { emptyRing } from '../cache/ring.ts';
import { noWatchers, type Watchers } from '../cache/watchers.ts';
import { idleProcessor, type Processor } from '../kernel/processor.ts';
import { randomStream, type Random } from '../kernel/random.ts';
import { NEVER, type Micros } from '../kernel/units.ts';
import type { ServerSetup, Setup } from '../setup.ts';
import type { World } from '../world.ts';
import { noMemory, type Memory } from './memory.ts';
import type { ObjectCount } from './object-counts.ts';
import type { OwnList } from './own-lists.ts';
import type { Redial } from './redial.ts';

/** What lasts from one process to the next: its place behind the balancer, and its supervisor. */
export interface Server extends ServerProcess {
  readonly index: number;
  /** `draining` has been told to stop and still serves; `refusing` answers 429; `closing` no longer listens. */
  phase: 'up' | 'draining' | 'refusing' | 'closing' | 'down';
  /** For the jitter of its own timers. */
  random: Random;
  /** Tells the timers of one phase from those of an earlier one. */
  epoch: number;
  /** Whether the balancer sends it new connections. */
  ready: boolean;
  /** Whether it runs as `Setup.upgrade`. */
  upgraded: boolean;
  starts: number;
  /** Deaths in a row, for the supervisor's backoff. */
  crashes: number;
  /** How its next start is to go. */
  nextStart: {
    downFor: Micros;
    /** By resource: how much longer its cache takes to fill. */
    extraFills: readonly Micros[];
    upgrade: boolean;
    dialingSince: Micros;
  };
}

/** What a restart loses. */
interface ServerProcess {
  startedAt: Micros;
  processor: Processor;
  limiter: Limiter;
  /** By level. */
  demand: Demand[];
  /** Finished writes whose seats are still taken, by request. */
  lingering: Record<number, Grant>;
  /** By resource; null for one with no watch cache. */
  caches: (Cache | null)[];
  /** By resource: the clients' watches that go straight to the store. */
  storeWatches: { revision: number; watchers: Watchers }[];
  /** By resource, and for the health checks by store: null for a connection to etcd that is not being redialed. */
  redials: (Redial | null)[];
  probeRedials: (Redial | null)[];
  /** By resource. */
  counts: ObjectCount[];
  /** By resource: when its cache is next compared with etcd. */
  checksAt: Micros[];
  ownLists: OwnList[];
  memory: Memory;
  /** The bytes a second that its lists would take of its link. */
  sendingRate: number;
  /** When it will have read every request that has been sent to it. */
  intakeFreeAt: number;
  hookPassed: boolean;
  startupProbePassed: boolean;
  readinessFailures: number;
  livenessFailures: number;
}

/** Who is using one level, as the server's debug endpoints would show it. */
export interface Demand {
  /** Seats held or waited for, by user number. */
  seatsByUser: number[];
  activeUsers: number;
  heldForCache: number;
  heldForBackend: number;
  heldForEvents: number;
}

export function newProcess(
  setup: Setup,
  own: ServerSetup,
  index: number,
  now: Micros,
  token: number,
): ServerProcess {
  return {
    startedAt: now,
    processor: idleProcessor(own.cpu, 'server-cpu', index, token, setup.coreSpeed),
    limiter: createLimiter(own.flowControl, now),
    demand: own.flowControl.levels.map(() => ({
      seatsByUser: [],
      activeUsers: 0,
      heldForCache: 0,
      heldForBackend: 0,
      heldForEvents: 0,
    })),
    lingering: {},
    caches: setup.resources.map(({ cached }) => (cached ? coldCache(now, emptyRing(own), token) : null)),
    storeWatches: setup.resources.map(() => ({ revision: 0, watchers: noWatchers() })),
    redials: setup.resources.map(() => null),
    probeRedials: setup.stores.map(() => null),
    counts: setup.resources.map(() => ({ known: 'nothing', pollAt: now, listed: false })),
    checksAt: setup.resources.map(() => NEVER),
    ownLists: [],
    memory: noMemory(now),
    sendingRate: 0,
    intakeFreeAt: 0,
    hookPassed: !own.behavior.gates.WatchCacheInitializationPostStartHook,
    startupProbePassed: false,
    readinessFailures: 0,
    livenessFailures: 0,
  };
}

export function runningServer(setup: Setup, index: number, seed: number): Server {
  return {
    index,
    phase: 'up',
    random: randomStream(seed, 'apiserver', index),
    epoch: 0,
    ready: true,
    upgraded: false,
    starts: 0,
    crashes: 0,
    nextStart: { downFor: 0, extraFills: [], upgrade: false, dialingSince: NEVER },
    ...newProcess(setup, setup.server, index, 0, 0),
    counts: setup.resources.map(() => ({ known: 'all', pollAt: NEVER, listed: true })),
    hookPassed: true,
    startupProbePassed: true,
  };
}

export function setupOf({ setup }: World, server: Server): ServerSetup {
  return server.upgraded ? (setup.upgrade ?? setup.server) : setup.server;
}

export function isListening({ phase }: Server): boolean {
  return phase !== 'closing' && phase !== 'down';
}

/** One number for a server's cache of a resource, to put in a timer. */
export function cacheId(world: World, server: Server, resource: number): number {
  return server.index * world.setup.resources.length + resource;
}
