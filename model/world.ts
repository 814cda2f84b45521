/** The whole state of a simulated control plane: plain data, with no classes, closures or cycles. */
import type { WebhookMatch } from './apiserver/admission.ts';
import type { Backend } from './apiserver/aggregation.ts';
import type { CallerRecord } from './apiserver/callers.ts';
import type { Exchange } from './apiserver/exchange.ts';
import type { Loss } from './apiserver/network.ts';
import type { Server } from './apiserver/server.ts';
import type { ControlPlaneTimerKind } from './timers.ts';
import type { ClientTimerKind, ClientWorld } from './clients/index.ts';
import type { Expiry } from './etcd/expiry.ts';
import type { Store } from './etcd/store.ts';
import type { Conditions } from './faults/conditions.ts';
import type { ActiveFault } from './faults/active.ts';
import { schedule, type Agenda } from './kernel/agenda.ts';
import type { Random } from './kernel/random.ts';
import type { Micros } from './kernel/units.ts';

export interface World extends ClientWorld {
  agenda: Agenda<TimerKind>;
  /** How many timers have fired. */
  events: number;
  /** The largest share of its memory limit that a server has used. */
  fullestMemory: number;
  /** Whether to yield a `sample` each second. */
  readonly sampling: boolean;
  /** For what the servers and the network draw. */
  random: Random;

  stores: Store[];
  /** By resource. */
  expiries: Expiry[];
  servers: Server[];
  /** By store; null for those that are not an aggregated server's. */
  backends: (Backend | null)[];
  /** Indexes into `Setup.webhookServices`. */
  servicesWithoutPods: number[];
  /** By caller and verb, once it has written. */
  webhookMatches: (readonly WebhookMatch[] | null)[];

  /** Every request in flight and every open watch, by slot. */
  exchanges: (Exchange | null)[];
  freeSlots: number[];
  /** By caller. */
  callers: (CallerRecord | null)[];
  /** A dense number for each user name. */
  users: Record<string, number>;
  userCount: number;
  /** By process: the server that its connection goes to, or NONE. */
  connections: number[];
  /** How many connections the balancer has placed. */
  balanced: number;

  faults: ActiveFault[];
  faultsStarted: number;
  /** What the active faults add up to. */
  conditions: Conditions;
  /** Packet loss, in the order in which it ends. */
  losses: Loss[];
}

export type TimerKind = ControlPlaneTimerKind | ClientTimerKind;

export function after(
  world: World,
  delay: Micros,
  kind: ControlPlaneTimerKind,
  id: number,
  token: number,
): void {
  schedule(world, delay, kind, id, token);
}
