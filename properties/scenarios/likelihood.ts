import { kindOf, type Command } from '../../model/commands.ts';
import { amountsOf } from './commands.ts';

export const LIKELIHOODS = ['routine', 'unlucky', 'extreme'] as const;
export type Likelihood = (typeof LIKELIHOODS)[number];

/** Lower for the likelier. */
export function rankOf(likelihood: Likelihood): number {
  return LIKELIHOODS.indexOf(likelihood);
}

/** One for each ordinary event, one more for a fault that needs bad luck, and one more for an unusually strong one. */
export function rarityOf(commands: readonly Command[]): number {
  return commands.reduce((sum, command) => {
    const kind = kindOf(command);
    const values: Record<string, unknown> = command;
    const unusual =
      kind.isUnusual?.(command) || amountsOf(kind).some(([name, { usual }]) => Number(values[name]) > usual);
    return command.type === 'wait' ? sum : sum + 1 + Number(kind.likelihood === 'unlucky') + Number(unusual);
  }, 0);
}

export function likelihoodOf(commands: readonly Command[]): Likelihood {
  const rarity = rarityOf(commands);
  return rarity <= 1 ? 'routine' : rarity === 2 ? 'unlucky' : 'extreme';
}

export function atMostUsual(command: Command): Command {
  const values: Record<string, unknown> = command;
  const amounts = amountsOf(kindOf(command)).map(([name, { usual }]) => [
    name,
    Math.min(Number(values[name]), usual),
  ]);
  return { ...command, ...Object.fromEntries(amounts) };
}
