/** The claim about hands of queues: sampled with the model's own dealer, and tried on its queues. */
import { handOf } from '../../model/apf/hand.ts';
import { chanceOfCoveredHand } from '../../model/apf/odds.ts';
import { MINUTE } from '../../model/kernel/units.ts';
import { figure } from '../../text/words.ts';
import { describeReply, probed, undecided } from '../checks.ts';
import { evidence, type Check, type Claim } from '../claim.ts';

const SCHEMA = 'tenants';
const QUEUES = 64;
const HAND_SIZE = 4;
const CLAIMED_CHANCE = 1 / 635_376;
const SAMPLED_FLOWS = 20_000;
/** A count that is this many standard deviations from the expected one is no accident. */
const DEVIATIONS = 4;

const handOfUser = (user: number, handSize = HAND_SIZE): readonly number[] =>
  handOf(SCHEMA, `user-${user}`, QUEUES, handSize);
const sampleHands = (): (readonly number[])[] =>
  Array.from({ length: SAMPLED_FLOWS }, (_, user) => handOfUser(user));

interface Sample {
  readonly trials: number;
  readonly covered: number;
}

/** One heavy flow covers a hand only by having the same one, so every pair of flows is a trial. */
function samplePairs(): Sample {
  const holders = new Map<string, number>();
  let covered = 0;
  for (const hand of sampleHands()) {
    const key = hand.toSorted((a, b) => a - b).join();
    const earlier = holders.get(key) ?? 0;
    covered += earlier;
    holders.set(key, earlier + 1);
  }
  return { trials: (SAMPLED_FLOWS * (SAMPLED_FLOWS - 1)) / 2, covered };
}

/** Each flow in turn is the bystander, and those after it are heavy. */
function sampleGroups(heavyFlows: number): Sample {
  const hands = sampleHands();
  const bystanders = hands.slice(0, -heavyFlows);
  const covered = bystanders.filter((hand, index) => {
    const taken = hands.slice(index + 1, index + 1 + heavyFlows).flat();
    return hand.every((queue) => taken.includes(queue));
  });
  return { trials: bystanders.length, covered: covered.length };
}

function sampled(heavyFlows: number, heading: Pick<Check, 'title' | 'condition'>): Check {
  // The hash is the same in every release.
  let sample: Sample | undefined;
  return {
    ...heading,
    method: 'sample',
    run() {
      const { trials, covered } = (sample ??= heavyFlows === 1 ? samplePairs() : sampleGroups(heavyFlows));
      const expected = trials * CLAIMED_CHANCE;
      const exact = 1 / chanceOfCoveredHand(QUEUES, HAND_SIZE, heavyFlows);
      return evidence(
        Math.abs(covered - expected) <= DEVIATIONS * Math.sqrt(Math.max(1, expected)),
        `covered in ${figure(covered)} of ${figure(trials)} trials, or 1 in ${figure(trials / covered)}; the exact chance is 1 in ${figure(exact)}`,
      );
    },
  };
}

function tenantsCluster(handSize: number): Record<string, unknown> {
  const named = { apiVersion: 'flowcontrol.apiserver.k8s.io/v1', metadata: { name: SCHEMA } };
  const limitResponse = { type: 'Queue', queuing: { queues: QUEUES, handSize, queueLengthLimit: 5 } };
  const limited = { nominalConcurrencyShares: 1, borrowingLimitPercent: 0, limitResponse };
  const rule = {
    subjects: [{ kind: 'Group', group: { name: SCHEMA } }],
    resourceRules: [{ verbs: ['*'], apiGroups: ['*'], resources: ['*'], clusterScope: true }],
  };
  const schema = {
    priorityLevelConfiguration: { name: SCHEMA },
    distinguisherMethod: { type: 'ByUser' },
    rules: [rule],
  };
  return {
    // Enough to read every list before the first has ended.
    apiServers: { count: 1, cpu: 64 },
    manifests: [
      { ...named, kind: 'PriorityLevelConfiguration', spec: { type: 'Limited', limited } },
      { ...named, kind: 'FlowSchema', spec: schema },
    ],
  };
}

interface Contest {
  readonly handSize: number;
  /** How many of the bystander's queues the heavy flow has too. */
  readonly shared: number;
  /** How many lists the heavy flow sends at once. */
  readonly lists: number;
  readonly expects: 'served' | 'refused';
}

function contest(
  heading: Pick<Check, 'title' | 'condition'>,
  { handSize, shared, lists, expects }: Contest,
): Check {
  const heavy = handOfUser(0, handSize);
  return probed(heading, tenantsCluster(handSize), (lab) => {
    let bystander = 1;
    while (handOfUser(bystander, handSize).filter((queue) => heavy.includes(queue)).length !== shared)
      bystander++;
    const [flood, [request]] = [
      [0, lists],
      [bystander, 1],
    ].map(([user, length]) =>
      Array.from({ length }, () =>
        lab.send({ resource: 'pods', user: `user-${user}`, groups: [SCHEMA] }, 'list'),
      ),
    );
    const reply = lab.answerTo(request, MINUTE);
    if (lab.seen('seat-wait', request).length === 0) return undecided('the bystander found a free seat');
    const refused = flood.filter((list) => lab.answerTo(list, MINUTE)?.status === 429).length;
    return evidence(
      (reply?.status === 200) === (expects === 'served'),
      `the bystander got ${describeReply(reply)}; ${refused} of the heavy flow's ${lists} lists were refused`,
    );
  });
}

export const shardingIsolates: Claim = {
  number: 13,
  title: 'The odds of shuffle sharding',
  statement:
    'With 64 queues and hands of 4, the chance that a bystander is shut out is 1 in 635,376, since one free queue in its hand is enough. With one queue for each flow, any collision shuts it out.',
  rowKinds: ['apf-hand', 'apf-episode'],
  checks: [
    sampled(1, { title: 'Hands are dealt to 20,000 users, and each pair is compared' }),
    sampled(4, { title: 'Each of them meets 4 heavy flows', condition: 'there is only one heavy flow' }),
    sampled(16, { title: 'Each of them meets 16 heavy flows', condition: 'there is only one heavy flow' }),
    contest(
      { title: "A heavy flow fills three of a bystander's four queues" },
      { handSize: 4, shared: 3, lists: 40, expects: 'served' },
    ),
    contest(
      { title: 'With hands of 1, a heavy flow fills the queue that it shares' },
      { handSize: 1, shared: 1, lists: 40, expects: 'refused' },
    ),
    contest(
      {
        title: 'With hands of 1, it leaves room in that queue',
        condition: 'the colliding flow keeps the queue full',
      },
      { handSize: 1, shared: 1, lists: 6, expects: 'refused' },
    ),
  ],
};
