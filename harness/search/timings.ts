/** Whether a narrow escape was luck. A fixed scenario that has one is played again at other timings. */
import { mix } from '../../model/kernel/random.ts';
import { eventualConvergence } from '../../properties/clients/eventual-convergence.ts';
import { fairQueueIsolation } from '../../properties/fairness/fair-queue-isolation.ts';
import { heartbeatsSurvive } from '../../properties/fairness/heartbeats-survive.ts';
import { NARROW_ESCAPE, type Finding, type Property } from '../../properties/property.ts';
import { serversStayUp } from '../../properties/recovery/servers-stay-up.ts';
import type { Trial } from '../../properties/scenarios/trials.ts';

export const OTHER_TIMINGS = 4;

/** These judge the unluckiest of many requests. The others judge totals, which timing hardly moves. */
const BY_CHANCE = [heartbeatsSurvive, fairQueueIsolation, eventualConvergence];

/** Once load has killed a server, all that follows is near, and none of it news. */
export function escapedNarrowly(properties: readonly Property[], findings: readonly Finding[]): boolean {
  return (
    findings.some(
      ({ closeness = 0, violations }, index) =>
        BY_CHANCE.includes(properties[index]) && violations.length === 0 && closeness >= NARROW_ESCAPE,
    ) && !findings[properties.indexOf(serversStayUp)]?.violations.length
  );
}

export function atTiming(trial: Trial, timing: number): Trial {
  return { ...trial, seed: mix(trial.seed, timing) >>> 1 };
}
