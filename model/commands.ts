/**
 * What a scenario can do to a cluster. Only `wait` takes time: every other command starts something
 * that carries its own length, so faults overlap. These records are stored in users' scenario files.
 */
import type { Fields, ValuesOf } from './faults/fields.ts';
import type { FaultKind } from './faults/kind.ts';
import * as kinds from './faults/kinds/index.ts';

type Kinds = (typeof kinds)[keyof typeof kinds];
type CommandOfKind<Kind> = Kind extends { type: infer Type; fields: infer Own }
  ? { type: Type } & ValuesOf<Own>
  : never;

export type Command = CommandOfKind<Kinds>;
export type CommandType = Kinds['type'];
export type CommandOf<Type extends CommandType> = Extract<Command, { type: Type }>;
export type AnyKind = FaultKind<CommandType, Fields, unknown>;

/** Sorted, since a bundler may list a module's exports in another order than Node does. */
export const KINDS = (Object.values(kinds) as AnyKind[]).toSorted((a, b) => (a.type < b.type ? -1 : 1));
export const COMMAND_TYPES = KINDS.map(({ type }) => type);

export function kindOf({ type }: Pick<Command, 'type'>): AnyKind {
  return KINDS[COMMAND_TYPES.indexOf(type)];
}

export function describeCommand(command: Command): string {
  return kindOf(command).describe(command);
}
