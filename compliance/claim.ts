/** A claim is a set of checks. Its verdict on a release follows from how they come out. */

import type { Release } from '../model/versions.ts';
import type { Property } from '../properties/property.ts';
import type { Scenarios } from './scenarios.ts';

export interface Claim {
  readonly number: number;
  /** A few words for the overview. */
  readonly title: string;
  readonly statement: string;
  /** The kinds of recorded row that tie the mechanisms behind it to real servers and clients. */
  readonly rowKinds: readonly string[];
  readonly checks: readonly Check[];
}

export interface Check {
  /** What it does, and what the claim leads one to expect. */
  readonly title: string;
  /** The check goes outside this condition. If it then contradicts the claim, the claim needs the condition. */
  readonly condition?: string;
  /** Another estimate of a capacity or a cost could turn its outcome. */
  readonly estimated?: boolean;
  readonly method: 'replay' | 'probe' | 'sample';
  /** The stored scenario that it replays. */
  readonly scenario?: string;
  /** Other scenarios on the same cluster are searched for a violation of this property. */
  readonly searchFor?: Property;
  run(release: Release, scenarios: Scenarios): Evidence;
}

export interface Evidence {
  /** `undecided` never reached the situation. `not-run` says why the release would not start with the scenario's flags. */
  readonly outcome: 'supports' | 'contradicts' | 'undecided' | 'not-run';
  readonly measured: string;
  /** The stored scenario that was replayed. */
  readonly scenario?: string;
}

export type Status = 'holds' | 'conditional' | 'fails' | 'undecided';

export interface ClaimVerdict {
  readonly status: Status;
  /** All of them are needed. Only a `conditional` verdict has any. */
  readonly conditions: readonly string[];
}

export function evidence(supports: boolean, measured: string): Evidence {
  return { outcome: supports ? 'supports' : 'contradicts', measured };
}

export function verdictOf(
  results: readonly (Pick<Check, 'condition'> & Pick<Evidence, 'outcome'>)[],
): ClaimVerdict {
  const against = results.filter(({ outcome }) => outcome === 'contradicts');
  const isSupported = results.some(({ condition, outcome }) => !condition && outcome === 'supports');
  const isRefuted = against.some(({ condition }) => !condition);
  const isOpen = results.some(({ outcome }) => outcome === 'undecided');
  // A condition counts only where the claim was seen to hold within it.
  if (isRefuted || (against.length > 0 && !isSupported && !isOpen))
    return { status: 'fails', conditions: [] };
  if (isOpen || !isSupported) return { status: 'undecided', conditions: [] };
  const conditions = [...new Set(against.flatMap(({ condition }) => condition ?? []))];
  return { status: conditions.length > 0 ? 'conditional' : 'holds', conditions };
}
