import { Document, isScalar, visit } from 'yaml';
import type { Cluster } from './cluster.ts';

const LONGEST_INLINE = 70;

/** The cluster as a YAML file that loads to the same cluster. */
export function printCluster(cluster: Cluster): string {
  const document = new Document(cluster, { aliasDuplicateObjects: false });
  visit(document, {
    Collection(_, node, ancestors) {
      const values = node.items.map((item) => (isScalar(item) ? item : (item as { value?: unknown }).value));
      const nested = ancestors.length > 3;
      node.flow = nested && values.every(isScalar) && JSON.stringify(node).length <= LONGEST_INLINE;
    },
  });
  return document.toString({ lineWidth: 0, blockQuote: false, doubleQuotedAsJSON: true });
}
