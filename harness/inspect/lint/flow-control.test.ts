import { expect, test } from 'vitest';
import { flowControlConfig, type FlowSchema, type PriorityLevel } from '../../../model/apf/config.ts';
import { DEFAULT_LEVELS, defaultSchemas } from '../../../model/apf/defaults.ts';
import type { ResourceRule, Subject } from '../../../model/apf/objects.ts';
import {
  ALL_RESOURCES,
  flowSchema,
  groupSubject,
  priorityLevel,
} from '../../../model/apf/testing/fixtures.ts';
import { RELEASE_NAMES, releaseOf } from '../../../model/versions.ts';
import { flowControlWarnings, type FlowControlInput } from './flow-control.ts';

function lint(
  objects: (FlowSchema | PriorityLevel)[],
  { enabled = true, ...rest }: Partial<FlowControlInput> & { enabled?: boolean } = {},
) {
  const schemas = objects.filter((object) => object.kind === 'FlowSchema');
  const levels = objects.filter((object) => object.kind === 'PriorityLevelConfiguration');
  const input = { release: releaseOf('1.34'), schemas, levels, leaseHolders: [], ...rest };
  const warnings = flowControlWarnings({ ...input, config: flowControlConfig({ ...input, enabled }) });
  return warnings.map(({ name, field, message }) => `${name} ${field}: ${message}`);
}

const like = (...patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern));
const SOUND = { shares: 60, queues: 64, handSize: 4 };
const pool = priorityLevel('pool', SOUND);
const user = (name: string): Subject => ({ kind: 'User', user: { name } });
const account = (namespace: string): Subject => ({
  kind: 'ServiceAccount',
  serviceAccount: { namespace, name: 'operator' },
});
const NODES = groupSubject('system:nodes');
const LEASES = { apiGroups: ['coordination.k8s.io'], resources: ['leases'] };

const sending = (subject: Subject, entry: Partial<ResourceRule>, name = 'pool', matchingPrecedence = 50) =>
  flowSchema('mine', {
    matchingPrecedence,
    priorityLevelConfiguration: { name },
    rules: [{ subjects: [subject], resourceRules: [{ ...ALL_RESOURCES, ...entry }] }],
  });

test.each(RELEASE_NAMES)('the default objects of %s get no warning', (name) => {
  const release = releaseOf(name);
  expect(lint([...DEFAULT_LEVELS, ...defaultSchemas(release)], { release })).toEqual([]);
});

test('a sound schema and level get no warning, unless APF is off', () => {
  expect(lint([pool, flowSchema('mine')])).toEqual([]);
  expect(lint([pool, flowSchema('mine')], { enabled: false })).toEqual(
    like(/^mine .*no effect/, /^pool .*no effect/),
  );
});

test('a schema that "protects" heartbeats takes them out of node-high', () => {
  const resources = ['nodes', 'nodes/status', 'leases'];
  expect(lint([sending(NODES, { resources }, 'system')])).toEqual(
    like(/moves node heartbeats \(leases\) and node heartbeats \(status\) out of node-high into "system"/),
  );
  expect(lint([sending(NODES, { resources, namespaces: undefined }, 'system')])).toEqual(
    like(/resources\[2\]: "leases" is namespaced/, /moves node heartbeats \(status\) out of node-high/),
  );
});

