import type { Command, CommandType } from '../../model/commands.ts';
import type { Setup } from '../../model/setup.ts';
import { applicableKinds, commandAt } from './commands.ts';

/** One concrete command of each kind that applies, aimed at the first of its targets. */
export function concreteCommands(setup: Setup, allowed: readonly CommandType[]): Command[] {
  return applicableKinds(setup, allowed).map(([kind, [aim]]) => {
    const targets = Object.entries(aim).map(([name, choices]) => [name, choices?.[0]]);
    return commandAt('typical', kind, Object.fromEntries(targets), setup);
  });
}

/** How many sequences of up to `depth` commands there are, the empty one included. */
export function countSequences(commands: readonly Command[], depth: number): number {
  return depth === 0 ? 1 : 1 + commands.length * countSequences(commands, depth - 1);
}

/** Every sequence has one number, and a shorter one has a lower number. */
export function sequenceAt(commands: readonly Command[], index: number): Command[] {
  if (index === 0) return [];
  const rest = index - 1;
  return [...sequenceAt(commands, Math.floor(rest / commands.length)), commands[rest % commands.length]];
}
