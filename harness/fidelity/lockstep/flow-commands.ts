/** Generated FlowSchemas, levels and requests. They draw on few names, so that rules and requests often meet. */
import fc from 'fast-check';
import { groupsOf } from '../../../model/apf/identity.ts';
import { commands, extend, pick, type Commands } from './commands.ts';
import { FLOW_CONTROL_API, type FlowRequest } from './real-flow.ts';

const LEAST_REQUESTS = 12;

/** A request, and the objects that the server has over its defaults when it is sent. */
export interface FlowStep extends FlowRequest {
  readonly objects: readonly object[];
}

interface Plan {
  readonly objects: Map<string, object>;
  readonly steps: FlowStep[];
}

const LEVELS = ['gold', 'silver'];
const NAMESPACES = ['shop', 'blog', 'kube-system'];
const ACCOUNTS = ['system:serviceaccount:shop:app', 'system:serviceaccount:kube-system:app'];
const PEOPLE = ['alice', 'system:node:n1', 'system:kube-scheduler', 'system:kube-controller-manager'];
const VERBS = ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete', 'deletecollection'];

/** A lone `*`, or at least half of the values. */
function someOf(values: string[]): fc.Arbitrary<readonly string[]> {
  return fc.oneof(fc.constant(['*']), fc.subarray(values, { minLength: Math.ceil(values.length / 2) }));
}

const named = (...names: string[]): fc.Arbitrary<{ name: string }> =>
  fc.record({ name: fc.constantFrom(...names) });
const few = <Item>(item: fc.Arbitrary<Item>): fc.Arbitrary<Item[]> =>
  fc.array(item, { minLength: 1, maxLength: 2 });

const subject = fc.oneof(
  named('*', ...PEOPLE, ...ACCOUNTS).map((user) => ({ kind: 'User', user })),
  {
    weight: 3,
    arbitrary: named('*', 'dev', 'system:authenticated', 'system:nodes', 'system:serviceaccounts').map(
      (group) => ({
        kind: 'Group',
        group,
      }),
    ),
  },
  fc
    .record({ namespace: fc.constantFrom('shop', 'kube-system'), name: fc.constantFrom('*', 'app', 'other') })
    .map((serviceAccount) => ({ kind: 'ServiceAccount', serviceAccount })),
);
const resourceRule = fc
  .record({
    verbs: someOf(VERBS),
    apiGroups: someOf(['', 'coordination.k8s.io', 'apps']),
    resources: someOf(['pods', 'pods/status', 'pods/*', 'nodes', 'nodes/status', 'leases', 'configmaps']),
    namespaces: fc.oneof(fc.constant(['*']), { weight: 2, arbitrary: fc.subarray(NAMESPACES) }),
    clusterScope: fc.boolean(),
  })
  .filter(({ namespaces, clusterScope }) => clusterScope || namespaces.length > 0);
const nonResourceRule = fc.record({
  verbs: someOf(['get', 'delete']),
  nonResourceURLs: someOf(['/version', '/livez', '/apis/*', '/api/', '/apis/apps']),
});
const schemaSpec = fc.record(
  {
    priorityLevelConfiguration: named(...LEVELS, 'workload-low', 'global-default', 'exempt'),
    matchingPrecedence: fc.constantFrom(2, 100, 100, 500, 800, 1000, 9000, 9900),
    distinguisherMethod: fc.record({ type: fc.constantFrom('ByUser', 'ByNamespace') }),
    rules: few(
      fc.record({
        subjects: few(subject),
        resourceRules: few(resourceRule),
        nonResourceRules: fc.array(nonResourceRule, { maxLength: 1 }),
      }),
    ),
  },
  { requiredKeys: ['priorityLevelConfiguration', 'rules'] },
);
const levelSpec = fc
  .record({
    nominalConcurrencyShares: fc.integer({ min: 5, max: 50 }),
    limitResponse: fc.constantFrom(
      { type: 'Reject' },
      { type: 'Queue', queuing: { queues: 16, handSize: 4 } },
    ),
  })
  .map((limited) => ({ type: 'Limited', limited }));

