import type { Cluster } from '../config/cluster/cluster.ts';
import { loadCluster } from '../config/cluster/load.ts';
import { withRelease } from '../config/cluster/vary.ts';
import { packageFile } from '../io/package-root.ts';
import { warn } from './stderr.ts';

export interface ClusterOptions {
  readonly kubernetesVersion?: string;
  readonly against?: string;
}

export interface Compared {
  readonly cluster: Cluster;
  readonly baseline?: Cluster;
}

/** The `[CLUSTER]` of a command line, or the example without one, and the baseline of `--against`. */
export async function loadClusters(file: string | undefined, options: ClusterOptions): Promise<Compared> {
  return compared(await loadCluster(file ?? packageFile('examples', 'production.yaml')), options);
}

export async function compared(
  given: Cluster,
  { kubernetesVersion, against }: ClusterOptions,
): Promise<Compared> {
  const cluster = kubernetesVersion === undefined ? given : withRelease(given, kubernetesVersion);
  return { cluster, baseline: against === undefined ? undefined : await loadBaseline(given, against) };
}

/** `against` is a release for the same cluster, or another cluster file. */
async function loadBaseline(cluster: Cluster, against: string): Promise<Cluster> {
  const isRelease = /^v?\d+\.\d+(\.\d+)?([-+][\w.+-]*)?$/.test(against) && !/\.(ya?ml|json)$/.test(against);
  if (!isRelease) return loadCluster(against);
  // An older release may not know a gate or flag yet, and that should not prevent the comparison.
  return withRelease(cluster, against, { onDropped: (what) => warn(`warning: the baseline ${what}`) });
}
