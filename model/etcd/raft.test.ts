import { expect, test } from 'vitest';
import { MILLISECOND, SECOND } from '../kernel/units.ts';
import { beginElection, drawPatience, proposalTimeout, unseatsLeader, watchCancelDelay } from './raft.ts';
import { storeWith } from './testing/stores.ts';

// The least of n even draws from 1 to 2 has the mean 1 + 1 / (n + 1).
test.each([1, 2, 3, 5])(
  'of %i members, the first follower to give up waits one to two timeouts',
  (members) => {
    const [store, setup] = storeWith({ store: { members } });
    const waits = Array.from({ length: 1000 }, () => drawPatience(setup, store.random) / SECOND);
    expect(waits.every((wait) => wait >= 1 && wait <= 2)).toBe(true);
    expect(Math.abs(waits.reduce((sum, wait) => sum + wait) / 1000 - 1 - 1 / members)).toBeLessThan(0.025);
  },
);

test.each([
  [3, 0, false],
  [3, 1, true],
  [2, 1, true],
  [1, 9 * SECOND, false],
])(
  'of %i members, a leader silent %i µs beyond their patience, from half a heartbeat ago, falls: %s',
  (members, beyond, falls) => {
    const [store, setup] = storeWith({ store: { members } });
    expect(unseatsLeader(store, setup, store.patience - 50 * MILLISECOND + beyond)).toBe(falls);
  },
);

test('an election starts a term, with no leader for a while and a new patience', () => {
  const [store, setup] = storeWith();
  const { patience } = store;
  beginElection(store, setup, 500, 70);
  expect(store).toMatchObject({ term: 1, leaderlessUntil: 570 });
  expect(store.patience).not.toBe(patience);
});

test.each([
  [1, 7, 3],
  [5, 15, 15],
])(
  'with an election timeout of %i s, a lost write hangs %i s and watches end after %i s',
  (timeout, write, watch) => {
    const [, setup] = storeWith({ store: { electionTimeout: timeout * SECOND } });
    expect([proposalTimeout(setup), watchCancelDelay(setup)]).toEqual([write * SECOND, watch * SECOND]);
  },
);
