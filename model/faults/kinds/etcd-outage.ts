import { duration } from '../../../text/words.ts';
import { indexNamed } from '../conditions.ts';
import { amount, choice, name } from '../fields.ts';
import type { FaultKind } from '../kind.ts';
import { etcd } from '../targets.ts';

const fields = {
  store: name('store'),
  mode: choice('dead', 'no-quorum'),
  seconds: amount('duration', { min: 1, max: 90, usual: 15, typical: 30 }),
};

export const etcdOutage: FaultKind<'etcd-outage', typeof fields> = {
  type: 'etcd-outage',
  fields,
  manual: {
    does: 'Takes every member down, or leaves them without quorum.',
    excuses: 'Requests for what that store holds.',
  },
  describe: ({ store, mode, seconds }) =>
    `${mode === 'dead' ? `take ${etcd(store)} down` : `leave ${etcd(store)} without quorum`} for ${duration(seconds)}`,
  likelihood: 'unlucky',
  weight: { opens: 2 },
  impose({ stores }, { store, mode }, setup) {
    stores[indexNamed(setup.stores, store)][mode === 'dead' ? 'dead' : 'withoutQuorum'] = true;
  },
  outage: ({ store }) => ({ of: 'store', store }),
};
