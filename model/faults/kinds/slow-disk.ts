import { duration } from '../../../text/words.ts';
import { MILLISECOND } from '../../kernel/units.ts';
import { indexNamed } from '../conditions.ts';
import { amount, name } from '../fields.ts';
import type { FaultKind } from '../kind.ts';
import { etcd } from '../targets.ts';

const fields = {
  store: name('store'),
  fsyncMilliseconds: amount(600_000, { min: 10, max: 5000, usual: 200, typical: 2000 }),
  seconds: amount('duration', { min: 1, max: 60, usual: 30, typical: 20 }),
};

export const slowDisk: FaultKind<'slow-disk', typeof fields> = {
  type: 'slow-disk',
  fields,
  manual: {
    does: 'Makes each fsync of that store take at least this long.',
    excuses: 'A time limit, in that store, that two such syncs would break.',
  },
  describe: ({ store, fsyncMilliseconds, seconds }) =>
    `slow the disk of ${etcd(store)} to ${duration(fsyncMilliseconds / 1000)} per fsync for ${duration(seconds)}`,
  likelihood: 'unlucky',
  weight: { opens: 2 },
  metBy: ['write-burst'],
  impose({ stores }, { store, fsyncMilliseconds }, setup) {
    const slowed = stores[indexNamed(setup.stores, store)];
    slowed.fsync = Math.max(slowed.fsync, Math.round(fsyncMilliseconds * MILLISECOND));
  },
  // A write waits for the sync that is under way, and then for its own.
  outage: ({ store, fsyncMilliseconds }) => ({
    of: 'store',
    store,
    delay: 2 * fsyncMilliseconds * MILLISECOND,
    election: 'slow-wal',
  }),
};