const resourceUrl = fc
  .tuple(
    fc.constantFrom(
      ['/api/v1', 'pods'],
      ['/api/v1', 'pods'],
      ['/api/v1', 'nodes'],
      ['/api/v1', 'configmaps'],
      ['/api/v1', 'events'],
      ['/apis/coordination.k8s.io/v1', 'leases'],
      ['/apis/apps/v1', 'deployments'],
    ),
    fc.constantFrom('', ...NAMESPACES.map((namespace) => `/namespaces/${namespace}`)),
    fc.constantFrom(
      '',
      '',
      '/x',
      '/x',
      '/x/status',
      '/x/log',
      '?watch=true',
      '?fieldSelector=metadata.name%3Dx',
    ),
  )
  .map(([[api, resource], scope, rest]) => `${api}${scope}/${resource}${rest}`);
const otherUrl = fc.constantFrom(
  '/version',
  '/livez/ping',
  '/api',
  '/api/v1',
  '/apis',
  '/apis/apps/v1',
  '/other',
);
const request = fc
  .record({
    method: fc.constantFrom('GET', 'GET', 'GET', 'POST', 'PUT', 'PATCH', 'DELETE'),
    url: fc.oneof({ weight: 4, arbitrary: resourceUrl }, otherUrl),
    user: fc.constantFrom(...PEOPLE, ...ACCOUNTS, 'system:anonymous'),
    groups: fc.subarray(['dev']),
  })
  .map((sent) => ({ ...sent, groups: groupsOf(sent.user, sent.groups) }));

function apply(kind: string, names: string[], spec: fc.Arbitrary<object>): Commands<Plan>[number][1] {
  return commands(fc.tuple(named(...names), spec), ({ objects }: Plan, [metadata, drawn]) => {
    objects.set(metadata.name, { apiVersion: FLOW_CONTROL_API, kind, metadata, spec: drawn });
  });
}

const CHANGES: Commands<Plan> = [
  [3, apply('FlowSchema', ['apples', 'limes', 'pears', 'yams'], schemaSpec)],
  [1, apply('PriorityLevelConfiguration', LEVELS, levelSpec)],
];
const remove = commands(
  fc.nat(999),
  ({ objects }: Plan, which) => void objects.delete(pick([...objects.keys()], which)),
  ({ objects }) => objects.size > 0,
);
const send = commands(request, ({ steps, objects }: Plan, sent) => {
  steps.push({ ...sent, objects: [...objects.values()] });
});

/** The groups of the users whom `tenantLevel` takes. */
export const TENANTS = ['tenants', 'system:authenticated'];

/** A level that neither lends nor borrows, and a schema for it. */
export function tenantLevel(name: string, shares: number, limitResponse: object, level = name): object[] {
  const limited = {
    nominalConcurrencyShares: shares,
    lendablePercent: 0,
    borrowingLimitPercent: 0,
    limitResponse,
  };
  const everything = {
    verbs: ['*'],
    apiGroups: ['*'],
    resources: ['*'],
    clusterScope: true,
    namespaces: ['*'],
  };
  const schema = {
    priorityLevelConfiguration: { name: level },
    matchingPrecedence: 600,
    distinguisherMethod: { type: 'ByUser' },
    rules: [{ subjects: [{ kind: 'Group', group: { name: TENANTS[0] } }], resourceRules: [everything] }],
  };
  const apiVersion = FLOW_CONTROL_API;
  return [
    {
      apiVersion,
      kind: 'PriorityLevelConfiguration',
      metadata: { name: level },
      spec: { type: 'Limited', limited },
    },
    { apiVersion, kind: 'FlowSchema', metadata: { name }, spec: schema },
  ];
}

export function generateFlow(seed: number): FlowStep[] {
  const plan: Plan = { objects: new Map(), steps: [] };
  extend(plan, CHANGES, ~seed, () => plan.objects.size >= 3);
  extend(plan, [...CHANGES, [1, remove], [30, send]], seed, () => plan.steps.length >= LEAST_REQUESTS);
  return plan.steps;
}
