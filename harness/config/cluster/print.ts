import { stringify } from 'yaml';
import type { Cluster } from './cluster.ts';

/** The cluster as a YAML file that loads to the same cluster. */
export function printCluster(cluster: Cluster): string {
  return stringify(cluster, {
    aliasDuplicateObjects: false,
    lineWidth: 0,
    blockQuote: false,
    doubleQuotedAsJSON: true,
  });
}
