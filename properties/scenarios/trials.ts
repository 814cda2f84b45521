import fc from 'fast-check';
import type { Command, CommandType } from '../../model/commands.ts';
import { mix, randomStream } from '../../model/kernel/random.ts';
import type { ClientSetup, Setup } from '../../model/setup.ts';
import { commandArbitraries } from './commands.ts';
import { roundNumbers } from './round-number.ts';
import { commandSequence } from './sequences.ts';

/** What varies between the runs of one search. */
export interface Trial {
  readonly seed: number;
  /** The size of the largest group of clients, from 1 to `fullFleet`. The others shrink in proportion. */
  readonly fleet: number;
  readonly commands: readonly Command[];
}

const FULL_SIZE_EVERY = 20;
/** Fewer clients than this make no herd, and cost hardly less to simulate. */
const SMALL_FLEET = 30;

/** The processes of the largest group of clients: the size that a smaller fleet is a share of. */
export function fullFleet({ nodes, clients }: Setup): number {
  const replicasOf = ({ replicas }: ClientSetup): number => (replicas === 'per-node' ? nodes : replicas);
  return Math.max(1, nodes, ...clients.map(replicasOf));
}

/** The trial of each run of a random search. It depends on the seed and the run's number alone. */
export function randomTrials(
  setup: Setup,
  allowed: readonly CommandType[],
  seed: number,
): (run: number) => Trial {
  const full = fullFleet(setup);
  const smaller = roundNumbers({ min: Math.min(SMALL_FLEET, Math.ceil(full / 2)), max: full }).slice(0, -1);
  const trial = fc.record({
    fleet: smaller.length > 0 ? fc.constantFrom(...smaller) : fc.constant(full),
    commands: commandSequence(commandArbitraries(setup, allowed)),
  });
  return (run) => {
    const { state } = randomStream(seed, 'search', run);
    // Stated in full, so that a user's global fast-check settings change nothing.
    const settings = {
      seed: state,
      numRuns: 1,
      unbiased: true,
      randomType: 'xorshift128plus',
      path: '',
    } as const;
    const [{ fleet, commands }] = fc.sample(trial, { ...settings, examples: [] });
    return { seed: mix(state, run) >>> 1, fleet: run % FULL_SIZE_EVERY === 0 ? full : fleet, commands };
  };
}
