import { compact as compactStore, publishCompaction } from '../../etcd/compaction.ts';
import { indexNamed } from '../conditions.ts';
import { name } from '../fields.ts';
import type { FaultKind } from '../kind.ts';
import { etcd } from '../targets.ts';

const fields = { store: name('store') };

export const compact: FaultKind<'compact', typeof fields> = {
  type: 'compact',
  fields,
  manual: { does: 'Compacts etcd to its newest revision.' },
  describe: ({ store }) => `compact ${etcd(store)}`,
  likelihood: 'routine',
  weight: { opens: 2, follows: 1 },
  start(world, command) {
    const store = world.stores[indexNamed(world.setup.stores, command.store)];
    compactStore(store, store.revision, store.supersededBytes);
    publishCompaction(store, world.now);
  },
};
