import type { Micros } from '../model/kernel/units.ts';
import type { Observation, ObservationKind } from '../model/observations.ts';
import type { Budgets } from './budgets.ts';
import type { Finding, Monitor, Property } from './property.ts';

export interface Judge {
  observe(batch: readonly Observation[]): void;
  /** One finding for each property, in their order. It may be asked for in mid-run, and again. */
  finish(now: Micros): Finding[];
}

type Handler = (observation: Observation) => void;

const NOT_EXERCISED: Finding = { exercised: false, violations: [] };

/** Judges one run. `supplied` lists the kinds that the source can give; by default it gives all. */
export function startJudging(
  properties: readonly Property[],
  budgets: Budgets,
  supplied?: readonly ObservationKind[],
): Judge {
  const canJudge = ({ needs }: Property): boolean => needs.every((kind) => supplied?.includes(kind) ?? true);
  const monitors = properties.map((property) => (canJudge(property) ? property.monitor(budgets) : null));
  const handlers = handlersByKind(monitors);
  return {
    observe(batch) {
      for (const observation of batch) {
        const interested = handlers.get(observation.kind);
        if (interested !== undefined) for (const handle of interested) handle(observation);
      }
    },
    finish: (now) => monitors.map((monitor) => monitor?.finish(now) ?? NOT_EXERCISED),
  };
}

function handlersByKind(monitors: readonly (Monitor | null)[]): Map<string, Handler[]> {
  const handlers = new Map<string, Handler[]>();
  for (const [kind, handle] of monitors.flatMap((monitor) => Object.entries(monitor?.on ?? {}))) {
    handlers.set(kind, [...(handlers.get(kind) ?? []), handle as Handler]);
  }
  return handlers;
}
