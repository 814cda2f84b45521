import type { Command, CommandType } from '../../model/commands.ts';
import type { Setup } from '../../model/setup.ts';
import { applicableForms } from './commands.ts';
import type { RANGES } from './ranges.ts';

/** Strong enough to hurt, and long enough to be met by a command that comes one wait later. */
const VALUES: { [Type in CommandType]: Record<keyof (typeof RANGES)[Type], number> } = {
  wait: { seconds: 10 },
  'write-burst': { writes: 500, seconds: 5 },
  delete: { objects: 10 },
  'restart-apiserver': { downSeconds: 5, extraFillSeconds: 30 },
  'reinitialize-cache': { extraFillSeconds: 30 },
  'drop-watches': {},
  'restart-clients': {},
  'add-nodes': { percent: 20 },
  'list-flood': { listsPerSecond: 500, seconds: 20 },
  'event-storm': { eventsPerSecond: 500, seconds: 15 },
  compact: {},
  defragment: {},
  'etcd-leader-change': {},
  'slow-disk': { fsyncMilliseconds: 2000, seconds: 20 },
  'etcd-outage': { seconds: 30 },
  'packet-loss': { percent: 20, seconds: 20 },
  partition: { seconds: 30 },
  deny: { seconds: 60 },
  'missing-resource': { seconds: 60 },
  'failing-conversion': { seconds: 60 },
  'slow-backend': { delaySeconds: 30, seconds: 60 },
  'backend-outage': { seconds: 30 },
};

/** One concrete command of each kind that applies, aimed at the first of its targets. */
export function concreteCommands(setup: Setup, allowed: readonly CommandType[]): Command[] {
  return applicableForms(setup, allowed).map(([type, [form]]) => {
    const targets = Object.entries(form).map(([field, [first]]) => [field, first]);
    return { type, ...Object.fromEntries(targets), ...VALUES[type] } as Command;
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
