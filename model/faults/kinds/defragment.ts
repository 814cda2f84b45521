import { defragment as defragmentStore } from '../../etcd/space.ts';
import { indexNamed } from '../conditions.ts';
import { name } from '../fields.ts';
import type { FaultKind } from '../kind.ts';
import { etcd } from '../targets.ts';

const fields = { store: name('store') };

export const defragment: FaultKind<'defragment', typeof fields> = {
  type: 'defragment',
  fields,
  manual: {
    does: "Rewrites etcd's file, during which it serves nothing.",
    excuses: 'Requests for what that store holds.',
  },
  describe: ({ store }) => `defragment ${etcd(store)}`,
  likelihood: 'routine',
  weight: { opens: 2 },
  start({ stores, setup, now }, { store }) {
    const index = indexNamed(setup.stores, store);
    defragmentStore(stores[index], setup.stores[index], now);
  },
  lasts: ({ stores, setup, now }, { store }) =>
    stores[indexNamed(setup.stores, store)].defragmentingUntil - now,
  outage: ({ store }) => ({ of: 'store', store }),
};
