import { expect, test } from 'vitest';
import { isInterested } from '../apf/work.ts';
import { createCatalog } from '../objects/catalog.ts';
import { select } from '../objects/select.ts';
import { smallSetup } from '../testing/clusters.ts';
import { addWatcher, interestedWatchers, noWatchers } from './watchers.ts';

const setup = smallSetup({ resources: { pods: { objects: 100, namespaces: 4 } } });
const resource = setup.resources.findIndex(({ name }) => name === 'pods');
const PLACES = [
  { namespace: 'a', name: '' },
  { namespace: 'b', name: '' },
  { namespace: 'a', name: 'web' },
  { namespace: 'a', name: 'db' },
  { namespace: 'b', name: 'web' },
];
const WATCHES = [
  ...PLACES.map((place) => ({ ...place, node: '' })),
  { namespace: '', name: '', node: '' },
  { namespace: '', name: '', node: 'node-1' },
];

// Recorded rows check `isInterested`, which looks at one watch. A running server keeps counts.
test.each(WATCHES)('a watch of %o counts toward the writes that the recorded rule says', (watch) => {
  const catalog = createCatalog(setup);
  const selectionOf = ({ namespace, name, node = '' }) => {
    const fieldSelector = name ? `metadata.name=${name}` : node ? `spec.nodeName=${node}` : '';
    return catalog.selections[select(catalog, setup.resources, { resource, namespace, fieldSelector })];
  };
  const pod = { verb: '', apiGroup: '', resource: 'pods', subresource: '' };
  const watchers = noWatchers();
  addWatcher(watchers, selectionOf(watch), 0);
  expect(PLACES.map((write) => interestedWatchers(watchers, selectionOf(write)))).toEqual(
    PLACES.map((write) => Number(isInterested({ ...pod, ...watch }, watch.node, { ...pod, ...write }))),
  );
});
