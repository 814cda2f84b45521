/** The faults that are in force. Each is announced as it starts and as it ends. */
import { kindOf, type Command } from '../commands.ts';
import { seconds, type Micros } from '../kernel/units.ts';
import type { FaultSeen } from '../observations.ts';
import { after, type World } from '../world.ts';
import { calmConditions } from './conditions.ts';
import { changeConditions } from './consequences.ts';
import { missingTargets } from './targets.ts';

export interface ActiveFault {
  readonly id: number;
  readonly command: Command;
  /** Its kind's own, for one that unfolds. */
  progress: unknown;
}

export function faultSeen(at: Micros, id: number, phase: FaultSeen['phase'], command: Command): FaultSeen {
  const kind = kindOf(command);
  const [outage = null, load = null] = [kind.outage?.(command), kind.load?.(command)];
  return { kind: 'fault', at, id, phase, command, outage, load };
}

/** A scenario can be replayed on another cluster, which may lack what a command names. */
export function inject(world: World, command: Command): void {
  if (missingTargets(world.setup, kindOf(command).fields, command).length === 0) startFault(world, command);
}

export function startFault(world: World, command: Command): void {
  const kind = kindOf(command);
  const fault: ActiveFault = { id: world.faultsStarted++, command, progress: null };
  world.faults.push(fault);
  world.observations.push(faultSeen(world.now, fault.id, 'started', command));
  imposeFaults(world);
  kind.start?.(world, command);
  if (kind.unfolds) fault.progress = kind.unfolds.begin(world, command);
  else {
    const length = kind.lasts?.(world, command) ?? seconds('seconds' in command ? command.seconds : 0);
    after(world, length, 'fault-ends', fault.id, 0);
  }
}

/** Called once a second. */
export function followFaults(world: World): void {
  for (const { id, command, progress } of [...world.faults]) {
    if (kindOf(command).unfolds?.isOver(world, command, progress)) endFault(world, id);
  }
}

export function endFault(world: World, id: number): void {
  const place = world.faults.findIndex((fault) => fault.id === id);
  const [{ command }] = world.faults.splice(place, 1);
  world.observations.push(faultSeen(world.now, id, 'ended', command));
  imposeFaults(world);
}

/** Worked out afresh at each change, so that faults can overlap. */
function imposeFaults(world: World): void {
  const conditions = calmConditions(world.setup);
  for (const { command } of world.faults) kindOf(command).impose?.(conditions, command, world.setup);
  changeConditions(world, conditions);
}
