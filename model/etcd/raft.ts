/** Leadership, as far as clients can feel it: how long a silence costs the leader its place. */
import { between, type Random } from '../kernel/random.ts';
import { SECOND, type Micros } from '../kernel/units.ts';
import type { StoreSetup } from '../setup.ts';
import type { Store } from './store.ts';

/** Each follower waits between one and two election timeouts, and the first to give up stands. */
export function drawPatience(setup: StoreSetup, random: Random): Micros {
  let patience = 2 * setup.electionTimeout;
  for (let follower = 1; follower < setup.members; follower++) {
    patience = Math.min(patience, between(random, setup.electionTimeout, 2 * setup.electionTimeout));
  }
  return patience;
}

/** Whether a leader that can send nothing for this long is replaced. Its last heartbeat came earlier. */
export function unseatsLeader(store: Store, setup: StoreSetup, stall: Micros): boolean {
  return setup.members > 1 && stall + setup.heartbeatInterval / 2 > store.patience;
}

/** Starts a new term. Writes proposed in the old one, or before `leaderlessFor` is over, are lost. */
export function beginElection(store: Store, setup: StoreSetup, now: Micros, leaderlessFor: Micros): void {
  store.term++;
  store.leaderlessUntil = now + leaderlessFor;
  store.patience = drawPatience(setup, store.random);
}

/** How long a lost write hangs before etcd gives up on it (`ServerConfig.ReqTimeout`, etcd 3.5–3.6). */
export function proposalTimeout(setup: StoreSetup): Micros {
  return 5 * SECOND + 2 * setup.electionTimeout;
}

/** How long a member goes without a leader before it cancels watches (`monitorLeader`, etcd 3.5–3.6). */
export function watchCancelDelay(setup: StoreSetup): Micros {
  return 3 * setup.electionTimeout;
}
