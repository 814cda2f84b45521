import type { Bug } from '../bug.ts';

export const STORAGE_BUGS: readonly Bug[] = [
  {
    name: 'no-compactor',
    mechanism: 'compaction',
    property: 'etcd-within-quota',
    file: 'etcd/outlook.ts',
    replace: 'if (server.compactionInterval > 0)',
    with: 'if (false)',
  },
  {
    name: 'cache-skips-what-was-compacted',
    mechanism: 'compaction',
    property: 'watch-gapless',
    tryFirst: 'partition',
    file: 'apiserver/etcd-watch.ts',
    replace: '  if (cache.revision + 1 < compacted) reinitialize(world, server, resource, 0);',
    with: '  if (cache.revision + 1 < compacted) cache.revision = compacted;',
  },
  {
    name: 'caches-never-redial',
    mechanism: 'reconnection to etcd',
    property: 'eventual-convergence',
    tryFirst: 'etcd-outage',
    file: 'apiserver/redial.ts',
    replace: '  if (!refused) {',
    with: '  if (!refused && all === server.probeRedials) {',
  },
  {
    name: 'events-stored-in-core',
    mechanism: 'events split',
    property: 'events-isolated',
    cluster: 'events store',
    file: 'apiserver/commit.ts',
    replace: 'world.setup.stores[resource.store].name',
    with: 'world.setup.stores[0].name',
  },
  {
    name: 'stores-share-a-connection',
    mechanism: 'events split',
    property: 'events-isolated',
    cluster: 'events store',
    tryFirst: 'etcd-outage',
    file: 'apiserver/store-link.ts',
    replace: 'if (stores[store].dead) return false;',
    with: 'if (stores.some(({ dead }) => dead)) return false;',
  },
];
