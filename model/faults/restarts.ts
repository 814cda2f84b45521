/** A restart of one server, of all, or of each in turn. It is over when the last slow fill has had its extra time. */
import { restart } from '../apiserver/lifecycle.ts';
import type { CommandOf } from '../commands.ts';
import { MINUTE, NEVER, seconds } from '../kernel/units.ts';
import type { World } from '../world.ts';
import { endFault, startFault, type Fault } from './fault.ts';

type RestartCommand = CommandOf<'restart-apiserver'>;

/** A rolling restart goes on to the next server when one is ready, or after this long, as kubeadm waits. */
const LONGEST_TURN = 5 * MINUTE;

export function serversNamed(world: World, servers: number | string): number[] {
  return typeof servers === 'number' ? [servers] : world.servers.map(({ index }) => index);
}

export function startRestart(world: World, command: RestartCommand): void {
  const fault = startFault(world, command, NEVER);
  fault.toRestart = serversNamed(world, command.servers);
  restartNext(world, fault, command);
}

function restartNext(world: World, fault: Fault, command: RestartCommand): void {
  for (const index of fault.toRestart.splice(0, command.servers === 'rolling' ? 1 : fault.toRestart.length)) {
    const server = world.servers[index];
    fault.awaited.push({ server: index, starts: server.starts, since: world.now });
    restart(world, server, {
      graceful: command.graceful,
      downFor: seconds(command.downSeconds),
      extraFill: seconds(command.extraFillSeconds),
      promptFills: command.promptFills,
      upgrade: command.upgrade ?? false,
    });
  }
}

/** Called once a second. */
export function followRestart(world: World, fault: Fault, command: RestartCommand): void {
  fault.awaited = fault.awaited.filter(({ server: index, starts, since }) => {
    const server = world.servers[index];
    if (server.starts === starts) return true;
    if (fault.toRestart.length > 0 && !server.ready && world.now - since < LONGEST_TURN) return true;
    fault.endsAt = Math.max(fault.endsAt, server.startedAt + seconds(command.extraFillSeconds));
    return false;
  });
  if (fault.awaited.length > 0) return;
  if (fault.toRestart.length > 0) restartNext(world, fault, command);
  else if (world.now >= fault.endsAt) endFault(world, fault.id);
}
