/** client-go's leader election. Servers do not model conflicts, so the lease's record is kept here. */
import { between } from '../kernel/random.ts';
import type { Micros } from '../kernel/units.ts';
import { NONE, succeeded, type Reply, type Verb } from '../protocol.ts';
import { call } from './call.ts';
import { exit, loopsOf, processOf, profileOf, setLoopTimer } from './fleet.ts';
import type { ClientWorld, Loop, Process } from './fleet.ts';
import { informerOf } from './informer-state.ts';
import { untilNextTick } from './tickers.ts';
import { inherit } from './work-queue.ts';
import { startWork } from './start-loops.ts';

export interface LeaderLease {
  /** The process that led last. One that has restarted since has a new identity, and is a standby. */
  holder: number;
  released: boolean;
  /** Goes up with every write. */
  version: number;
}

/** A standby's wait is stretched by up to this share of the retry period (`LeaderElector.acquire`, 1.30–1.37). */
export const STANDBY_JITTER = 1.2;

/** `Loop.failures` tells where a leader stands. `Loop.since` is when its current renewal began. */
const RENEWED = 0;
const FAILING = 1;
const FAILING_AFTER_READ = 2;
const RELEASING = 3;

function deadlineOf(world: ClientWorld, loop: Loop): Micros {
  return loop.since + profileOf(world, loop).leaderElection.renewDeadline;
}

function send(world: ClientWorld, loop: Loop, verb: Verb): void {
  const { requestTimeout } = profileOf(world, loop).leaderElection;
  const renewing = processOf(world, loop).working && loop.failures !== RELEASING;
  const left = renewing ? deadlineOf(world, loop) - world.now : requestTimeout;
  call(world, loop, verb, { timeout: Math.min(requestTimeout, left) });
}

export function onLeaderWake(world: ClientWorld, loop: Loop): void {
  if (!processOf(world, loop).working) {
    send(world, loop, 'get');
    return;
  }
  if (loop.failures === RENEWED) loop.since = world.now;
  loop.failures = FAILING;
  if (world.now < deadlineOf(world, loop)) send(world, loop, 'update');
  else stepDown(world, loop);
}

export function onLeaderReply(world: ClientWorld, loop: Loop, answer: Reply): void {
  const owner = processOf(world, loop);
  if (!owner.working) onStandbyReply(world, loop, owner, answer);
  else if (loop.failures === RELEASING) onReleaseReply(world, loop, owner, answer);
  else onRenewalReply(world, loop, owner, answer);
}

/** One update, then a read and a second, and so again each retry period (`tryAcquireOrRenew`, 1.30–1.37). */
function onRenewalReply(world: ClientWorld, loop: Loop, owner: Process, answer: Reply): void {
  const lease = world.fleet.leases[owner.client];
  const { retryPeriod } = profileOf(world, loop).leaderElection;
  const read = answer.request.verb === 'get';
  const mine = succeeded(answer) && lease.holder === owner.id;
  const left = deadlineOf(world, loop) - world.now;
  if (mine && !read) {
    lease.version++;
    loop.failures = RENEWED;
    setLoopTimer(world, loop, retryPeriod, 'client-wake');
  } else if (left <= 0) stepDown(world, loop);
  else if (loop.failures === FAILING) {
    loop.failures = FAILING_AFTER_READ;
    send(world, loop, 'get');
  } else if (read && (mine || answer.status === 404)) send(world, loop, mine ? 'update' : 'create');
  else setLoopTimer(world, loop, Math.min(left, untilNextTick(world, loop, retryPeriod)), 'client-wake');
}

/** The process works on while it tries to release the lease (`LeaderElector.release`, 1.30–1.37). */
function stepDown(world: ClientWorld, loop: Loop): void {
  const { release } = profileOf(world, loop).leaderElection;
  world.observations.push({ kind: 'leadership', at: world.now, caller: loop.caller, state: 'lost' });
  loop.failures = RELEASING;
  if (release === 'none') exit(world, processOf(world, loop), 1);
  else send(world, loop, release === 'update' ? 'update' : 'get');
}

function onReleaseReply(world: ClientWorld, loop: Loop, owner: Process, answer: Reply): void {
  const lease = world.fleet.leases[owner.client];
  const mine = succeeded(answer) && lease.holder === owner.id;
  if (mine && answer.request.verb === 'get') {
    send(world, loop, 'update');
    return;
  }
  if (mine) {
    lease.released = true;
    lease.version++;
  }
  exit(world, owner, 1);
}

function onStandbyReply(world: ClientWorld, loop: Loop, owner: Process, answer: Reply): void {
  const lease = world.fleet.leases[owner.client];
  const { leaseDuration, retryPeriod } = profileOf(world, loop).leaderElection;
  const read = answer.request.verb === 'get';
  const unchanged = lease.version === owner.leaseVersion;
  if (read && (succeeded(answer) || answer.status === 404)) {
    if (!unchanged) owner.leaseSeenAt = world.now;
    owner.leaseVersion = lease.version;
    const isGone = answer.status === 404;
    if (isGone || lease.released || world.now - owner.leaseSeenAt >= leaseDuration) {
      send(world, loop, isGone ? 'create' : 'update');
      return;
    }
  } else if (succeeded(answer) && unchanged) {
    takeOver(world, loop, owner, lease);
    return;
  }
  const wait = between(owner.random, retryPeriod, retryPeriod * (1 + STANDBY_JITTER));
  setLoopTimer(world, loop, wait, 'client-wake');
}

function takeOver(world: ClientWorld, loop: Loop, owner: Process, lease: LeaderLease): void {
  const { queues, processes } = world.fleet;
  const former = loopsOf(world, processes[lease.holder], 'informer');
  loopsOf(world, owner, 'informer').forEach((informer, index) => {
    const { queue } = informerOf(world, informer);
    if (queue !== NONE) inherit(queues[queue], queues[informerOf(world, former[index]).queue]);
  });
  lease.holder = owner.id;
  lease.released = false;
  lease.version++;
  world.observations.push({ kind: 'leadership', at: world.now, caller: loop.caller, state: 'acquired' });
  loop.failures = RENEWED;
  startWork(world, owner);
  onLeaderWake(world, loop);
}
