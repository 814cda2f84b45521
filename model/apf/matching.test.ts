import { expect, test } from 'vitest';
import { releaseOf } from '../versions.ts';
import { flowControlConfig, MUTATING, READ_ONLY } from './config.ts';
import { handOf } from './hand.ts';
import { groupsOf, serviceAccountOf } from './identity.ts';
import { nonResourceMismatch, resourceMismatch, ruleMatches, subjectMatches } from './matching.ts';
import {
  ALL_RESOURCES,
  flowFor,
  flowSchema,
  groupSubject,
  poolConfig,
  priorityLevel,
} from './testing/fixtures.ts';

const release = releaseOf('1.34');
const web = { name: 'system:serviceaccount:shop:web', groups: ['dev'] };
const pod = { verb: 'get', apiGroup: '', resource: 'pods', subresource: '', namespace: 'shop', name: 'p' };
const user = (name: string) => ({ kind: 'User' as const, user: { name } });
const account = (namespace: string, name: string) => ({
  kind: 'ServiceAccount' as const,
  serviceAccount: { namespace, name },
});

test.each([
  [user('*'), true],
  [user(web.name), true],
  [user('system:*'), false],
  [groupSubject('*'), true],
  [groupSubject('dev'), true],
  [groupSubject('ops'), false],
  [account('shop', 'web'), true],
  [account('shop', '*'), true],
  [account('shop', 'db'), false],
  [account('bank', 'web'), false],
])('the subject %j covers shop/web of the group dev: %s', (subject, covers) => {
  expect(subjectMatches(subject, web)).toBe(covers);
});

test('only a whole name of four parts is a service account, and an unauthenticated user stays so', () => {
  expect(
    [`x${web.name}`, 'system:serviceaccount:shop:', 'system:serviceaccount::web'].map(serviceAccountOf),
  ).toEqual([null, null, null]);
  expect([groupsOf('bob'), groupsOf('bob', ['system:unauthenticated'])]).toEqual([
    ['system:authenticated'],
    ['system:unauthenticated'],
  ]);
});

test.each([
  [{}, {}, null],
  [{ verbs: ['list', 'get'], apiGroups: [''], resources: ['pods'], namespaces: ['shop'] }, {}, null],
  [{ apiGroups: ['apps'], resources: ['x'], verbs: ['list'] }, {}, 'apiGroups'],
  [{ resources: ['x'], verbs: ['list'] }, {}, 'resources'],
  [{ verbs: ['list'], namespaces: [] }, {}, 'verbs'],
  [{ resources: ['pods/status'] }, { subresource: 'status' }, null],
  [{ resources: ['pods', 'pods/*', '*/status'] }, { subresource: 'status' }, 'resources'],
  [{ namespaces: ['bank'] }, {}, 'namespaces'],
  [{ namespaces: undefined }, {}, 'namespaces'],
  [{ namespaces: undefined }, { namespace: '' }, null],
  [{ clusterScope: undefined }, { namespace: '' }, 'clusterScope'],
])('an entry with %j leaves out a get of a pod with %j by its %s', (entry, request, field) => {
  expect(resourceMismatch({ ...ALL_RESOURCES, ...entry }, { ...pod, ...request })).toBe(field);
});

test.each([
  ['*', 'get', '/x', null],
  ['/livez', 'get', '/livez', null],
  ['/livez', 'get', '/livez/ping', null],
  ['/livez', 'get', '/livezz', 'nonResourceURLs'],
  ['/livez', 'get', '/live/z', 'nonResourceURLs'],
  ['/', 'get', '/x', null],
  ['/openapi/*', 'get', '/openapi/v3', null],
  ['/openapi/*', 'get', '/openapi', 'nonResourceURLs'],
  ['/livez', 'post', '/livez', 'verbs'],
])('an entry for gets of %s leaves out %s %s by its %s', (url, verb, path, field) => {
  expect(nonResourceMismatch({ verbs: ['get'], nonResourceURLs: ['/other', url] }, { verb, path })).toBe(
    field,
  );
});

test("a rule needs one matching subject, and one matching entry of the request's sort", () => {
  const subjects = [user('bob'), groupSubject('dev')];
  const resourceRules = [{ ...ALL_RESOURCES, verbs: ['list'] }, ALL_RESOURCES];
  const nonResourceRules = ['/other', '*'].map((url) => ({ verbs: ['*'], nonResourceURLs: [url] }));
  const rules = [
    { subjects, resourceRules },
    { subjects, nonResourceRules },
    { subjects: [user('bob')], resourceRules, nonResourceRules },
  ];
  expect(
    rules.map((rule) => [pod, { verb: 'get', path: '/x' }].map((request) => ruleMatches(rule, request, web))),
  ).toEqual([
    [true, false],
    [false, true],
    [false, false],
  ]);
});

test.each([
  ['ByUser', 'GET /api/v1/namespaces/shop/pods', 'alice'],
  ['ByNamespace', 'GET /api/v1/namespaces/shop/pods', 'shop'],
  ['ByNamespace', 'GET /api/v1/pods', ''],
  ['ByNamespace', 'GET /version', ''],
  [undefined, 'GET /api/v1/namespaces/shop/pods', ''],
] as const)('%s, the flow of %s is "%s"', (type, request, distinguisher) => {
  const subjects = [groupSubject('tenants')];
  const rules = [
    { subjects, resourceRules: [ALL_RESOURCES] },
    { subjects, nonResourceRules: [{ verbs: ['*'], nonResourceURLs: ['*'] }] },
  ];
  const config = flowControlConfig({
    release,
    levels: [priorityLevel('pool', { shares: 1, queues: 2, handSize: 2 })],
    schemas: [flowSchema('tenants', { rules, distinguisherMethod: type && { type } })],
  });
  expect(flowFor(config, 'alice', undefined, request)).toEqual({
    schema: 'tenants',
    level: 8,
    distinguisher,
    hand: handOf('tenants', distinguisher, 2, 2),
    privileged: false,
  });
});

test.each([
  [0, []],
  [1, [0]],
])('a level with %i queues tells no flows apart', (queues, hand) => {
  expect(flowFor(poolConfig({ shares: 1, queues }), 'alice')).toEqual({
    schema: 'tenants',
    level: 8,
    distinguisher: '',
    hand,
    privileged: false,
  });
});

test.each([
  ...['exec', 'attach', 'portforward', 'log', 'proxy'].map(
    (name) => [`/api/v1/nodes/n/${name}`, true] as const,
  ),
  ['/debug/pprof/heap', true],
  ['/debug/pprof', false],
  ['/api/v1/nodes/n/status', false],
  ['/api/v1/nodes?watch=1', false],
])('%s bypasses flow control: %s', (url, bypasses) => {
  expect(flowFor(poolConfig({ shares: 1 }), 'a', [], `GET ${url}`) === null).toBe(bypasses);
});

test.each([
  ['GET /api/v1/nodes/n', [], READ_ONLY],
  ['GET /api/v1/nodes', ['system:masters'], READ_ONLY],
  ['DELETE /api/v1/nodes/n', [], MUTATING],
  ['HEAD /version', [], MUTATING],
])('with APF off, %s by %j uses counter %i', (request, groups, level) => {
  expect(flowFor(flowControlConfig({ release, enabled: false }), 'a', groups, request)).toEqual({
    schema: '',
    level,
    distinguisher: '',
    hand: [],
    privileged: groups.length > 0,
  });
});
