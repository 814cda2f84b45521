/** Marks a node not ready when its informer shows no lease renewal in time (`monitorNodeHealth`, 1.30–1.37). */
import { present } from '../kernel/invariant.ts';
import { setEntry } from '../kernel/table.ts';
import { NEVER, SECOND, type Micros } from '../kernel/units.ts';
import { exists } from '../objects/catalog.ts';
import { succeeded, UNSET, type Change, type Reply } from '../protocol.ts';
import { LEASES } from './built-in.ts';
import { call } from './call.ts';
import { loopsOf, processOf, setChoreTimer, type ClientWorld, type Loop } from './fleet.ts';
import { informerOf } from './informer-state.ts';
import { statusOverwritten } from './kubelet.ts';

export interface NodeController {
  /** When each node's grace period ends; NEVER for one that is lost already, or not yet seen. */
  due: Micros[];
  /** The lost nodes whose writes are still to be sent, and how many the first of them has had. */
  lost: number[];
  written: number;
  /** A lease that it read was newer than its informer's. It judges no node until that has this revision. */
  awaitedRevision: number;
}

const CHECK_INTERVAL = 5 * SECOND;
const STARTUP_GRACE_PERIOD = 60 * SECOND;

/** The controller's callers, in the order of their ids: the writes for one node, and the read before them. */
export const NODE_CONTROLLER_REQUESTS = [
  { resource: 'nodes', namespace: '', subresource: 'status', verb: 'update' },
  { resource: 'nodes', namespace: '', subresource: '', verb: 'patch' },
  { resource: 'pods', namespace: '', subresource: 'status', verb: 'update' },
  { resource: LEASES, namespace: 'kube-node-lease', subresource: '', verb: 'get' },
] as const;
const POD_WRITES = 2;
const LEASE_READ = 3;

function readsLeases(world: ClientWorld): boolean {
  return world.setup.server.behavior.release.nodeControllerReadsLease;
}

function graceEnd(world: ClientWorld): Micros {
  return world.now + world.setup.server.behavior.release.nodeGracePeriod;
}

/** A new leader knows of no node until its leases are listed, and then starts every clock afresh. */
export function startNodeController(world: ClientWorld, loop: Loop, synced: boolean): void {
  const due = Array.from({ length: synced ? world.fleet.nodes : 0 }, () => graceEnd(world));
  world.fleet.nodeController = { due, lost: [], written: 0, awaitedRevision: 0 };
  setChoreTimer(world, loop, CHECK_INTERVAL, 'client-check-nodes');
}

function setDue(world: ClientWorld, node: number, at: Micros): void {
  if (node >= 0 && node < world.fleet.nodes) setEntry(world.fleet.nodeController.due, node, at, NEVER);
}

export function noteChange(
  world: ClientWorld,
  shows: 'leases' | 'nodes',
  { object, alike, type }: Change,
): void {
  if (type === 'deleted' || (shows === 'nodes' && type !== 'added')) return;
  const due = shows === 'leases' ? graceEnd(world) : world.now + STARTUP_GRACE_PERIOD;
  setDue(world, object, due);
  for (const node of alike) setDue(world, node, due);
}

/** A list at `revision` shows the renewals since `last`. Later ones will come through the watch. */
export function noteListedLeases(world: ClientWorld, informer: Loop, last: number, revision: number): void {
  const { collections, selections } = world.catalog;
  const leases = collections[selections[informer.caller.selection].resource];
  for (let node = 0; node < world.fleet.nodes; node++) {
    const renewed = leases.revisions[node] > last && leases.revisions[node] <= revision;
    if (last === UNSET ? exists(leases, node) : renewed) setDue(world, node, graceEnd(world));
  }
}

export function checkNodes(world: ClientWorld, loop: Loop): void {
  const controller = world.fleet.nodeController;
  const idle = controller.lost.length === 0;
  const confirms = readsLeases(world);
  if (!confirms || (idle && leasesSeenThrough(world, loop) >= controller.awaitedRevision)) {
    for (let node = 0; node < controller.due.length; node++) {
      if (controller.due[node] >= world.now) continue;
      controller.lost.push(node);
      if (!confirms) markLost(world, node);
    }
  }
  if (idle) sendNextRequest(world, loop.caller.id);
  setChoreTimer(world, loop, CHECK_INTERVAL, 'client-check-nodes');
}

/** The revision of the controller's lease informer. */
function leasesSeenThrough(world: ClientWorld, loop: Loop): number {
  const informers = loopsOf(world, processOf(world, loop), 'informer').map((each) => informerOf(world, each));
  const leases = informers.find(({ shows }) => shows === 'leases');
  return Math.max(0, present(leases, 'the node controller watches leases').last);
}

function markLost(world: ClientWorld, node: number): void {
  world.fleet.nodeController.due[node] = NEVER;
  world.observations.push({ kind: 'node-lost', at: world.now, node });
}

/** The node's lease if the node is only suspected; then its condition, its taint, and each of its pods. */
function sendNextRequest(world: ClientWorld, firstCaller: number): void {
  const controller = world.fleet.nodeController;
  const { collections, selections } = world.catalog;
  while (controller.lost.length > 0) {
    const [node] = controller.lost;
    if (readsLeases(world) && controller.written === 0 && controller.due[node] < world.now) {
      call(world, world.fleet.loops[firstCaller + LEASE_READ], 'get', { object: node });
      return;
    }
    const heardFromSince = controller.written === 0 && controller.due[node] !== NEVER;
    if (heardFromSince) {
      controller.lost.shift();
      continue;
    }
    const kind = Math.min(controller.written, POD_WRITES);
    const loop = world.fleet.loops[firstCaller + kind];
    const collection = collections[selections[loop.caller.selection].resource];
    const object = node + (controller.written++ - kind) * collection.nodes;
    if (exists(collection, object)) {
      call(world, loop, NODE_CONTROLLER_REQUESTS[kind].verb, { object });
      return;
    }
    if (kind === POD_WRITES && object >= collection.nextObject) {
      controller.lost.shift();
      controller.written = 0;
    }
  }
}

/** Only a lease that is gone, or is as the informer has it, confirms a loss (`tryUpdateNodeHealth`, 1.37). */
function onLeaseRead(world: ClientWorld, loop: Loop, answer: Reply): void {
  const controller = world.fleet.nodeController;
  const node = answer.request.object;
  const leases = world.catalog.collections[world.catalog.selections[loop.caller.selection].resource];
  if (succeeded(answer) && leases.revisions[node] > leasesSeenThrough(world, loop)) {
    controller.awaitedRevision = leases.revisions[node];
    controller.lost = [];
  } else if ((succeeded(answer) || answer.status === 404) && controller.due[node] < world.now)
    markLost(world, node);
  else controller.lost.shift();
}

export function onNodeControllerReply(world: ClientWorld, loop: Loop, answer: Reply): void {
  if (loop.slot === LEASE_READ) onLeaseRead(world, loop, answer);
  if (loop.slot === 0 && succeeded(answer)) statusOverwritten(world, answer.request.object);
  if (processOf(world, loop).working) sendNextRequest(world, loop.caller.id - loop.slot);
}
