/** Runs a claim's checks on each release. */
import { RELEASE_NAMES, releaseOf, type Release, type ReleaseName } from '../model/versions.ts';
import { search } from '../harness/search/search.ts';
import { verdictOf, type Check, type Claim, type ClaimVerdict, type Evidence } from './claim.ts';
import type { Scenarios } from './scenarios.ts';

export interface CheckResult extends Evidence, Pick<Check, 'title' | 'condition' | 'method'> {
  readonly estimated: boolean;
  /** A search's runs beside the stored scenario, and how many of them reached the property's situation. */
  readonly searched?: { readonly runs: number; readonly exercised: number };
}

export interface ReleaseVerdict extends ClaimVerdict {
  readonly release: ReleaseName;
  readonly evidence: Release['evidence'];
  readonly checks: readonly CheckResult[];
}

export interface JudgedClaim extends Omit<Claim, 'checks'> {
  readonly verdicts: readonly ReleaseVerdict[];
}

/** With `runs` of 0 it only replays. Otherwise it also searches, and stores what it finds. */
export async function judgeClaim(
  { checks, ...claim }: Claim,
  scenarios: Scenarios,
  runs: number,
): Promise<JudgedClaim> {
  const releases = RELEASE_NAMES.map((name) => releaseOf(name));
  // A scenario that is found on a late release is evidence for the earlier ones too, so searches come first.
  const searches: CheckResult['searched'][][] = [];
  for (const release of releases) {
    const searched: CheckResult['searched'][] = [];
    for (const check of checks)
      searched.push(runs > 0 ? await searchAround(check, release, scenarios, runs) : undefined);
    searches.push(searched);
  }
  const verdicts = releases.map((release, column): ReleaseVerdict => {
    const results = checks.map((check, index): CheckResult => {
      const { title, condition, method, estimated = false } = check;
      const searched = searches[column][index];
      return { title, condition, method, estimated, ...check.run(release, scenarios), searched };
    });
    return { release: release.name, ...verdictOf(results), evidence: release.evidence, checks: results };
  });
  return { ...claim, verdicts };
}

async function searchAround(
  check: Check,
  release: Release,
  scenarios: Scenarios,
  runs: number,
): Promise<CheckResult['searched']> {
  const { scenario: file, searchFor: property } = check;
  if (!file || !property) return undefined;
  const scenario = scenarios.on(file, release);
  if (typeof scenario === 'string' || check.run(release, scenarios).outcome !== 'supports') return undefined;
  const { verdicts, stats } = await search(scenario.cluster, { properties: [property], runs });
  const [{ counterexample, exercised }] = verdicts;
  if (counterexample === undefined) return { runs: stats.runs, exercised };
  scenarios.keep(file, property.name, counterexample.scenario);
  return undefined;
}
