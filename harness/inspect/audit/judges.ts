/** The monitors, each shown only the evidence that is sound for it. */
import type { Micros } from '../../../model/kernel/units.ts';
import type { Observation, ObservationKind } from '../../../model/observations.ts';
import type { Budgets } from '../../../properties/budgets.ts';
import { startJudging } from '../../../properties/judge.ts';
import type { Finding, Property } from '../../../properties/property.ts';

/** These compare one loop's waits with each other, which means nothing where loops may be mixed up. */
export const NEED_CERTAIN_LOOPS = ['backoff-on-failure', 'retries-desynchronized', 'watches-resume'];
/** A server's log shows its start, but never why it stopped, so only this one is shown the servers. */
const ABOUT_SERVERS = ['ready-means-warm'];

export interface Judges {
  observe(observation: Observation): void;
  finish(now: Micros): Finding[];
}

export function startJudges(
  properties: readonly Property[],
  budgets: Budgets,
  supplied: readonly ObservationKind[],
  uncertain: ReadonlySet<number>,
): Judges {
  const benchOf = ({ name }: Property): number =>
    NEED_CERTAIN_LOOPS.includes(name) ? 1 : ABOUT_SERVERS.includes(name) ? 2 : 0;
  const ofServers: readonly ObservationKind[] = ['server', 'cache', 'resource'];
  const benches = [0, 1, 2].map((bench) => properties.filter((property) => benchOf(property) === bench));
  const [general, certain, servers] = benches.map((own, bench) =>
    startJudging(own, budgets, bench === 2 ? supplied : supplied.filter((kind) => !ofServers.includes(kind))),
  );
  const batch: Observation[] = [];
  return {
    observe(observation) {
      batch[0] = observation;
      general.observe(batch);
      const request =
        observation.kind === 'request' ? observation : 'request' in observation ? observation.request : null;
      if (request === null) servers.observe(batch);
      if (request === null || !uncertain.has(request.caller.id)) certain.observe(batch);
    },
    finish(now) {
      const findings = [general, certain, servers].map((judge) => judge.finish(now));
      return properties.map(
        (property) => findings[benchOf(property)][benches[benchOf(property)].indexOf(property)],
      );
    },
  };
}
