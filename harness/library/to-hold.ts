import { renderTerminal } from '../report/report.ts';
import type { Result } from '../result/result.ts';
import { suggestion, quote } from '../io/suggest.ts';
import { exercisedNothing, failures } from '../result/judgment.ts';

/** The name of the one property to look at; or, with `strict`, `should` properties count too. */
export type Holding = string | { readonly strict?: boolean };

export function toHold(received: unknown, holding: Holding = {}): { pass: boolean; message(): string } {
  const result = narrowed(received, holding);
  const failed = failures(result, typeof holding === 'string' ? { named: [holding] } : holding);
  const problems = [
    ...failed.map(({ property, status }) => `${property} is ${status.replace('-', ' ')}`),
    ...(result.complete ? [] : ['the result is partial']),
    ...(exercisedNothing(result) && failed.length === 0 ? ['no property was exercised'] : []),
  ];
  const pass = problems.length === 0;
  const message = (): string => {
    const opening = pass
      ? 'expected a violation, but found none'
      : `expected it to hold, but ${problems.join(', and ')}`;
    // The stories of what failed should not be lost among the rest.
    const verdicts = failed.length > 0 ? failed : result.verdicts;
    return `${opening}\n\n${renderTerminal({ ...result, verdicts }, { color: false, verbose: true })}`;
  };
  return { pass, message };
}

/** A mistake in the test throws, so that `.not.toHold()` cannot pass by it. */
function narrowed(received: unknown, holding: Holding): Result {
  const result = received as Result | undefined;
  if (result?.kind !== 'Result') {
    throw new TypeError('toHold needs the result of check or replay; is an await missing?');
  }
  if (typeof holding !== 'string') return result;
  const verdicts = result.verdicts.filter(({ property }) => property === holding);
  if (verdicts.length > 0) return { ...result, verdicts };
  const judged = result.verdicts.map(({ property }) => property);
  throw new TypeError(`the result has no verdict on ${quote(holding)}${suggestion(holding, judged)}`);
}
