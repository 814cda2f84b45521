/** Ways to make a scenario that came close a little worse. */
import fc from 'fast-check';
import { kindOf, type Command } from '../../model/commands.ts';
import type { Setup } from '../../model/setup.ts';
import { amountsOf, possible, type CommandArbitraries } from './commands.ts';
import { roundNumber } from './round-number.ts';
import { followerOf, MAX_COMMANDS, waitWithin } from './sequences.ts';

export function variations(
  commands: readonly Command[],
  arbitraries: CommandArbitraries,
  setup: Setup,
): fc.Arbitrary<Command[]> {
  const faults = commands.flatMap((command, at) => (command.type === 'wait' ? [] : [at]));
  if (faults.length === 0) return fc.constant([...commands]);
  const stronger = fc
    .tuple(
      ...commands.map((command) => (command.type === 'wait' ? fc.constant(command) : strongerThan(command))),
    )
    .map((all) => all.map((command) => possible(command, setup)));
  const met = fc
    .constantFrom(...faults)
    .chain((at) =>
      fc
        .tuple(fc.array(waitWithin(commands[at]), { maxLength: 1 }), followerOf(commands[at], arbitraries))
        .map(([wait, follower]) => commands.toSpliced(at + 1, 0, ...wait, follower).slice(0, MAX_COMMANDS)),
    );
  return fc.oneof({ arbitrary: stronger, weight: 2 }, { arbitrary: met, weight: 1 });
}

/** Each amount is drawn again, from what it was upward. A longer load costs much and shows little, so it keeps its length. */
function strongerThan(command: Command): fc.Arbitrary<Command> {
  const values: Record<string, unknown> = command;
  const kind = kindOf(command);
  const amounts = amountsOf(kind)
    .filter(([name]) => !kind.load || name !== 'seconds')
    .map(([name, range]) => [name, roundNumber({ ...range, min: Number(values[name]) })]);
  return fc
    .record(Object.fromEntries(amounts) as Record<string, fc.Arbitrary<number>>)
    .map((raised) => ({ ...command, ...raised }));
}
