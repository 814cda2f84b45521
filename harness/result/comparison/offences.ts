/** Which differences between two sides' violations count as worse, and as better. */
import { rankOf } from '../../../properties/scenarios/likelihood.ts';
import { count, figure, listed } from '../../../text/words.ts';
import { groupsBy } from '../../io/group-by.ts';
import { worstOf } from '../verdicts.ts';
import { CLEAR_GROWTH, type Change, type Offence, type OffenceRecord, type Proof } from './types.ts';

/** One more failing scenario among many is no change in kind. */
const MORE_SCENARIOS = 1.5;

const WORDS = {
  now: { new: 'new', offender: 'now by', likelier: 'likelier', grown: 'grown', where: 'The baseline' },
  before: { new: '', offender: 'no longer by', likelier: 'rarer', grown: 'smaller', where: 'This cluster' },
};
const OUTSIDER = 'outsider';
const SEVERITIES = ['must', 'should', 'accepted'];

type Side = keyof typeof WORDS;
type Difference = 'offender' | 'likelier' | 'grown';

export function otherThan(side: Side): Side {
  return side === 'now' ? 'before' : 'now';
}

/**
 * What the other side's record is. The outsider is a scenario's own load and none of the cluster's clients,
 * so it is no new offender: it is measured against all who break that property there.
 */
export function rivalOf(offence: Offence, side: Side, all: readonly Offence[]): OffenceRecord | undefined {
  if (offence.offender !== OUTSIDER) return offence[otherThan(side)];
  const records = all.flatMap((each) => (each.property === offence.property && each[otherThan(side)]) || []);
  const joined = joinRecords(records);
  return joined && { ...joined, scenarios: Math.max(...records.map(({ scenarios }) => scenarios)) };
}

/** What a scenario shows, given all else that the two sides failed. */
export function differenceOf(
  proof: Proof,
  own: OffenceRecord,
  other: OffenceRecord | undefined,
): Difference | undefined {
  if (!other) return 'offender';
  if (proof.other !== undefined) return 'grown';
  if (
    rankOf(proof.likelihood) < rankOf(other.likelihood) ||
    own.scenarios >= MORE_SCENARIOS * other.scenarios
  )
    return 'likelier';
  return hasGrown(proof, other.worst) ? 'grown' : undefined;
}

type Measurement = Pick<Proof, 'measured' | 'unit'>;

export function hasGrown(one: Measurement, from: Measurement): boolean {
  return (
    one.unit === from.unit && one.measured > from.measured && one.measured >= CLEAR_GROWTH * from.measured
  );
}

/** Where that side is the worse one: the gravest first, with an entry for each property and kind of difference. */
export function changesOn(side: Side, offences: readonly Offence[]): Change[] {
  const words = WORDS[side];
  const shown = offences.flatMap((offence) => {
    const [own, other] = [offence[side], rivalOf(offence, side, offences)];
    const proofs = (own?.proofs ?? []).flatMap((proof) => {
      const difference = own && differenceOf(proof, own, other);
      return difference
        ? { ...offence, difference, evidence: evidenceOf(proof, own, other, words.where) }
        : [];
    });
    return proofs.slice(0, 1);
  });
  return groupsBy(shown, ({ property, difference, severity }) => `${property} ${difference} ${severity}`)
    .map((alike): Change => {
      const [{ property, difference, severity, evidence }] = alike;
      const clients = alike.map(({ offender }) => offender);
      const isShared = offences.some((each) => each.property === property && each[otherThan(side)]);
      const how =
        difference === 'offender' && isShared
          ? [`${words.offender} ${listed(clients)}`]
          : [words[difference === 'offender' ? 'new' : difference], `by ${listed(clients)}`];
      const labels = [...how, severity === 'must' ? '' : severity].filter(Boolean);
      return { property, clients, severity, summary: `${property} (${labels.join(', ')})`, evidence };
    })
    .sort((one, other) => SEVERITIES.indexOf(one.severity) - SEVERITIES.indexOf(other.severity));
}

function evidenceOf(
  proof: Proof,
  own: OffenceRecord,
  other: OffenceRecord | undefined,
  where: string,
): string {
  if (proof.other !== undefined)
    return `${proof.told}. ${where} has ${figure(proof.other)} against ${figure(proof.measured)} (${proof.unit}).`;
  const elsewhere = other
    ? ` It fails ${count(other.scenarios, 'scenario')} against ${figure(own.scenarios)}, the likeliest ${other.likelihood}.`
    : '';
  return `${proof.told}. ${where} has no such violation there.${elsewhere}`;
}

/** Of several scenarios, or of several shards. */
export function joinRecords(records: readonly OffenceRecord[]): OffenceRecord | undefined {
  if (records.length === 0) return undefined;
  return {
    scenarios: records.reduce((sum, { scenarios }) => sum + scenarios, 0),
    likelihood: records.reduce((one, other) =>
      rankOf(other.likelihood) < rankOf(one.likelihood) ? other : one,
    ).likelihood,
    worst: worstOf(records.map(({ worst }) => worst)),
    proofs: records
      .flatMap(({ proofs }) => proofs)
      .sort((one, other) => rankOf(one.likelihood) - rankOf(other.likelihood)),
  };
}
