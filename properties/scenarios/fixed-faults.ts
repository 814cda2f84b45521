/** What the parts of the fixed set know about faults. */
import { kindOf, type AnyKind, type Command } from '../../model/commands.ts';
import { SECOND } from '../../model/kernel/units.ts';
import type { Setup } from '../../model/setup.ts';

export type Mark = 'usual' | 'typical' | 'max';

/** The faults that a cluster can meet, each at its distinct targets. */
export interface Faults {
  readonly setup: Setup;
  readonly kinds: readonly AnyKind[];
  commandsOf(kind: AnyKind, mark: Mark): Command[];
}

/** Pairs are many, so of the faults that can hit one server or all, only the latter open one. */
export function isWidest(command: Command): boolean {
  return !('servers' in command) || (command.servers === 'all' && isAbrupt(command));
}

function isAbrupt(command: Command): boolean {
  return !('graceful' in command && command.graceful);
}

/** The others have to carry its clients meanwhile. */
export function takesOneServer(command: Command): boolean {
  const outage = kindOf(command).outage?.(command);
  return outage?.of === 'server' && outage.server !== undefined && isAbrupt(command);
}

/** A restart tells when its servers are back, and an outage once something has been missed. */
export function untilItTells({ server }: Setup, first: Command): Command[] {
  if ('downSeconds' in first)
    return [{ type: 'wait', seconds: first.downSeconds + Math.ceil(server.startupTime / SECOND) }];
  return 'seconds' in first ? [{ type: 'wait', seconds: Math.ceil(first.seconds / 3) }] : [];
}
