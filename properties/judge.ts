import type { Micros } from '../model/kernel/units.ts';
import type { Observation, ObservationKind } from '../model/observations.ts';
import type { Budgets } from './budgets.ts';
import type { Finding, Handlers, Property } from './property.ts';

export interface Judge {
  observe(batch: readonly Observation[]): void;
  /** Whether a monitor has a violation to compare with the same run without its added load. */
  wantsComparison(now: Micros): boolean;
  observeWithoutLoad(batch: readonly Observation[]): void;
  /** One finding for each property, in their order. It may be asked for in mid-run, and again. */
  finish(now: Micros): Finding[];
}

type Handler = (observation: Observation) => void;

export const NOT_EXERCISED: Finding = { exercised: false, violations: [] };

/** Judges one run. `supplied` lists the kinds that the source can give; by default it gives all. */
export function startJudging(
  properties: readonly Property[],
  budgets: Budgets,
  supplied?: readonly ObservationKind[],
): Judge {
  const canJudge = ({ needs }: Property): boolean => needs.every((kind) => supplied?.includes(kind) ?? true);
  const monitors = properties.map((property) => (canJudge(property) ? property.monitor(budgets) : null));
  return {
    observe: observerFor(monitors.map((monitor) => monitor?.on)),
    wantsComparison: (now) =>
      monitors.some((monitor) => monitor?.withoutLoad && monitor.finish(now).violations.length > 0),
    observeWithoutLoad: observerFor(monitors.map((monitor) => monitor?.withoutLoad)),
    finish: (now) => monitors.map((monitor) => monitor?.finish(now) ?? NOT_EXERCISED),
  };
}

export function observerFor(all: readonly (Handlers | undefined)[]): Judge['observe'] {
  const handlers = new Map<string, Handler[]>();
  for (const [kind, handle] of all.flatMap((on) => Object.entries(on ?? {}))) {
    handlers.set(kind, [...(handlers.get(kind) ?? []), handle as Handler]);
  }
  return (batch) => {
    for (const observation of batch) {
      const interested = handlers.get(observation.kind);
      if (interested !== undefined) for (const handle of interested) handle(observation);
    }
  };
}
