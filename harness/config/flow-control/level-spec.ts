/** Defaults and validates a priority level's spec. What is returned is sound only if nothing was refused. */
import type { Limited, PriorityLevel, Queuing, Shares } from '../../../model/apf/objects.ts';
import type { DecodedLevelSpec } from './decode.ts';
import type { Refuse } from './names.ts';
import { oneOf } from './schema-spec.ts';

/** How an API version treats a limited level's shares. */
export interface SharesDialect {
  readonly field: 'nominalConcurrencyShares' | 'assuredConcurrencyShares';
  /** Before v1, 0 cannot be told from an absent value, and becomes the default. */
  readonly keepsZero: boolean;
}

const DEFAULT_SHARES = 30;
const MAX_QUEUES = 10_000_000;
const HASH_BITS = 60;

export function levelSpec(
  name: string,
  { type, limited, exempt }: DecodedLevelSpec,
  dialect: SharesDialect,
  refuse: Refuse,
): PriorityLevel['spec'] | undefined {
  if (!oneOf(type, ['Limited', 'Exempt'], 'spec.type', refuse)) return undefined;
  if ((name === 'exempt') !== (type === 'Exempt')) {
    refuse('spec.type', 'must be Exempt for the level named "exempt", and Limited for every other');
  }
  if (type === 'Exempt') {
    if (limited) refuse('spec.limited', 'must be left out when type is Exempt');
    return {
      type,
      ...(exempt && { exempt: sharesOf(exempt, 'spec.exempt', 'nominalConcurrencyShares', refuse) }),
    };
  }
  if (exempt) refuse('spec.exempt', 'must be left out when type is Limited');
  if (!limited) {
    refuse('spec.limited', 'is required when type is Limited');
    return undefined;
  }
  const given = limited.nominalConcurrencyShares;
  const nominalConcurrencyShares = (dialect.keepsZero ? given : given || undefined) ?? DEFAULT_SHARES;
  const shares = sharesOf({ ...limited, nominalConcurrencyShares }, 'spec.limited', dialect.field, refuse);
  const limitResponse = responseOf(limited.limitResponse, refuse);
  return limitResponse && { type, limited: { ...shares, limitResponse } };
}

function sharesOf(
  { nominalConcurrencyShares = 0, lendablePercent = 0, borrowingLimitPercent }: Partial<Shares>,
  field: string,
  sharesField: string,
  refuse: Refuse,
): Shares {
  checkRange(nominalConcurrencyShares, 0, Infinity, `${field}.${sharesField}`, refuse);
  checkRange(lendablePercent, 0, 100, `${field}.lendablePercent`, refuse);
  if (borrowingLimitPercent === undefined) return { nominalConcurrencyShares, lendablePercent };
  checkRange(borrowingLimitPercent, 0, Infinity, `${field}.borrowingLimitPercent`, refuse);
  return { nominalConcurrencyShares, lendablePercent, borrowingLimitPercent };
}

function responseOf(
  { type, queuing }: { type: string; queuing?: Partial<Queuing> },
  refuse: Refuse,
): Limited['limitResponse'] | undefined {
  const field = 'spec.limited.limitResponse';
  if (!oneOf(type, ['Queue', 'Reject'], `${field}.type`, refuse)) return undefined;
  if (type === 'Reject') {
    if (queuing) refuse(`${field}.queuing`, 'must be left out when type is Reject');
    return { type };
  }
  if (!queuing) refuse(`${field}.queuing`, 'is required when type is Queue; {} gives the defaults');
  return queuing && { type, queuing: queuingOf(queuing, `${field}.queuing`, refuse) };
}

function queuingOf(given: Partial<Queuing>, field: string, refuse: Refuse): Queuing {
  const queues = given.queues || 64;
  const handSize = given.handSize || 8;
  const queueLengthLimit = given.queueLengthLimit || 50;
  checkRange(queues, 1, MAX_QUEUES, `${field}.queues`, refuse);
  checkRange(queueLengthLimit, 1, Infinity, `${field}.queueLengthLimit`, refuse);
  const hand = `a hand of ${handSize}${given.handSize ? '' : ' (the default)'}`;
  if (handSize < 1 || handSize > queues) {
    refuse(
      `${field}.handSize`,
      `${hand} cannot be dealt from ${queues} queues; it must be from 1 to the number of queues`,
    );
  } else if (Math.ceil(handSize * Math.log2(queues)) > HASH_BITS) {
    const most = Math.floor(HASH_BITS / Math.log2(queues));
    refuse(
      `${field}.handSize`,
      `${hand} from ${queues} queues needs over ${HASH_BITS} bits of hash; use at most ${most}`,
    );
  }
  return { queues, handSize, queueLengthLimit };
}

function checkRange(value: number, least: number, most: number, field: string, refuse: Refuse): void {
  const range = most === Infinity ? `at least ${least}` : `from ${least} to ${most}`;
  if (value < least || value > most) refuse(field, `must be ${range}, not ${value}`);
}
