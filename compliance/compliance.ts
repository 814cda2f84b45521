/** The one result that every form of the report is made from, and what may not change in it unnoticed. */
import { z } from 'zod';
import { RELEASE_NAMES, type ReleaseName } from '../model/versions.ts';
import type { PlacedRow } from '../harness/fidelity/conformance/recordings.ts';
import { checkRow, summarize, type Verification } from '../harness/fidelity/conformance/verify.ts';
import { InputError } from '../harness/io/input-error.ts';
import { problemsIn, validate } from '../harness/io/validate.ts';
import { readDocument } from '../harness/io/yaml.ts';
import type { CascadeRun } from './cascade.ts';
import type { JudgedClaim } from './judge.ts';

export interface Conformance extends Pick<Verification, 'rows' | 'matched' | 'kinds'> {
  readonly releases: readonly { release: ReleaseName; kinds: Verification['kinds'] }[];
}

export interface Compliance {
  readonly apiVersion: 'stampede/v1';
  readonly kind: 'Compliance';
  readonly stampedeVersion: string;
  readonly claims: readonly JudgedClaim[];
  readonly cascade: readonly CascadeRun[];
  readonly conformance: Conformance;
}

export function conformanceOf(recorded: readonly PlacedRow[]): Conformance {
  const checked = recorded.map((row) => ({ row, outcome: checkRow(row) }));
  const { rows, matched, kinds } = summarize(checked);
  const releases = RELEASE_NAMES.map((release) => ({
    release,
    kinds: summarize(checked.filter(({ row }) => `${row.kubernetes}.`.startsWith(`${release}.`))).kinds,
  }));
  return { rows, matched, kinds, releases };
}

const verdictSchema = z.object({
  release: z.string(),
  status: z.string(),
  conditions: z.array(z.string()).readonly(),
});
const verdictsSchema = z.object({
  claims: z.array(z.object({ number: z.number(), verdicts: z.array(verdictSchema).readonly() })).readonly(),
  cascade: z.array(z.object({ change: z.string(), outcome: z.string() })).readonly(),
});

/** A report without its figures. */
export type Verdicts = z.output<typeof verdictsSchema>;

export async function loadVerdicts(file: string): Promise<Verdicts> {
  const document = await readDocument(file, 'report');
  const { value, faults = [] } = validate(verdictsSchema, document.value);
  if (value === undefined) throw new InputError(problemsIn(document, faults));
  return value;
}

/** One line for each verdict that differs, is new, or is gone. */
export function changedVerdicts(stored: Verdicts, current: Verdicts): string[] {
  const [before, after] = [spelledOut(stored), spelledOut(current)];
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((subject) => before.get(subject) !== after.get(subject))
    .map(
      (subject) =>
        `${subject}: was ${before.get(subject) ?? 'absent'}, is now ${after.get(subject) ?? 'absent'}`,
    );
}

function spelledOut({ claims, cascade }: Verdicts): Map<string, string> {
  return new Map([
    ...claims.flatMap(({ number, verdicts }) =>
      verdicts.map(({ release, status, conditions }): [string, string] => [
        `Claim ${number} on ${release}`,
        conditions.length > 0 ? `${status} (${conditions.toSorted().join('; ')})` : status,
      ]),
    ),
    ...cascade.map(({ change, outcome }): [string, string] => [`The cascade (${change})`, outcome]),
  ]);
}
