import type { Finding, Property } from '../../properties/property.ts';
import { messageOf } from '../io/input-error.ts';
import type { Verdict } from '../result/result.ts';
import { explain, type ShrinkOptions, type Explanation, type Failure } from './counterexample.ts';
import type { Subject } from './subject.ts';
import { startTally, unaccepted, worstOf } from '../result/verdicts.ts';

/** What a search learns about one property. Its first failure is shrunk while the search goes on. */
export interface PropertySearch {
  readonly property: Property;
  /** Runs come in their order. */
  add(run: Pick<Failure, 'run' | 'trial'>, finding: Finding, finished: boolean): void;
  isShrinking(): boolean;
  conclude(): Promise<{ verdict: Verdict; mishap?: string }>;
}

/** Without `shrinking` there is a verdict, but no counterexample. */
export function startPropertySearch(
  subject: Subject,
  property: Property,
  shrinking?: ShrinkOptions,
): PropertySearch {
  const { accepted = [] } = subject.cluster;
  const tally = startTally(property, accepted);
  const explanations: Promise<Explanation | { mishap: string }>[] = [];
  let hasOpenFailure = false;
  let underWay = 0;
  return {
    property,
    add({ run, trial }, finding, finished) {
      tally.add(finding, finished);
      if (!shrinking || hasOpenFailure || finding.violations.length === 0) return;
      // A violation that the cluster file accepts must not hide one that it does not.
      const open = unaccepted(property.name, finding.violations, accepted);
      hasOpenFailure = open.length > 0;
      if (!hasOpenFailure && explanations.length > 0) return;
      underWay++;
      explanations.push(
        explain(
          subject,
          { run, trial, property, violation: worstOf(hasOpenFailure ? open : finding.violations) },
          shrinking,
        )
          .catch((error: unknown) => ({
            mishap: `Run ${run} violated ${property.name}, but could not be shrunk (${messageOf(error)}).`,
          }))
          .finally(() => underWay--),
      );
    },
    isShrinking: () => underWay > 0,
    async conclude() {
      const explanation = (await Promise.all(explanations)).at(-1);
      const verdict = tally.verdict();
      return explanation && 'mishap' in explanation
        ? { verdict, ...explanation }
        : { verdict: { ...verdict, ...explanation } };
    },
  };
}
