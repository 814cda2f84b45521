/** Single commands, from the fields and aims that each fault declares. */
import fc from 'fast-check';
import { kindOf, KINDS, type AnyKind, type Command, type CommandType } from '../../model/commands.ts';
import type { Amount, Field } from '../../model/faults/fields.ts';
import type { Aim } from '../../model/faults/kind.ts';
import { targetsOf, type Targets } from '../../model/faults/targets.ts';
import type { Setup } from '../../model/setup.ts';
import { roundNumber } from './round-number.ts';

export type CommandArbitraries = ReadonlyMap<CommandType, fc.Arbitrary<Command>>;

/** `wait`, and each allowed fault that has something to act on in this cluster. */
export function applicableKinds(setup: Setup, allowed: readonly CommandType[]): [AnyKind, Aim[]][] {
  const targets = targetsOf(setup);
  const isUsable = (aim: Aim): boolean => Object.values(aim).every((choices) => choices?.length);
  return KINDS.filter(({ type }) => type === 'wait' || allowed.includes(type))
    .map((kind): [AnyKind, Aim[]] => [
      kind,
      (kind.aims?.(targets) ?? [everyChoice(kind, targets)]).filter(isUsable),
    ])
    .filter(([, aims]) => aims.length > 0);
}

function everyChoice({ fields }: AnyKind, targets: Targets): Aim {
  const choicesOf = (field: Field): readonly unknown[] => {
    if (field.is === 'name') return targets[`${field.of}s`];
    return field.is === 'choice' ? field.values : field.is === 'server' ? targets.servers : [false, true];
  };
  const drawn = Object.entries(fields).filter(([, { is, optional }]) => is !== 'amount' && !optional);
  return Object.fromEntries(drawn.map(([name, field]) => [name, choicesOf(field)]));
}

export function amountsOf({ fields }: AnyKind): [string, Amount][] {
  return Object.entries(fields).filter((entry): entry is [string, Amount] => entry[1].is === 'amount');
}

/** The command with no amount beyond what can happen in this cluster. */
export function possible(command: Command, setup: Setup): Command {
  const values: Record<string, unknown> = command;
  const ends = Object.entries(kindOf(command).most?.(command, setup) ?? {});
  return {
    ...command,
    ...Object.fromEntries(ends.map(([name, most]) => [name, Math.min(Number(values[name]), Number(most))])),
  };
}

/** The command of that kind and aim, with each amount at the same mark of its range. */
export function commandAt(
  mark: 'usual' | 'typical' | 'max',
  kind: AnyKind,
  aim: object,
  setup: Setup,
): Command {
  const amounts = amountsOf(kind).map(([name, amount]) => [name, amount[mark]]);
  return possible({ type: kind.type, ...aim, ...Object.fromEntries(amounts) } as Command, setup);
}

export function commandArbitraries(setup: Setup, allowed: readonly CommandType[]): CommandArbitraries {
  return new Map(
    applicableKinds(setup, allowed).map(([kind, aims]) => [
      kind.type,
      fc.oneof(...aims.map((aim) => arbitraryOf(kind, aim))).map(
        (command) => possible(command, setup),
        (command) => command as Command,
      ),
    ]),
  );
}

function arbitraryOf(kind: AnyKind, aim: Aim): fc.Arbitrary<Command> {
  const fields = Object.fromEntries([
    ['type', fc.constant(kind.type)],
    ...Object.entries(aim).map(([name, choices = []]) => [name, fc.constantFrom(...choices)]),
    ...amountsOf(kind).map(([name, range]) => [name, roundNumber(range)]),
  ]) as Record<string, fc.Arbitrary<unknown>>;
  return fc.record(fields, { noNullPrototype: true }) as fc.Arbitrary<Command>;
}
