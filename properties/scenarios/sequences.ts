/**
 * Sequences of commands. Faults drawn independently seldom meet, and it is their meeting that hurts, so a
 * sequence is made of episodes: one command, and while it lasts others that make clients come and ask.
 */
import fc from 'fast-check';
import { kindOf, type Command, type CommandType } from '../../model/commands.ts';
import type { CommandArbitraries } from './commands.ts';
import { LONGEST_WAIT } from '../../model/faults/kinds/wait.ts';
import { roundNumber } from './round-number.ts';

export const MAX_COMMANDS = 12;
const MAX_EPISODES = 3;
const MAX_FOLLOWERS = 3;
/** A restart or a refill outlasts its stated length: the process starts, and caches fill. */
const AFTERMATH_SECONDS = 5;
/** A pod's default grace period, which a stopping server usually uses up. */
const STOPPING_SECONDS = 30;

export function commandSequence(arbitraries: CommandArbitraries): fc.Arbitrary<Command[]> {
  const types = [...arbitraries.keys()].filter((type) => type !== 'wait');
  const anyWait = arbitraries.get('wait') as fc.Arbitrary<Command>;
  if (types.length === 0) return fc.array(anyWait, { minLength: 1, maxLength: MAX_EPISODES, size: 'max' });

  const following = types.filter((type) => kindOf({ type }).weight.follows);
  const openers = swarm(arbitraries, types, 'opens');
  const followers = swarm(arbitraries, following.length > 0 ? following : types, 'follows');
  return fc
    .tuple(openers, followers)
    .chain(([opener, follower]) =>
      fc.array(fc.tuple(sometimes(anyWait), episode(opener, follower, arbitraries)), {
        minLength: 1,
        maxLength: MAX_EPISODES,
        size: 'max',
      }),
    )
    .map((episodes) => episodes.flat(2))
    .map((commands) => (arbitraries.has('drop-watches') ? commands.flatMap(withItsTrigger) : commands))
    .map((commands) => commands.slice(0, MAX_COMMANDS));
}

export function withItsTrigger(command: Command): Command[] {
  if (!kindOf(command).needsReturn || !('client' in command)) return [command];
  return [command, { type: 'drop-watches', client: command.client, reset: false }];
}

/** Swarm testing: each run draws from a few kinds of its own, so that none is diluted by all the rest. */
function swarm(
  arbitraries: CommandArbitraries,
  types: readonly CommandType[],
  role: 'opens' | 'follows',
): fc.Arbitrary<fc.Arbitrary<Command>> {
  const tickets = types.flatMap((type) => Array<CommandType>(kindOf({ type }).weight[role] ?? 1).fill(type));
  return fc
    .array(fc.constantFrom(...tickets), { minLength: 1, maxLength: 6, size: 'max' })
    .map((enabled) => fc.oneof(...enabled.map((type) => arbitraries.get(type) as fc.Arbitrary<Command>)));
}

function episode(
  opener: fc.Arbitrary<Command>,
  follower: fc.Arbitrary<Command>,
  arbitraries: CommandArbitraries,
): fc.Arbitrary<Command[]> {
  return opener.chain((first) =>
    fc
      // The same follower again would cost as much, and show little more.
      .uniqueArray(
        fc.tuple(sometimes(waitWithin(first)), fc.oneof(follower, ...meeting(first, arbitraries))),
        {
          maxLength: MAX_FOLLOWERS,
          size: 'max',
          selector: ([, { type }]) => type,
        },
      )
      .map((rest) => [first, ...rest.flat(2)]),
  );
}

/** A command to send in while `first` lasts. */
export function followerOf(first: Command, arbitraries: CommandArbitraries): fc.Arbitrary<Command> {
  const faults = [...arbitraries].filter(([type]) => type !== 'wait').map(([, arbitrary]) => arbitrary);
  return fc.oneof(fc.oneof(...faults), ...meeting(first, arbitraries));
}

function meeting(first: Command, arbitraries: CommandArbitraries): fc.Arbitrary<Command>[] {
  return [...arbitraries]
    .filter(([type]) => kindOf(first).metBy?.includes(type))
    .map(([, arbitrary]) => arbitrary.map((command) => aimedLike(first, command)));
}

export function aimedLike(first: Command, command: Command): Command {
  const shared = Object.entries(first).filter(
    ([field]) => (field === 'resource' || field === 'store') && field in command,
  );
  return { ...command, ...Object.fromEntries(shared) };
}

export function waitWithin(command: Command): fc.Arbitrary<Command> {
  const lasts =
    ('seconds' in command ? command.seconds : 0) +
    ('graceful' in command && command.graceful ? STOPPING_SECONDS : 0) +
    ('downSeconds' in command ? command.downSeconds : 0) +
    ('extraFillSeconds' in command ? command.extraFillSeconds + AFTERMATH_SECONDS : 0);
  const max = Math.min(Math.max(lasts, 2), LONGEST_WAIT);
  return roundNumber({ min: 1, max }).map((seconds) => ({ type: 'wait', seconds }));
}

function sometimes(command: fc.Arbitrary<Command>): fc.Arbitrary<Command[]> {
  return fc.array(command, { maxLength: 1, size: 'max' });
}
