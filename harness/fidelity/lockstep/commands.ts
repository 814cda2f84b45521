import fc from 'fast-check';
import { mix } from '../../../model/kernel/random.ts';

/** A fast-check command over a plan: what the model has been told so far. */
export function command<Plan extends object>(
  run: (plan: Plan) => void,
  check: (plan: Readonly<Plan>) => boolean = () => true,
): fc.Command<Plan, undefined> {
  return { check, run };
}

export type Commands<Plan extends object> = [weight: number, fc.Arbitrary<fc.Command<Plan, undefined>>][];

/** Runs seeded `fc.commands` sequences on a plan until it is long enough. */
export function extend<Plan extends object>(
  plan: Plan,
  commands: Commands<Plan>,
  seed: number,
  enough: () => boolean,
): void {
  const any = fc.oneof(...commands.map(([weight, arbitrary]) => ({ weight, arbitrary })));
  const sequences = fc.commands([any], { maxCommands: 8, size: 'max' });
  for (let draw = 0; !enough(); draw++) {
    const [sequence] = fc.sample(sequences, { seed: mix(seed, draw), numRuns: 1, unbiased: true });
    fc.modelRun(() => ({ model: plan, real: undefined }), sequence);
  }
}

export function pick<Item>(items: readonly Item[], choice: number): Item {
  return items[choice % items.length];
}