test('moving leases is harmless only into a level as good, and of their own', () => {
  expect(lint([pool, sending(NODES, LEASES)])).toEqual([]);
  expect(lint([sending(NODES, LEASES, 'exempt')])).toEqual([]);
  expect(lint([priorityLevel('pool', { ...SOUND, shares: 10 }), sending(NODES, LEASES)])).toEqual(
    like(/sure of 24 seats instead of 71/),
  );
  expect(lint([priorityLevel('pool', { shares: 60, queues: 0 }), sending(NODES, LEASES)])).toEqual(
    like(/refuses what does not fit/),
  );
  expect(lint([pool, sending(user('system:kube-scheduler'), {})])).toEqual(
    like(/kube-scheduler's lease out of leader-election.*among lists/),
  );
});

test('editing the defaults that heartbeats depend on', () => {
  expect(lint([pool, flowSchema('system-node-high')])).toEqual(
    like(/^system-node-high .*into "system".*restore its default rules/),
  );
  expect(lint([priorityLevel('node-high', { ...SOUND, shares: 10 })])).toEqual(
    like(/^node-high .*28 seats instead of 73/),
  );
  expect(lint([priorityLevel('node-high', SOUND)])).toEqual([]);
});

test("an operator's lease is in workload-low until a schema moves it", () => {
  const leaseHolders = [
    { client: 'op', user: 'system:serviceaccount:shop:operator', groups: [], namespace: 'shop' },
  ];
  expect(lint([], { leaseHolders })).toEqual(like(/^op leaderElection: .*workload-low.*below 9000/));
  expect(lint([sending(account('shop'), LEASES, 'leader-election')], { leaseHolders })).toEqual([]);
  expect(lint([sending(account('shop'), LEASES, 'workload-low')])).toEqual(
    like(/^mine .*leases to workload-low/),
  );
});

test.each([
  [
    flowSchema('mine', { priorityLevelConfiguration: { name: 'workload-hihg' } }),
    /does not exist.*did you mean "workload-high"/,
  ],
  [flowSchema('mine', { rules: undefined }), /no rules/],
  [flowSchema('mine', { distinguisherMethod: undefined }), /one flow/],
  [
    sending(groupSubject('system:authenticated'), { verbs: ['list'] }, 'exempt'),
    /exempts the lists of every user/,
  ],
  [sending(account('shop'), {}, 'pool', 9500), /schema is shadowed.*"service-accounts" \(9000\).*below 9000/],
  [
    sending(account('kube-system'), LEASES, 'pool', 900),
    /shadowed.*"system-leader-election" \(100\) and "kube-system-service-accounts"/,
  ],
  [
    sending(groupSubject('system:serviceaccounts:kube-system'), { resources: ['pods'] }, 'pool', 900),
    /tie goes to the earlier name/,
  ],
  [sending(groupSubject('system:masters'), {}), /shadowed.*"exempt" \(1\); remove it/],
  [sending(user('ci-*'), {}), /subjects\[0\]: .*lone "\*"/],
  [sending(user('system:nodes'), {}), /use kind: Group/],
  [sending(groupSubject('system:serviceaccount:a:b'), {}), /use kind: User/],
  [sending(groupSubject('system:serviceaccount:a'), {}), /the group is "system:serviceaccounts:a"/],
  [sending(user('a'), { apiGroups: ['apps/v1'] }), /apiGroups\[0\]: .*no version/],
  [sending(user('a'), { apiGroups: ['core'] }), /core group as ""/],
  [sending(user('a'), { resources: ['pods/*'] }), /lone "\*"/],
  [sending(user('a'), { resources: ['Pod'] }), /lower case/],
  [sending(user('a'), { apiGroups: [''], resources: ['pod'] }), /did you mean "pods"/],
  [sending(user('a'), { resources: ['pods/exec'] }), /bypass/],
  [sending(user('a'), { apiGroups: [''], resources: ['leases'] }), /group "coordination.k8s.io"/],
  [sending(user('a'), { resources: ['nodes'], clusterScope: false }), /add clusterScope/],
])('schema %#', (schema, pattern) => {
  expect(
    lint([pool, flowSchema('a-sound-one', { rules: sending(user('b'), {}).spec.rules }), schema]),
  ).toEqual(like(pattern));
});

test.each([
  sending(account('shop'), {}, 'pool', 8999),
  sending(user('a'), { apiGroups: ['example.com'], resources: ['nodes', 'pod'], clusterScope: false }),
  sending(user('a'), { verbs: ['list'], resources: ['pods'], namespaces: undefined }),
  sending(NODES, { resources: ['nodes', 'pods'] }, 'pool', 450),
])('schema %# is sound', (schema) => {
  expect(lint([pool, schema])).toEqual([]);
});

test('a schema for all users is not shadowed by one for those who are authenticated', () => {
  const earlier = {
    ...sending(groupSubject('system:authenticated'), {}, 'pool', 9100),
    metadata: { name: 'first' },
  };
  expect(lint([pool, earlier, sending(user('*'), {}, 'pool', 9200)])).toEqual([]);
});

test('non-resource rules that never match, or that probes shadows', () => {
  const rule = (verb: string, url: string) => ({
    subjects: [user('a')],
    nonResourceRules: [{ verbs: [verb], nonResourceURLs: [url] }],
  });
  const rules = [
    rule('create', '/x'),
    rule('get', '/api/v1/pods'),
    rule('get', '/livez/*'),
    rule('*', '/livez'),
    rule('get', '/apis/*'),
  ];
  expect(lint([pool, flowSchema('mine', { rules })])).toEqual(
    like(
      /rules\[0\].*HTTP method/,
      /rules\[1\].*use resourceRules/,
      /rules\[2\]: this rule is shadowed.*"probes"/,
    ),
  );
});

test.each([
  [{ shares: 10, handSize: 8 }, /hand of 8 times a list of 3 seats reaches the level's 24/],
  [{ queues: 1, handSize: 1 }, /the only queue/],
  [{ lendablePercent: 100 }, /up to 10 s/],
  [{ shares: 0 }, /no seats and may borrow none/],
  [{ shares: 0, queues: 0 }, /still runs one request/],
])('a level with %j', (change, pattern) => {
  expect(lint([priorityLevel('pool', { ...SOUND, ...change }), flowSchema('mine')])).toEqual(like(pattern));
});

test('a level that no schema names', () => {
  expect(lint([pool])).toEqual(like(/^pool .*no FlowSchema names/));
});
