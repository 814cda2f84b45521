import type { Finding, Property, Violation } from '../../properties/property.ts';
import { messageOf } from '../io/input-error.ts';
import { diagnose, isClientsOwn, type Diagnosis } from '../result/diagnosis.ts';
import type { Verdict } from '../result/result.ts';
import { explain, type ShrinkOptions, type Explanation, type Failure } from './counterexample.ts';
import type { Outcome } from './simulate.ts';
import type { Subject } from './subject.ts';
import { startTally, unaccepted, worstOf } from '../result/verdicts.ts';

type Run = Pick<Failure, 'run' | 'trial'> & { readonly outcome: Outcome };
type Attempted = Explanation | { mishap: string };

/** What a search learns about one property. Its first failure is shrunk while the search goes on. */
export interface PropertySearch {
  readonly property: Property;
  /** Runs come in their order. */
  add(run: Run, finding: Finding): void;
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
  const explanations: Promise<Attempted>[] = [];
  let ofClient: Promise<Attempted> | undefined;
  let firstOpen: Diagnosis | undefined;
  let underWay = 0;

  function explained({ run, trial }: Run, violation: Violation, options: ShrinkOptions): Promise<Attempted> {
    underWay++;
    return explain(subject, { run, trial, property, violation }, options)
      .catch((error: unknown) => ({
        mishap: `Run ${run} violated ${property.name}, but could not be shrunk (${messageOf(error)}).`,
      }))
      .finally(() => underWay--);
  }

  return {
    property,
    add(made, finding) {
      tally.add(finding, made.outcome.ended === 'settled');
      if (!shrinking || ofClient || finding.violations.length === 0) return;
      const judged = {
        ...made.outcome,
        ...subject,
        commands: made.trial.commands,
        properties: shrinking.judged,
      };
      const diagnosisOf = (violation: Violation): Diagnosis => diagnose(property.name, violation, judged);
      // A violation that the cluster file accepts must not hide one that it does not.
      const open = unaccepted(property.name, finding.violations, accepted);
      if (!firstOpen && (open.length > 0 || explanations.length === 0)) {
        const violation = worstOf(open.length > 0 ? open : finding.violations);
        explanations.push(explained(made, violation, shrinking));
        if (open.length > 0) firstOpen = diagnosisOf(violation);
      }
      // Nor must an upstream fault hide one that users can mend in a client of their own.
      if (firstOpen?.owner !== 'kubernetes') return;
      const own = open.filter((violation) => isClientsOwn(diagnosisOf(violation)));
      if (own.length > 0) ofClient = explained(made, worstOf(own), shrinking);
    },
    isShrinking: () => underWay > 0,
    async conclude() {
      const [first, later] = [(await Promise.all(explanations)).at(-1), await ofClient];
      const explanation = later && ('mishap' in later || isClientsOwn(later)) ? later : first;
      const verdict = tally.verdict();
      return explanation && 'mishap' in explanation
        ? { verdict, ...explanation }
        : { verdict: { ...verdict, ...explanation } };
    },
  };
}
