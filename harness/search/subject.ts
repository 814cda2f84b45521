import type { CommandType } from '../../model/commands.ts';
import { seconds } from '../../model/kernel/units.ts';
import type { Setup } from '../../model/setup.ts';
import { weakestEvidence } from '../../model/versions.ts';
import { fullFleet } from '../../properties/scenarios/trials.ts';
import type { Trial } from '../../properties/scenarios/trials.ts';
import type { Cluster } from '../config/cluster/cluster.ts';
import { resolveCluster } from '../config/cluster/resolve.ts';
import type { Scenario } from '../config/cluster/scenario-file.ts';
import { withFleet, withRelease } from '../config/cluster/vary.ts';
import { packageVersion } from '../io/package-root.ts';
import type { Result } from '../result/result.ts';
import type { Job } from './simulate.ts';

/** A cluster that is being searched, resolved once at its full size. */
export interface Subject {
  readonly cluster: Cluster;
  readonly setup: Setup;
  readonly commandTypes: readonly CommandType[];
  readonly fullFleet: number;
}

export function subjectOf(cluster: Cluster): Subject {
  const { setup, commandTypes } = resolveCluster(cluster);
  return { cluster, setup, commandTypes, fullFleet: fullFleet(setup) };
}

export function jobOf(subject: Subject, trial: Trial): Job {
  return { ...jobFor(scenarioOf(subject, trial)), measure: trial.isMeasured };
}

export function scenarioOf({ cluster, fullFleet }: Subject, trial: Trial): Scenario {
  const { seed, fleet, commands, minSeconds, upgrade } = trial;
  const whole = upgrade ? withRelease(cluster, upgrade.from) : cluster;
  return {
    apiVersion: 'stampede/v1',
    kind: 'Scenario',
    cluster: withFleet(whole, fleet / fullFleet),
    seed,
    commands: [...commands],
    ...(minSeconds && { minSeconds }),
    ...(upgrade && { upgradeTo: upgrade.to }),
  };
}

export function jobFor({ cluster, seed, commands, upgradeTo, minSeconds = 0 }: Scenario): Job {
  return { cluster, seed, commands, upgradeTo, minDuration: seconds(minSeconds) };
}

/** What a result says of the cluster that it is about. */
export function resultHeading(
  command: Result['command'],
  cluster: Cluster,
  seed: number,
  upgradeTo?: string,
): Omit<Result, 'complete' | 'verdicts' | 'stats'> {
  const { setup, assumed, unmodeled } = resolveCluster(cluster, { upgradeTo });
  const releases = [setup.server, setup.upgrade ?? setup.server].map(({ behavior }) => behavior.release);
  return {
    apiVersion: 'stampede/v1',
    kind: 'Result',
    command,
    name: cluster.name ?? 'cluster',
    kubernetesVersion: releases[0].name,
    seed,
    stampedeVersion: packageVersion(),
    evidence: weakestEvidence(releases) ?? 'source',
    assumed,
    ...(unmodeled.length > 0 && { unmodeled }),
  };
}
