/** Marks a node not ready when its informer shows no lease renewal in time (`monitorNodeHealth`, 1.30–1.37). */
import { setEntry } from '../kernel/table.ts';
import { NEVER, SECOND, type Micros } from '../kernel/units.ts';
import { exists } from '../objects/catalog.ts';
import { succeeded, UNSET, type Change, type Reply } from '../protocol.ts';
import { call } from './call.ts';
import { processOf, setChoreTimer, type ClientWorld, type Loop } from './fleet.ts';
import { statusOverwritten } from './kubelet.ts';

export interface NodeController {
  /** When each node's grace period ends; NEVER for one that is lost already, or not yet seen. */
  due: Micros[];
  /** The lost nodes whose writes are still to be sent, and how many the first of them has had. */
  lost: number[];
  written: number;
}

const CHECK_INTERVAL = 5 * SECOND;
const STARTUP_GRACE_PERIOD = 60 * SECOND;

/** The controller's callers, in the order of their ids and of the writes for one node. */
export const NODE_CONTROLLER_WRITES = [
  { resource: 'nodes', subresource: 'status', verb: 'update' },
  { resource: 'nodes', subresource: '', verb: 'patch' },
  { resource: 'pods', subresource: 'status', verb: 'update' },
] as const;
const POD_WRITES = NODE_CONTROLLER_WRITES.length - 1;

function graceEnd(world: ClientWorld): Micros {
  return world.now + world.setup.server.behavior.release.nodeGracePeriod;
}

/** A new leader knows of no node until its leases are listed, and then starts every clock afresh. */
export function startNodeController(world: ClientWorld, loop: Loop, synced: boolean): void {
  const due = Array.from({ length: synced ? world.fleet.nodes : 0 }, () => graceEnd(world));
  world.fleet.nodeController = { due, lost: [], written: 0 };
  setChoreTimer(world, loop, CHECK_INTERVAL, 'client-check-nodes');
}

function setDue(world: ClientWorld, node: number, at: Micros): void {
  setEntry(world.fleet.nodeController.due, node, at, NEVER);
}

export function noteChange(world: ClientWorld, shows: 'leases' | 'nodes', { object, type }: Change): void {
  if (object < 0 || object >= world.fleet.nodes || type === 'deleted') return;
  if (shows === 'leases') setDue(world, object, graceEnd(world));
  else if (type === 'added') setDue(world, object, world.now + STARTUP_GRACE_PERIOD);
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
  const { due, lost } = world.fleet.nodeController;
  const idle = lost.length === 0;
  for (let node = 0; node < due.length; node++) {
    if (due[node] >= world.now) continue;
    due[node] = NEVER;
    lost.push(node);
    world.observations.push({ kind: 'node-lost', at: world.now, node });
  }
  if (idle) sendNextWrite(world, loop.caller.id);
  setChoreTimer(world, loop, CHECK_INTERVAL, 'client-check-nodes');
}

/** The node's condition, its taint, and then the condition of each of its pods. */
function sendNextWrite(world: ClientWorld, firstCaller: number): void {
  const controller = world.fleet.nodeController;
  const { collections, selections } = world.catalog;
  while (controller.lost.length > 0) {
    const heardFromSince = controller.written === 0 && controller.due[controller.lost[0]] !== NEVER;
    if (heardFromSince) {
      controller.lost.shift();
      continue;
    }
    const kind = Math.min(controller.written, POD_WRITES);
    const loop = world.fleet.loops[firstCaller + kind];
    const collection = collections[selections[loop.caller.selection].resource];
    const object = controller.lost[0] + (controller.written++ - kind) * collection.nodes;
    if (exists(collection, object)) {
      call(world, loop, NODE_CONTROLLER_WRITES[kind].verb, { object });
      return;
    }
    if (kind === POD_WRITES && object >= collection.nextObject) {
      controller.lost.shift();
      controller.written = 0;
    }
  }
}

export function onNodeControllerReply(world: ClientWorld, loop: Loop, answer: Reply): void {
  if (loop.slot === 0 && succeeded(answer)) statusOverwritten(world, answer.request.object);
  if (processOf(world, loop).working) sendNextWrite(world, loop.caller.id - loop.slot);
}
