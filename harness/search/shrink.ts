/** Makes a failing trial small. It is bounded by the work done, never by the clock, so it repeats exactly. */
import fc from 'fast-check';
import type { Command } from '../../model/commands.ts';
import type { CommandArbitraries } from '../../properties/scenarios/commands.ts';
import { LONGEST_WAIT } from '../../model/faults/kinds/wait.ts';
import type { Trial } from '../../properties/scenarios/trials.ts';

export interface Shrinking {
  readonly arbitraries: CommandArbitraries;
  readonly fullFleet: number;
  /** Whether the trial shows the failure that is being shrunk. */
  fails(trial: Trial): Promise<boolean>;
  /** True once enough has been spent on values and the fleet. Commands are still removed. */
  isSpent(): boolean;
}

/** A story of up to this many commands is short enough: a fault, a wait, and what meets it. */
export const SHORT = 3;
/** All those of four commands. */
const MOST_PAIRS = 12;

export async function shrink(failing: Trial, shrinking: Shrinking): Promise<Trial> {
  const tried = new Map<string, boolean>();
  const fails = async (trial: Trial): Promise<boolean> => {
    const key = JSON.stringify(trial);
    if (!tried.has(key)) tried.set(key, await shrinking.fails(trial));
    return tried.get(key) === true;
  };
  const context = { ...shrinking, fails };

  // Commands go first. A fleet that only just fails needs every command that adds to the load.
  let trial = await fewestCommands(failing, context);
  if (trial.commands.length > SHORT) trial = await shorterAtFullSize(trial, context);
  trial = await smallestValues(await smallestFleet(trial, context), context);
  // Last, so that what is returned has been shown to need every one of its commands.
  return fewestCommands(trial, context);
}

async function fewestCommands(trial: Trial, context: Shrinking): Promise<Trial> {
  let smallest = trial;
  for (let length = Infinity; smallest.commands.length < length;) {
    length = smallest.commands.length;
    for (let index = length - 1; index >= 0; index--) {
      for (const commands of without(smallest.commands, index)) {
        if (!(await context.fails({ ...smallest, commands }))) continue;
        smallest = { ...smallest, commands };
        break;
      }
    }
  }
  return smallest;
}

/** The ways to do without one command: leave it out or, for a wait, add it to the wait before. */
function without(commands: readonly Command[], index: number): Command[][] {
  const [before, command] = [commands[index - 1] as Command | undefined, commands[index]];
  const removed = commands.toSpliced(index, 1);
  if (before?.type !== 'wait' || command.type !== 'wait') return [removed];
  const seconds = Math.round((before.seconds + command.seconds) * 10) / 10;
  return seconds > LONGEST_WAIT ? [removed] : [removed, removed.with(index - 1, { type: 'wait', seconds })];
}

/** Several commands may together do what fewer would do to a larger fleet, or in another order. */
async function shorterAtFullSize(trial: Trial, context: Shrinking): Promise<Trial> {
  const larger = { ...trial, fleet: context.fullFleet };
  if (context.isSpent()) return trial;
  const shorter = (await context.fails(larger)) ? await fewestCommands(larger, context) : trial;
  if (shorter.commands.length <= SHORT) return shorter;
  const acts = trial.commands.filter(({ type }) => type !== 'wait');
  const pairs = acts.flatMap((first, index) => acts.toSpliced(index, 1).map((second) => [first, second]));
  for (const commands of pairs.slice(0, MOST_PAIRS)) {
    if (context.isSpent()) break;
    if (await context.fails({ ...larger, commands })) return { ...larger, commands };
  }
  return shorter.commands.length < trial.commands.length ? shorter : trial;
}

async function smallestFleet(trial: Trial, context: Shrinking): Promise<Trial> {
  const fleets = fc.integer({ min: 1, max: context.fullFleet });
  return descend(fleets, trial.fleet, (fleet) => ({ ...trial, fleet }), context);
}

async function smallestValues(trial: Trial, context: Shrinking): Promise<Trial> {
  let smallest = trial;
  for (const [index, command] of trial.commands.entries()) {
    const { commands } = smallest;
    const arbitrary = context.arbitraries.get(command.type) as fc.Arbitrary<Command>;
    const using = (simpler: Command): Trial => ({ ...trial, commands: commands.with(index, simpler) });
    smallest = await descend(arbitrary, command, using, context);
  }
  return smallest;
}

/** Follows fast-check's shrinks of one part of a trial for as long as one of them fails. */
async function descend<Part>(
  arbitrary: fc.Arbitrary<Part>,
  part: Part,
  using: (part: Part) => Trial,
  context: Shrinking,
  shrinkContext?: unknown,
): Promise<Trial> {
  for (const simpler of arbitrary.shrink(part, shrinkContext)) {
    if (context.isSpent()) break;
    if (await context.fails(using(simpler.value))) {
      return descend(arbitrary, simpler.value, using, context, simpler.context);
    }
  }
  return using(part);
}
