/** What the parts of the fixed set know about faults. */
import { type AnyKind, type Command } from '../../model/commands.ts';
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

export function isAbrupt(command: Command): boolean {
  return !('graceful' in command && command.graceful);
}

/** A restart tells when its servers are back, and an outage once something has been missed. */
export function untilItTells({ server }: Setup, first: Command): Command[] {
  if ('downSeconds' in first)
    return [{ type: 'wait', seconds: first.downSeconds + Math.ceil(server.startupTime / SECOND) }];
  return 'seconds' in first ? [{ type: 'wait', seconds: Math.ceil(first.seconds / 3) }] : [];
}
