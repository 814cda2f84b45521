import { elect } from '../../apiserver/store-upkeep.ts';
import { indexNamed } from '../conditions.ts';
import { name } from '../fields.ts';
import type { FaultKind } from '../kind.ts';
import { etcd } from '../targets.ts';

const fields = { store: name('store') };

export const etcdLeaderChange: FaultKind<'etcd-leader-change', typeof fields> = {
  type: 'etcd-leader-change',
  fields,
  manual: {
    does: "Stops etcd's leader, so that the others elect one.",
    excuses: 'That election, and requests for what that store holds.',
  },
  describe: ({ store }) => `stop the leader of ${etcd(store)}`,
  likelihood: 'routine',
  weight: { opens: 2 },
  start(world, { store }) {
    const index = indexNamed(world.setup.stores, store);
    elect(world, index, 'leader-stopped', world.stores[index].patience);
  },
  lasts: ({ stores, setup, now }, { store }) => stores[indexNamed(setup.stores, store)].leaderlessUntil - now,
  outage: ({ store }) => ({ of: 'store', store, election: 'leader-stopped' }),
};
