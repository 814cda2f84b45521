import fc from 'fast-check';
import { mix } from '../../../model/kernel/random.ts';

/** Commands over a plan, which is what the model has been told so far, each with what was drawn for it. */
export function commands<Plan extends object, Drawn>(
  drawing: fc.Arbitrary<Drawn>,
  run: (plan: Plan, drawn: Drawn) => void,
  check: (plan: Readonly<Plan>) => boolean = () => true,
): fc.Arbitrary<fc.Command<Plan, undefined>> {
  return drawing.map((drawn) => ({ check, run: (plan) => run(plan, drawn) }));
}

export type Commands<Plan extends object> = [weight: number, fc.Arbitrary<fc.Command<Plan, undefined>>][];

/** Runs seeded `fc.commands` sequences on a plan until it is long enough. */
export function extend<Plan extends object>(
  plan: Plan,
  weighted: Commands<Plan>,
  seed: number,
  enough: () => boolean,
): void {
  const any = fc.oneof(...weighted.map(([weight, arbitrary]) => ({ weight, arbitrary })));
  const sequences = fc.commands([any], { maxCommands: 8, size: 'max' });
  for (let draw = 0; !enough(); draw++) {
    const [sequence] = fc.sample(sequences, { seed: mix(seed, draw), numRuns: 1, unbiased: true });
    fc.modelRun(() => ({ model: plan, real: undefined }), sequence);
  }
}

export function pick<Item>(items: readonly Item[], choice: number): Item {
  return items[choice % items.length];
}
