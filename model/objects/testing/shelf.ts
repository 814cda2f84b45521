import type { ResourceSetup, Target } from '../../setup.ts';
import { smallSetup } from '../../testing/clusters.ts';
import { createCatalog, exists, holds, type Selection } from '../catalog.ts';
import { record } from '../history.ts';
import { select } from '../select.ts';

const [pods] = smallSetup().resources;

/** A catalog of two like resources, by default of 12 objects on 4 nodes and in 3 namespaces. */
export function shelf(fields: Partial<ResourceSetup> = {}, nodes = 4) {
  const resource = { ...pods, objects: 12, namespaces: 3, ...fields };
  const resources = [resource, resource];
  const catalog = createCatalog({ nodes, resources });
  const [collection] = catalog.collections;
  let revision = 100;
  return {
    catalog,
    collection,
    select: (target: Partial<Target> = {}) =>
      catalog.selections[select(catalog, resources, { resource: 0, ...target })],
    /** Revisions count from 101. */
    write: (object: number, { deletes = false, edit = true } = {}) =>
      record(catalog, 0, {
        at: 5,
        store: 'core',
        resource: 'pods',
        revision: ++revision,
        object,
        edit,
        bytes: 9,
        deletes,
      }),
    members: (selection: Selection) =>
      Array.from({ length: 40 }, (_, object) => object).filter(
        (object) => exists(collection, object) && holds(collection, selection, object),
      ),
  };
}

export const named = (name: string, namespace?: string) => ({
  namespace,
  fieldSelector: `metadata.name=${name}`,
});
export const onNode = (node: number) => ({ fieldSelector: `spec.nodeName=node-${node}` });
export const labelled = (matches: number) => ({ labelSelector: 'app=web', matches });
