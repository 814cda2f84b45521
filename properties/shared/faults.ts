/** What was done to the cluster and when: the one place that says what excuses what. */
import type { Micros } from '../../model/kernel/units.ts';
import type { FaultSeen, ResourceSeen, ServerSeen } from '../../model/observations.ts';
import { NONE, type Caller } from '../../model/protocol.ts';
import type { Budgets } from '../budgets.ts';
import type { Handlers } from '../property.ts';
import { CORE_STORE } from './wording.ts';

export type Fault = FaultSeen['command'];
export type Touches = (fault: Fault) => boolean;

const LOAD: readonly Fault['type'][] = [
  'write-burst',
  'list-flood',
  'event-storm',
  'add-nodes',
  'restart-clients',
  'drop-watches',
  'reinitialize-cache',
];

/** Whether it adds requests, directly or by making clients come back. Load excuses nothing. */
export const isLoad: Touches = ({ type }) => LOAD.includes(type);

/** The store or aggregated backend that a fault stops or slows, if any. */
export function storeHit(fault: Fault): string | undefined {
  if ('backend' in fault) return fault.backend;
  return 'store' in fault && fault.type !== 'compact' ? fault.store : undefined;
}

/** Whether it stops or slows the way from a server to a store. `NONE` may be any server. */
export function cutsOff(fault: Fault, server: number, store: string): boolean {
  if (fault.type === 'partition') return 'server' in fault && mayBe(server, fault.server);
  return fault.type === 'packet-loss' || storeHit(fault) === store;
}

export function stopsServer(fault: Fault, server: number): boolean {
  if (fault.type !== 'restart-apiserver') return false;
  return typeof fault.servers !== 'number' || mayBe(server, fault.servers);
}

function mayBe(server: number, other: number): boolean {
  return server === NONE || server === other;
}

interface Period {
  readonly fault: Fault;
  /** The end of its aftermath. */
  until: Micros;
}

/** The faults that are in force, each for its length and `outageExcuse` more. */
export class Faults {
  readonly resources = new Map<string, ResourceSeen>();
  private periods: Period[] = [];
  private readonly open = new Map<number | string, Period>();
  private readonly aftermath: Micros;

  constructor({ outageExcuse }: Budgets) {
    this.aftermath = outageExcuse;
  }

  readonly on = {
    resource: (seen: ResourceSeen): void => {
      this.resources.set(seen.resource, seen);
    },
    fault: ({ id, phase, command, at }: FaultSeen): void => {
      if (phase === 'started') this.start(id, command, at);
      else this.end(id, at);
    },
    // A server that an outage of its store takes out of service is part of that outage.
    server: ({ server, state, reason, at }: ServerSeen): void => {
      const key = `server ${server}`;
      if (state === 'ready') this.end(key, at);
      else if (reason !== 'out-of-memory' && !this.open.has(key) && this.failsProbes(server, at)) {
        const outage = { servers: server, graceful: false, downSeconds: 0, extraFillSeconds: 0 };
        this.start(key, { type: 'restart-apiserver', ...outage }, at);
      }
    },
  } satisfies Handlers;

  /** The first fault in force at `at`, which is now or a little earlier, that passes the test. */
  find(at: Micros, touches: Touches): Fault | undefined {
    for (const { fault, until } of this.periods) if (at <= until && touches(fault)) return fault;
    return undefined;
  }

  any(at: Micros, touches: Touches): boolean {
    return this.find(at, touches) !== undefined;
  }

  /** Whether an outage touches what a caller asks of a server. */
  excuse(caller: Caller, server: number, at: Micros): boolean {
    return this.any(at, (fault) => this.touches(fault, caller, server));
  }

  touches(fault: Fault, { client, resource }: Caller, server: number): boolean {
    switch (fault.type) {
      case 'deny':
      case 'missing-resource':
        return fault.client === client && fault.resource === resource;
      case 'failing-conversion':
        return fault.resource === resource;
      default:
        return (
          (fault.type === 'partition' && 'client' in fault && fault.client === client) ||
          stopsServer(fault, server) ||
          cutsOff(fault, server, this.storeOf(resource))
        );
    }
  }

  /** Whether an outage touches one of the stores that a server's health checks ask. */
  failsProbes(server: number, at: Micros): boolean {
    const checked = [...this.resources.values()].filter(({ servedBy }) => servedBy !== 'aggregated');
    const stores = [CORE_STORE, ...checked.map(({ store }) => store)];
    return this.any(at, (fault) => stores.some((store) => cutsOff(fault, server, store)));
  }

  storeOf(resource: string): string {
    return this.resources.get(resource)?.store ?? CORE_STORE;
  }

  private start(key: number | string, fault: Fault, at: Micros): void {
    const period = { fault, until: Infinity };
    this.periods = [...this.periods.filter(({ until }) => until + this.aftermath >= at), period];
    this.open.set(key, period);
  }

  private end(key: number | string, at: Micros): void {
    const period = this.open.get(key);
    if (period !== undefined) period.until = at + this.aftermath;
    this.open.delete(key);
  }
}
