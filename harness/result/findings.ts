/** One cause, one finding. */
import { rankOf } from '../../properties/scenarios/likelihood.ts';
import { listed } from '../../text/words.ts';
import type { Result, Verdict } from './result.ts';

export interface Group {
  readonly lead: Verdict;
  /** The violations that it brings about. */
  readonly consequences: readonly Verdict[];
}

/** Those that fail a `must` first, then those that fail a `should`, then the accepted; and among equals the likeliest. */
export function findingsOf({ verdicts }: Pick<Result, 'verdicts'>): Group[] {
  const violated = verdicts.filter(({ status }) => status === 'violated');
  // What a cluster file accepts must not take in what it does not.
  const leadOf = (verdict: Verdict, seen: readonly Verdict[] = []): Verdict => {
    const cause = violated.find(
      ({ property, accepted }) =>
        property === verdict.cause && (accepted === undefined || verdict.accepted !== undefined),
    );
    return cause && !seen.includes(cause) ? leadOf(cause, [...seen, verdict]) : verdict;
  };
  const leads = violated.filter(
    (verdict) => leadOf(verdict) === verdict || leadOf(leadOf(verdict)) !== leadOf(verdict),
  );
  const rank = ({ lead, consequences }: Group): number =>
    Math.min(
      ...[lead, ...consequences].map(({ severity, accepted }) =>
        accepted === undefined ? Number(severity === 'should') : 2,
      ),
    );
  const rarity = ({ lead }: Group): number => rankOf(lead.likelihood ?? 'routine');
  return leads
    .map((lead) => ({
      lead,
      consequences: violated.filter((verdict) => !leads.includes(verdict) && leadOf(verdict) === lead),
    }))
    .sort((one, other) => rank(one) - rank(other) || rarity(one) - rarity(other));
}

/** The properties whose verdicts differ between a result and its baseline. */
export function changesAgainst(
  { verdicts }: Result,
  baseline: Result,
): { worse: string[]; better: string[] } {
  const became = (to: Verdict['status'], from: readonly Verdict['status'][]): string[] =>
    verdicts
      .filter(
        ({ property, status }) =>
          status === to &&
          baseline.verdicts.some((old) => old.property === property && from.includes(old.status)),
      )
      .map(({ property }) => property);
  // A violation that stays may still have gained or lost one of the cluster's own offenders.
  const onlyIn = (one: readonly Verdict[], other: readonly Verdict[], how: string): string[] =>
    one.flatMap(({ property, status, offenders }) => {
      const same = other.find((each) => each.property === property);
      if (status !== 'violated' || same?.status !== 'violated') return [];
      const own = offenders.filter((name) => name !== 'outsider' && !same.offenders.includes(name));
      return own.length > 0 ? [`${property} (${how} by ${listed(own)})`] : [];
    });
  return {
    // A finished baseline that never got into the situation did no harm either.
    worse: [
      ...became('violated', baseline.complete ? ['held', 'not-exercised'] : ['held']),
      ...onlyIn(verdicts, baseline.verdicts, 'now'),
    ],
    better: [...became('held', ['violated']), ...onlyIn(baseline.verdicts, verdicts, 'no longer')],
  };
}
