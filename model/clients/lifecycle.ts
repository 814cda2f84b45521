/** Starting and stopping processes, as a kubelet does it for its containers. */
import { mix } from '../kernel/random.ts';
import { MINUTE } from '../kernel/units.ts';
import type { ProcessSeen } from '../observations.ts';
import { NONE, type ApiRequest } from '../protocol.ts';
import { cancel } from './call.ts';
import { clientOf, exit, loopsOf, profileOf, setProcessTimer } from './fleet.ts';
import type { ClientWorld, Process } from './fleet.ts';
import { informerOf, isCopy } from './informer-state.ts';
import { onLeaderWake } from './leader-election.ts';
import { isOpenLoop, startBackground } from './open-loop.ts';
import { addProcess } from './populate.ts';
import { waitAfter } from './pacing.ts';
import { startStaggered } from './tickers.ts';
import { processWeights } from './weights.ts';
import { abandoned } from './work-queue.ts';
import { continueWork, startInformers, startWork, watchesOnStandby } from './start-loops.ts';

/** After running this long, a process's next restart is its first again. */
const RESTART_DELAY_RESET = 10 * MINUTE;

/**
 * Creates every client as it is in a cluster that has run for a while. `revisions` is by resource.
 * Returns the watches that are open.
 */
export function startSteady(world: ClientWorld, revisions: readonly number[]): ApiRequest[] {
  const { fleet, setup } = world;
  const watches: ApiRequest[] = [];
  fleet.nodes = setup.nodes;
  setup.clients.forEach((spec, client) => {
    const { replicas, leaderElection, profile } = spec;
    fleet.replicas.push([]);
    fleet.leases.push({ holder: fleet.processes.length, released: false, version: 0 });
    const count = replicas === 'per-node' ? setup.nodes : replicas;
    for (const weight of processWeights(world, spec, count)) {
      const owner = addProcess(world, client, weight);
      owner.running = true;
      owner.working = !leaderElection || owner.replica === 0;
      continueWork(world, owner, revisions, watches);
      if (!leaderElection) continue;
      startStaggered(world, loopsOf(world, owner, 'leader-lease')[0], profile.leaderElection.retryPeriod);
    }
  });
  startBackground(world);
  return watches;
}

function announce(world: ClientWorld, owner: Process, state: ProcessSeen['state']): void {
  world.observations.push({
    kind: 'process',
    at: world.now,
    client: clientOf(world, owner).name,
    replica: owner.replica,
    process: owner.id,
    state,
    exitCode: state === 'exited' ? owner.exitCode : 0,
    weight: owner.weight,
  });
}

export function startProcess(world: ClientWorld, owner: Process): void {
  owner.running = true;
  owner.startedAt = world.now;
  owner.leaseVersion = NONE;
  announce(world, owner, 'started');
  if (watchesOnStandby(world, owner)) startInformers(world, owner);
  if (clientOf(world, owner).leaderElection) onLeaderWake(world, loopsOf(world, owner, 'leader-lease')[0]);
  else startWork(world, owner);
}

function stopProcess(world: ClientWorld, owner: Process, state: 'stopped' | 'exited'): void {
  const { loops, queues, buckets } = world.fleet;
  owner.running = false;
  owner.working = false;
  announce(world, owner, state);
  for (const id of owner.loops) {
    const loop = loops[id];
    cancel(world, loop);
    loop.failures = 0;
    if (loop.bucket !== NONE) buckets[loop.bucket].fullAt = 0;
    if (loop.role !== 'informer') continue;
    const informer = informerOf(world, loop);
    informer.phase = 'off';
    informer.renewing = false;
    if (informer.queue === NONE) continue;
    const queue = (queues[informer.queue] = abandoned(queues[informer.queue]));
    if (queue.bucket !== NONE) buckets[queue.bucket].fullAt = 0;
  }
}

export function onExit(world: ClientWorld, owner: Process): void {
  const uptime = world.now - owner.startedAt;
  if (uptime >= RESTART_DELAY_RESET) owner.exits = 0;
  owner.generation++;
  stopProcess(world, owner, 'exited');
  const delay = waitAfter(profileOf(world, owner).process.restartDelay, owner.exits++, owner.random, uptime);
  setProcessTimer(world, owner, delay, 'client-start');
}

export function exitUnlessSynced(world: ClientWorld, owner: Process): void {
  const informers = loopsOf(world, owner, 'informer').map((loop) => informerOf(world, loop));
  if (informers.some((informer) => !informer.synced && !isCopy(informer))) exit(world, owner, 1);
}

/** Kills the processes of one client, or of all, and starts them again at once. */
export function restartClients(world: ClientWorld, client?: string): void {
  // In the order in which they first connected, the balancer could send each to the server that it had.
  const turnOf = (owner: Process): number =>
    clientOf(world, owner).leaderElection ? 0 : mix(owner.random.state, world.now);
  const inTurn = world.fleet.processes.toSorted(
    (one, other) => one.client - other.client || turnOf(one) - turnOf(other),
  );
  for (const owner of inTurn) {
    const setup = clientOf(world, owner);
    if (isOpenLoop(setup) || (client !== undefined && setup.name !== client)) continue;
    kill(world, owner);
    startProcess(world, owner);
  }
}

/** They stay down until they are restarted. */
export function stopClients(world: ClientWorld, client: string): void {
  for (const owner of world.fleet.processes) if (clientOf(world, owner).name === client) kill(world, owner);
}

function kill(world: ClientWorld, owner: Process): void {
  owner.generation++;
  owner.exits = 0;
  if (owner.running) stopProcess(world, owner, 'stopped');
}

export function addNodes(world: ClientWorld, count: number): void {
  world.fleet.nodes += count;
  world.setup.clients.forEach((spec, client) => {
    if (spec.replicas !== 'per-node') return;
    for (const weight of processWeights(world, spec, count))
      startProcess(world, addProcess(world, client, weight));
  });
}
