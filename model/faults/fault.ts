/** The faults that are in force. Each is announced as it starts and as it ends. */
import type { Command } from '../commands.ts';
import { NEVER, type Micros } from '../kernel/units.ts';
import { after, type World } from '../world.ts';
import { conditionsOf } from './conditions.ts';
import { changeConditions } from './consequences.ts';

export interface Fault {
  readonly id: number;
  readonly command: Command;
  /** For a restart: the servers whose turn has not come, and those that are not yet back. */
  toRestart: number[];
  awaited: { readonly server: number; readonly starts: number; readonly since: Micros }[];
  endsAt: Micros;
}

/** Starts a fault that lasts `length`, or with NEVER until `endFault`. */
export function startFault(world: World, command: Command, length: Micros): Fault {
  const id = world.faultsStarted++;
  const fault = { id, command, toRestart: [], awaited: [], endsAt: world.now };
  world.faults.push(fault);
  world.observations.push({ kind: 'fault', at: world.now, id, phase: 'started', command });
  if (length !== NEVER) after(world, length, 'fault-ends', id, 0);
  changeConditions(world, conditionsOf(world.setup, world.faults));
  return fault;
}

export function endFault(world: World, id: number): void {
  const place = world.faults.findIndex((fault) => fault.id === id);
  const [{ command }] = world.faults.splice(place, 1);
  world.observations.push({ kind: 'fault', at: world.now, id, phase: 'ended', command });
  changeConditions(world, conditionsOf(world.setup, world.faults));
}
