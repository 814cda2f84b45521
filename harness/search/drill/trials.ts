/** The drills that open a search, so that `check` and `drill` cannot disagree. */
import type { Trial } from '../../../properties/scenarios/trials.ts';
import { releasesFrom } from '../../config/cluster/release.ts';
import { DEFAULT_SEED } from '../defaults.ts';
import type { Subject } from '../subject.ts';
import { DEFAULT_DURATION, drillScenario } from './script.ts';

/** The routine restart, and then each step of an upgrade from the release `upgradedFrom`. */
export function drillTrials(
  { cluster, setup, commandTypes, fullFleet }: Subject,
  upgradedFrom?: string,
): Trial[] {
  const trial = (upgrade?: Trial['upgrade']): Trial => {
    const plan = { seed: DEFAULT_SEED, duration: DEFAULT_DURATION, upgradeTo: upgrade?.to };
    const { seed, commands, minSeconds } = drillScenario(cluster, plan);
    return { seed, fleet: fullFleet, commands, minSeconds, ...(upgrade && { upgrade }) };
  };
  const path = upgradedFrom ? releasesFrom(upgradedFrom, setup.server.behavior.release.name) : [];
  return [
    ...(commandTypes.includes('restart-apiserver') ? [{ ...trial(), isMeasured: true }] : []),
    ...path.slice(1).map((to, step) => trial({ from: path[step], to })),
  ];
}
