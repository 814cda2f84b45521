import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { packageFile } from '../../harness/io/package-root.ts';
import { RELEASE_NAMES, releaseOf } from '../versions.ts';
import { flowOf } from './classify.ts';
import { flowControlConfig, type FlowSchema, type PriorityLevel } from './config.ts';
import { DEFAULT_LEVELS, defaultSchemas } from './defaults.ts';
import { groupsOf } from './identity.ts';
import { parseRequest } from './request-url.ts';
import { ALL_RESOURCES, flowFor, flowSchema, priorityLevel } from './testing/fixtures.ts';

const release = releaseOf('1.34');
const levels = [priorityLevel('pool', { shares: 10, queues: 64, handSize: 4 })];

test.each(RELEASE_NAMES)('the default objects of %s are those that a server creates', (name) => {
  // The libraries of later releases have the same objects as 1.34.
  const file = `${releaseOf(name).evidence === 'recorded' ? name : '1.34'}.yaml`;
  const served = parseAllDocuments(readFileSync(packageFile('recordings', 'apf-defaults', file), 'utf8'));
  const byName = (objects: (FlowSchema | PriorityLevel)[]) =>
    Object.fromEntries(objects.map((object) => [`${object.kind}/${object.metadata.name}`, object]));
  expect(byName([...DEFAULT_LEVELS, ...defaultSchemas(releaseOf(name))])).toEqual(
    byName(served.map((one) => one.toJS())),
  );
});

test('ties in precedence go by name, and a schema without a level or rules is skipped', () => {
  const schemas = [
    flowSchema('c'),
    flowSchema('b'),
    flowSchema('a', { priorityLevelConfiguration: { name: 'missing' } }),
    flowSchema('empty', { matchingPrecedence: 3, rules: undefined }),
  ];
  expect(flowFor(flowControlConfig({ release, levels, schemas }), 'alice')?.schema).toBe('b');
});

test('an object replaces the default of its name', () => {
  const config = flowControlConfig({ release, levels: [priorityLevel('system', { shares: 0 })] });
  expect(config.levels.filter(({ name }) => name === 'system')).toMatchObject([{ nominal: 0 }]);
});

test('a user in no group at all falls to catch-all', () => {
  const flow = flowOf(flowControlConfig({ release }), { verb: 'get', path: '/' }, { name: 'x', groups: [] });
  expect(flow).toMatchObject({ schema: 'catch-all', hand: [] });
});

test.each([
  ['system:serviceaccount:shop:web', 'tenants'],
  ['system:serviceaccount:shop:web:extra', 'global-default'],
  ['system:serviceaccount:shopping:web', 'service-accounts'],
])('a service account subject is tested against the name: %s', (user, schema) => {
  const subjects = [{ kind: 'ServiceAccount' as const, serviceAccount: { namespace: 'shop', name: '*' } }];
  const schemas = [flowSchema('tenants', { rules: [{ subjects, resourceRules: [ALL_RESOURCES] }] })];
  expect(flowFor(flowControlConfig({ release, levels, schemas }), user, [])?.schema).toBe(schema);
});

test.each([
  ['alice', ['dev', 'dev'], ['dev', 'system:authenticated']],
  ['system:node:n1', [], ['system:nodes', 'system:authenticated']],
  ['system:anonymous', [], ['system:unauthenticated']],
  [
    'system:serviceaccount:a:b',
    [],
    ['system:serviceaccounts', 'system:serviceaccounts:a', 'system:authenticated'],
  ],
])('authentication adds groups to %s', (user, given, all) => {
  expect(groupsOf(user, given)).toEqual(all);
});

test.each([
  ['labelSelector=a,!b,c in (d, e),f.io/g!=,h>1', 'p'],
  ['labelSelector=a b', ''],
  ['labelSelector=a,', ''],
  ['limit=x', ''],
  ['limit=99999999999999999999', ''],
  ['timeoutSeconds=', ''],
])('with %s, a selector pins the name to "%s"', (option, name) => {
  expect(
    parseRequest('GET', `/api/v1/pods?fieldSelector=metadata.name=p&${option}`).attributes,
  ).toMatchObject({ name });
});

test.each([
  ['status.phase=Running,metadata.name==p,', 'p'],
  ['metadata.name=z,metadata.name=a', 'a'],
  ['metadata.name=a\\,b', 'a,b'],
  ['metadata.name=a/b', ''],
  ['metadata.name=a=b', ''],
  ['metadata.name=p,broken', ''],
])('the field selector %s pins the name to "%s"', (selector, name) => {
  expect(parseRequest('GET', `/api/v1/pods?fieldSelector=${selector}`).attributes).toMatchObject({
    verb: 'list',
    name,
  });
});

test.each(['watch=true;a=b', 'watch=%zz', 'watch=false&watch=true'])('%s is no watch', (query) => {
  expect(parseRequest('GET', `/api/v1/pods?${query}`).attributes.verb).toBe('list');
});

test('a path is decoded, whatever is in it', () => {
  expect(parseRequest('GET', '/api/v1/nodes/a%3Ab+c&%zz').attributes).toMatchObject({ name: 'a:b+c&%zz' });
});

test('the verb proxy has no subresource, and bypasses flow control', () => {
  expect(parseRequest('GET', '/api/v1/proxy/nodes/n/x').attributes).toMatchObject({
    verb: 'proxy',
    subresource: '',
  });
  expect(flowFor(flowControlConfig({ release }), 'a', [], 'GET /api/v1/proxy/nodes/n/x')).toBeNull();
});
