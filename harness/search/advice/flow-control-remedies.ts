/** Changes to API Priority and Fairness. */
import { castDraft } from 'immer';
import { FLOW_CONTROL_API_VERSION } from '../../../model/apf/objects.ts';
import type { ClientSetup } from '../../../model/setup.ts';
import { manifestsOfKind, type Manifest } from '../../config/cluster/manifests.ts';
import { listed } from '../../../text/words.ts';
import { setServerFlags, type Candidate, type Case, type Proposer } from './remedy.ts';

/** After the schemas for leader election, and before those for nodes and for everyone else. */
const USUAL_PRECEDENCE = 300;
const FAIR_QUEUING = { queues: 64, handSize: 4, queueLengthLimit: 50 };
const READS = ['list', 'watch'];
const WRITES = ['create', 'update', 'patch', 'delete'];

export const flowControlOn: Proposer = ({ setup }) => {
  const apply: Candidate['apply'] = (cluster) =>
    setServerFlags(cluster, { 'enable-priority-and-fairness': 'true' });
  return setup.server.flowControl.enabled ? [] : [{ title: 'Turn on API Priority and Fairness', apply }];
};

export const moreSeats: Proposer = ({ setup }) => {
  const { totalSeats } = setup.server.flowControl;
  const mutating = Math.ceil((4 * totalSeats) / 3);
  const flags = {
    'max-requests-inflight': String(4 * totalSeats - mutating),
    'max-mutating-requests-inflight': String(mutating),
  };
  return [
    {
      title: `Raise the seats from ${totalSeats} to ${4 * totalSeats}`,
      apply: (cluster) => setServerFlags(cluster, flags),
    },
  ];
};

/** In a level with few queues or none, every user waits behind the heaviest. */
export const moreQueues: Proposer = ({ cluster, setup }) =>
  setup.server.flowControl.levels
    .filter(({ type, queues }) => (type === 'queue' || type === 'reject') && queues < FAIR_QUEUING.queues)
    .filter(({ name }) =>
      manifestsOfKind(cluster, 'PriorityLevelConfiguration').some(({ metadata }) => metadata.name === name),
    )
    .map(({ name }) => ({
      title: `Give the priority level ${name} ${FAIR_QUEUING.queues} queues`,
      apply(draft) {
        for (const level of draft.manifests ?? []) {
          if (
            level.kind === 'PriorityLevelConfiguration' &&
            level.metadata.name === name &&
            level.spec.type === 'Limited'
          )
            level.spec.limited.limitResponse = { type: 'Queue', queuing: FAIR_QUEUING };
        }
      },
    }));

/** In a collapse nearly everyone is blamed, so the worst is tried alone first. */
export const confineOffenders: Proposer = (given) => {
  const all = confine(given, given.offenders);
  const worst = confine(given, given.worst ? [given.worst] : []);
  return [...worst.filter(({ title }) => title !== all.at(0)?.title), ...all];
};

function confine(given: Case, offenders: readonly string[]): Candidate[] {
  const heavy = given.setup.clients.filter(({ name }) => offenders.includes(name));
  const writesOnly = heavy.every(
    ({ duty, polls, informers }) => duty !== 'outsider' && polls.length + informers.length === 0,
  );
  const limits = { nominalConcurrencyShares: 5, borrowingLimitPercent: 0 };
  return ownLevel(
    given,
    heavy,
    'confined',
    limits,
    writesOnly ? WRITES : READS,
    (names) => `Confine ${names} to a small priority level`,
  );
}

export const protectBystanders: Proposer = (given) => {
  const own = given.cluster.clients?.map(({ name }) => name) ?? [];
  const light = given.setup.clients.filter(
    ({ name }) => own.includes(name) && !given.offenders.includes(name),
  );
  const limits = { nominalConcurrencyShares: 30, lendablePercent: 0 };
  return ownLevel(
    given,
    light,
    'protected',
    limits,
    ['*'],
    (names) => `Give ${names} a separate priority level`,
  );
};

function ownLevel(
  { setup, cluster }: Case,
  clients: readonly ClientSetup[],
  name: string,
  limits: object,
  verbs: readonly string[],
  title: (names: string) => string,
): Candidate[] {
  const named = clients.filter((client) => subjectOf(client) !== undefined);
  const { enabled, levels, schemas } = setup.server.flowControl;
  if (!enabled || named.length === 0 || levels.some((level) => level.name === name)) return [];
  const theirs = schemas.filter(({ object }) =>
    cluster.manifests?.some(({ metadata }) => metadata.name === object.metadata.name),
  );
  const matchingPrecedence = Math.max(
    2,
    Math.min(USUAL_PRECEDENCE, ...theirs.map(({ object }) => object.spec.matchingPrecedence - 1)),
  );
  const limitResponse = { type: 'Queue', queuing: FAIR_QUEUING };
  const resourceRules = [
    { verbs, apiGroups: ['*'], resources: ['*'], namespaces: ['*'], clusterScope: true },
  ];
  const objects = [
    { kind: 'PriorityLevelConfiguration', spec: { type: 'Limited', limited: { ...limits, limitResponse } } },
    {
      kind: 'FlowSchema',
      spec: {
        priorityLevelConfiguration: { name },
        matchingPrecedence,
        distinguisherMethod: { type: 'ByUser' },
        rules: [{ subjects: named.map(subjectOf), resourceRules }],
      },
    },
  ].map(
    ({ kind, spec }) =>
      ({ apiVersion: FLOW_CONTROL_API_VERSION, kind, metadata: { name }, spec }) as Manifest,
  );
  return [
    {
      title: title(listed(named.map((client) => client.name))),
      apply: (draft) => void (draft.manifests ??= []).push(...castDraft(objects)),
    },
  ];
}

/** A client whose replicas each have a user of their own can be named only by a group or a namespace. */
function subjectOf({ user, groups, duty }: ClientSetup): object | undefined {
  if (!user.includes('$(')) return { kind: 'User', user: { name: user } };
  if (duty === 'kubelet') return { kind: 'Group', group: { name: 'system:nodes' } };
  const [, namespace] = /^system:serviceaccount:([^:$]+):/.exec(user) ?? [];
  if (namespace !== undefined) return { kind: 'ServiceAccount', serviceAccount: { namespace, name: '*' } };
  const group = groups.find((name) => !name.includes('$('));
  return group === undefined ? undefined : { kind: 'Group', group: { name: group } };
}
