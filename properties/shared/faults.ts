/** What was done to the cluster and when. Each fault says what it breaks, and excuses nothing else. */
import { SECOND, type Micros } from '../../model/kernel/units.ts';
import type {
  Election,
  FaultSeen,
  Load,
  Outage,
  ResourceSeen,
  ServerSeen,
} from '../../model/observations.ts';
import { NONE, type Caller, type Reply, type WatchEnd } from '../../model/protocol.ts';
import type { Budgets } from '../budgets.ts';
import type { Handlers } from '../property.ts';
import { CORE_STORE } from './wording.ts';

/** How long a write that etcd lost keeps its seats. */
const LOST_WRITE = 7 * SECOND;
/** That of a leader's renewal. */
export const SHORTEST_TIMEOUT = 5 * SECOND;
const LONGEST_REQUEST = 120 * SECOND;
export const STORE_CHECK_TIMEOUT = 2 * SECOND;

/** An outage that leaves a name out takes in every one, and NONE may be any server. */
function takesIn<Name>(named: Name | undefined, name: Name): boolean {
  return named === undefined || named === name || name === NONE;
}

interface Period {
  readonly outage: Outage | null;
  readonly load: Load | null;
  readonly from: Micros;
  /** The end of its aftermath. */
  until: Micros;
}

export class Faults {
  readonly resources = new Map<string, ResourceSeen>();
  private periods: Period[] = [];
  private readonly open = new Map<number | string, Period>();
  private readonly longestAftermath: Micros;

  constructor({ outageExcuse }: Budgets) {
    this.longestAftermath = outageExcuse;
  }

  readonly on = {
    resource: (seen: ResourceSeen): void => {
      this.resources.set(seen.resource, seen);
    },
    fault: ({ id, phase, outage, load, at }: FaultSeen): void => {
      if (phase === 'started') this.start(id, outage, load, at);
      else this.end(id, at);
    },
    // A server that an outage takes out of service is part of that outage, until it is ready again.
    server: ({ server, state, reason, at }: ServerSeen): void => {
      const key = `server ${server}`;
      if (state === 'ready') this.end(key, at);
      else if (
        reason !== 'out-of-memory' &&
        !this.open.has(key) &&
        (this.stops(server, at) || this.failsProbes(server, at))
      )
        this.start(key, { of: 'server', server }, null, at);
    },
    // So is an election that it causes.
    election: (election: Election): void => {
      if (!this.causes(election)) return;
      this.start('election', { of: 'store', store: election.store }, null, election.at);
      this.end('election', election.at);
    },
  } satisfies Handlers;

  /** Those whose flood, burst or storm is in force, or may have left a backlog. `at` is now or a little earlier, here and below. */
  sendersAt(at: Micros, of?: Load['of']): string[] {
    return this.periods.flatMap(({ load, until }) =>
      at <= until && load && 'sender' in load && takesIn(of, load.of) ? load.sender : [],
    );
  }

  /** Whether any outage or load is in force, or its backlog may be. */
  disturbs(at: Micros): boolean {
    return this.periods.some(({ until }) => at <= until);
  }

  /** Whether an outage explains that a server refuses or resets connections. */
  stops(server: number, at: Micros): boolean {
    return this.any(at, (outage) => outage.of === 'server' && takesIn(outage.server, server));
  }

  /** Whether an outage explains that a store does not answer a server within `limit`. */
  hinders(store: string, server: number, at: Micros, limit: Micros): boolean {
    return this.any(
      at,
      (outage) =>
        outage.of === 'store' &&
        takesIn(outage.store, store) &&
        takesIn(outage.server, server) &&
        (outage.delay ?? Infinity) >= limit,
    );
  }

  /** Whether an outage explains that a running server does not serve a caller within `limit`. */
  excuse({ client, resource }: Caller, server: number, at: Micros, limit: Micros): boolean {
    return (
      this.hinders(this.storeOf(resource), server, at, limit) ||
      this.any(
        at,
        (outage) =>
          outage.of === 'requests' && takesIn(outage.client, client) && takesIn(outage.resource, resource),
      )
    );
  }

  /** Whether an outage explains a failure. It never explains that a version has expired. */
  explains(failure: Reply | WatchEnd): boolean {
    const { request, status, cause } = failure;
    if (status === 410) return false;
    const [server, at] = failure.kind === 'response' ? [failure.server, request.at] : [NONE, failure.at];
    // A request that timed out before it reached any server was waiting for one to start.
    const broken =
      (status === 0 && (cause !== 'client-timeout' || server === NONE)) || cause === 'shutting-down';
    return (broken && this.stops(server, at)) || this.excuse(request.caller, server, at, SHORTEST_TIMEOUT);
  }

  /** Whether an outage explains a failed check of one of the stores that a server's probes ask. */
  failsProbes(server: number, at: Micros): boolean {
    const checked = [...this.resources.values()].filter(({ servedBy }) => servedBy !== 'aggregated');
    const stores = [CORE_STORE, ...checked.map(({ store }) => store)];
    return stores.some((store) => this.hinders(store, server, at, STORE_CHECK_TIMEOUT));
  }

  causes({ at, store, reason, electionTimeout }: Election): boolean {
    return this.any(at, (outage) => {
      if (outage.of !== 'store' || !takesIn(outage.store, store) || outage.election !== reason) return false;
      // A WAL can also be slow for load alone.
      return reason !== 'slow-wal' || (outage.delay ?? Infinity) >= electionTimeout;
    });
  }

  storeOf(resource: string): string {
    return this.resources.get(resource)?.store ?? CORE_STORE;
  }

  any(at: Micros, test: (outage: Outage) => boolean): boolean {
    return this.periods.some(({ outage, until }) => at <= until && outage !== null && test(outage));
  }

  private start(key: number | string, outage: Outage | null, load: Load | null, at: Micros): void {
    const period = { outage, load, from: at, until: Infinity };
    // A request is judged by when it was sent, which may have been long before its answer.
    this.periods = [...this.periods.filter(({ until }) => until + LONGEST_REQUEST >= at), period];
    this.open.set(key, period);
  }

  /** A store or a load leaves a backlog, which gets as long again to clear. The others end at once. */
  private end(key: number | string, at: Micros): void {
    const period = this.open.get(key);
    if (period === undefined) return;
    const backlog = period.load !== null || period.outage?.of === 'store';
    period.until =
      at + (backlog ? Math.min(this.longestAftermath, Math.max(at - period.from, LOST_WRITE)) : 0);
    this.open.delete(key);
  }
}
