import type { Result, Verdict } from './result.ts';

/** What the caller asks of a result, beyond its `must` properties. */
export interface Demands {
  /** Properties asked for by name: each has to be exercised, and to hold. */
  readonly named?: readonly string[];
  /** A violated `should` property fails too. */
  readonly strict?: boolean;
}

/** Not accepted by the cluster file. Whether it fails the result is for `failures` to say. */
export function isOpenViolation({ status, accepted }: Verdict): boolean {
  return status === 'violated' && accepted === undefined;
}

/** The verdicts that make a result fail. A baseline's never do, nor do accepted violations. */
export function failures({ verdicts }: Result, { named = [], strict = false }: Demands): Verdict[] {
  return verdicts.filter(({ property, severity, status, accepted }) =>
    status === 'violated'
      ? accepted === undefined && (severity === 'must' || strict || named.includes(property))
      : status === 'not-exercised' && named.includes(property),
  );
}

/** No run reached the situation of any property, so the result says nothing either way. */
export function exercisedNothing({ verdicts }: Result): boolean {
  return verdicts.every(({ status }) => status === 'not-exercised');
}
