/** One flood of consistent pod lists, run again with one thing changed at a time. */
import { SECOND } from '../model/kernel/units.ts';
import { parseScenario, type Scenario } from '../harness/config/cluster/scenario-file.ts';
import { isRecord } from '../harness/io/yaml.ts';
import { count } from '../text/words.ts';
import type { Measures } from './measures.ts';
import { play } from './play.ts';
import { readData } from './scenarios.ts';

export const CASCADE_SCENARIO = 'cascade.yaml';
/** Near the tipping point one run could be luck. */
export const CASCADE_SEEDS = 3;

/** Each figure is the worst over the seeds. */
export interface CascadeRun {
  readonly change: string;
  readonly patch: unknown;
  /** `cascade` is nodes past their grace period and leaders lost, with every seed. `partial` is any less. */
  readonly outcome: 'cascade' | 'partial' | 'none';
  readonly podCopies: number;
  readonly slowestWriteSeconds: number;
  readonly elections: number;
  readonly failedLeaseRequests: number;
  readonly silentNodes: number;
  readonly leadersLost: number;
  readonly serversKilled: number;
}

export function measureCascade(scenario: Scenario): CascadeRun[] {
  return Object.entries(readData('cascade-changes.yaml')).map(([change, patch]) => {
    const changed = parseScenario(merged(scenario, { cluster: patch }));
    const runs = Array.from(
      { length: CASCADE_SEEDS },
      (_, index) =>
        play({ ...changed, seed: changed.seed + index }, { samples: true, untilCaughtUp: true }).measures,
    );
    const worst = (figure: (measures: Measures) => number): number => Math.max(...runs.map(figure));
    const isHarmed = worst(({ silentNodes, leadersLost }) => silentNodes.size + leadersLost) > 0;
    return {
      change,
      patch,
      outcome: runs.every(isCascade) ? 'cascade' : isHarmed ? 'partial' : 'none',
      podCopies: Math.round(worst(({ podCopies }) => podCopies)),
      slowestWriteSeconds: worst(({ slowestWrite }) => slowestWrite) / SECOND,
      elections: worst(({ elections }) => elections),
      failedLeaseRequests: worst(({ nodeLeases }) => nodeLeases.failed),
      silentNodes: worst(({ silentNodes }) => silentNodes.size),
      leadersLost: worst(({ leadersLost }) => leadersLost),
      serversKilled: worst(({ serversKilled }) => serversKilled),
    };
  });
}

export function isCascade({ silentNodes, leadersLost }: Measures): boolean {
  return silentNodes.size > 0 && leadersLost > 0;
}

export function describeHarm({ podCopies, silentNodes, leadersLost }: Measures): string {
  return (
    `etcd scanned ${count(podCopies, 'copy', 'copies')} of the pods; ` +
    `${count(silentNodes.size, 'node')} missed the grace period, and ${count(leadersLost, 'leader')} lost the lease`
  );
}

function merged(base: unknown, patch: unknown): unknown {
  if (!isRecord(base) || !isRecord(patch)) return patch;
  const changed = Object.entries(patch).map(([key, value]) => [key, merged(base[key], value)]);
  return { ...base, ...Object.fromEntries(changed) };
}
