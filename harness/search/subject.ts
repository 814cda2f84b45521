import type { CommandType } from '../../model/commands.ts';
import type { Setup } from '../../model/setup.ts';
import { fullFleet } from '../../properties/scenarios/trials.ts';
import type { Trial } from '../../properties/scenarios/trials.ts';
import type { Cluster } from '../config/cluster/cluster.ts';
import { resolveCluster } from '../config/cluster/resolve.ts';
import type { Scenario } from '../config/cluster/scenario-file.ts';
import { withFleet } from '../config/cluster/vary.ts';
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

export function jobOf({ cluster, fullFleet }: Subject, { seed, fleet, commands }: Trial): Job {
  return { cluster: fleet === fullFleet ? cluster : withFleet(cluster, fleet / fullFleet), seed, commands };
}

export function scenarioOf(subject: Subject, trial: Trial): Scenario {
  const { cluster, seed, commands } = jobOf(subject, trial);
  return { apiVersion: 'stampede/v1', kind: 'Scenario', cluster, seed, commands: [...commands] };
}

/** What a result says of the cluster that it is about. */
export function resultHeading(
  command: Result['command'],
  cluster: Cluster,
  seed: number,
  upgradeTo?: string,
): Omit<Result, 'complete' | 'verdicts' | 'stats'> {
  const { setup, assumed } = resolveCluster(cluster, { upgradeTo });
  const releases = [setup.server, setup.upgrade ?? setup.server].map(({ behavior }) => behavior.release);
  return {
    apiVersion: 'stampede/v1',
    kind: 'Result',
    command,
    name: cluster.name ?? 'cluster',
    kubernetesVersion: releases[0].name,
    seed,
    stampedeVersion: packageVersion(),
    evidence: releases.some(({ evidence }) => evidence === 'source') ? 'source' : 'recorded',
    assumed,
  };
}
