import type { Micros } from '../model/kernel/units.ts';
import type { ObservationKind, ObservationOf } from '../model/observations.ts';
import type { Budgets } from './budgets.ts';

/** `must` decides the exit status; `should` is reported. */
export type Severity = 'must' | 'should';

/** Something that must hold of a control plane, judged from observations alone. */
export interface Property {
  readonly name: string;
  readonly severity: Severity;
  /** One sentence that says when it holds. */
  readonly statement: string;
  /** What its budget counts, such as `copies`. A property that allows no breach at all has none. */
  readonly unit?: string;
  /** The kinds without which it cannot judge. With a source that lacks one, it is not exercised. */
  readonly needs: readonly ObservationKind[];
  /** The situations that it looks out for, so that a search can say which it never reached. */
  readonly situations?: readonly string[];
  /** Starts judging one run. */
  monitor(budgets: Budgets): Monitor;
}

export type Handlers = { [Kind in ObservationKind]?: (observation: ObservationOf<Kind>) => void };

export interface Monitor {
  readonly on: Handlers;
  /** After a violation in the model, these are given the same run without its floods, bursts and storms. */
  readonly withoutLoad?: Handlers;
  /** What it has found by `now`, the end of the run. */
  finish(now: Micros): Finding;
}

export interface Finding {
  /** Whether the run reached the situation in which the property could have failed. */
  readonly exercised: boolean;
  /** The worst violation by each client or component at fault. */
  readonly violations: readonly Violation[];
  /** When the first breach came, if that was before any of those. */
  readonly since?: Micros;
  /** The largest share of its budget, in the property's `unit`, that the run used. */
  readonly budgetUsed?: number;
  /** The same in any unit, which guides the search. By default `budgetUsed`. */
  readonly closeness?: number;
  /** Those of the property's `situations` that the run reached. */
  readonly reached?: readonly string[];
}

/** The closeness from which another timing might have broken the budget. */
export const NARROW_ESCAPE = 0.85;

export interface Violation {
  readonly at: Micros;
  /** The client at fault; or a component, such as `kube-apiserver` or `etcd`, when no client is. */
  readonly offender: string;
  /** Which of its promises broke, for a property that makes several. */
  readonly check?: string;
  /** Who did what, and how much against what budget, in Kubernetes terms. */
  readonly reason: string;
  readonly measured: number;
  readonly budget: number;
  /** What `measured` and `budget` count, such as `copies`. */
  readonly unit: string;
}
