import { expect, test } from 'vitest';
import { UNSET } from '../protocol.ts';
import { parseRequest } from './request-url.ts';
import { parseFieldSelector, parsesAsLabelSelector } from './selectors.ts';

const parse = (line: string) => parseRequest(...(line.split(' ') as [string, string]));

test.each([
  ['GET /api/v1/pods', 'list||pods|||'],
  ['GET //api/v1/pods//', 'list||pods|||'],
  ['HEAD /api/v1/nodes/n', 'get||nodes|||n'],
  ['GET /api/v1/nodes/n?watch=true', 'get||nodes|||n'],
  ['POST /apis/apps/v1/namespaces/a/deployments', 'create|apps|deployments||a|'],
  ['PUT /apis/apps/v1/namespaces/a/deployments/d/scale/more', 'update|apps|deployments|scale|a|d'],
  ['PATCH /api/v1/nodes/n/status', 'patch||nodes|status||n'],
  ['DELETE /api/v1/nodes/n', 'delete||nodes|||n'],
  ['DELETE /api/v1/nodes?fieldSelector=metadata.name=n', 'deletecollection||nodes|||'],
  ['OPTIONS /api/v1/nodes', '||nodes|||'],
  ['GET /api/v1/watch/namespaces/a/pods', 'watch||pods||a|'],
  ['GET /api/v1/watch', 'watch|||||'],
  ['GET /api/v1/namespaces', 'list||namespaces|||'],
  ['GET /api/v1/namespaces/shop', 'get||namespaces||shop|shop'],
  ['PUT /api/v1/namespaces/shop/status', 'update||namespaces|status|shop|shop'],
  ['PUT /api/v1/namespaces/shop/finalize', 'update||namespaces|finalize|shop|shop'],
  ['GET /api/v1/pods?watch', 'watch||pods|||'],
  ['GET /api/v1/pods?watch=00', 'watch||pods|||'],
  ['GET /api/v1/pods?watch=0', 'list||pods|||'],
  ['GET /api/v1/pods?watch=FALSE', 'list||pods|||'],
  ['GET /api/v1/pods?watch=True&limit=x', 'watch||pods|||'],
  ['GET /api/v1/pods?fieldSelector=metadata.name%3Dp', 'list||pods|||p'],
  ['GET /api/v1/pods?fieldSelector=metadata.name!=p', 'list||pods|||'],
  ['GET /api/v1/pods?fieldSelector=metadata.name=.', 'list||pods|||'],
  ['GET /api/v1/pods?fieldSelector=metadata.name=..', 'list||pods|||'],
  ['GET /api/v1/pods?fieldSelector=metadata.name=...', 'list||pods|||...'],
  ['GET /api/v1/pods?fieldSelector=metadata.name=a%25b', 'list||pods|||'],
])('%s is for a resource: %s', (line, fields) => {
  const [verb, apiGroup, resource, subresource, namespace, name] = fields.split('|');
  expect(parse(line).attributes).toEqual({ verb, apiGroup, resource, subresource, namespace, name });
});

test.each(['/', '/api', '/api/v1', '/api/v1/', '/apis', '/apis/apps/v1', '/openapi/v3/apis/apps'])(
  '%s is for no resource, and its verb is the method',
  (path) => {
    const { attributes, options } = parse(`POST ${path}?timeout=1s`);
    expect(attributes).toEqual({ verb: 'post', path });
    expect(options).toMatchObject({ verb: 'post', resource: '', subresource: '', namePinned: false });
  },
);

const PLAIN = {
  verb: 'list',
  resource: 'jobs.batch',
  subresource: '',
  resourceVersion: UNSET,
  match: '',
  limit: 0,
  continues: false,
  filtered: false,
  namePinned: false,
  sendInitialEvents: false,
  malformed: false,
};

test.each([
  ['', {}],
  ['resourceVersion=&continue=&labelSelector=&fieldSelector=', {}],
  ['resourceVersion=0', { resourceVersion: 0 }],
  ['resourceVersion=57&resourceVersionMatch=Exact', { resourceVersion: 57, match: 'Exact' }],
  ['resourceVersion=abc', { resourceVersion: 1 }],
  ['resourceVersion=00', { resourceVersion: 1 }],
  ['resourceVersion=-4', { resourceVersion: 1 }],
  ['limit=500&timeoutSeconds=30', { limit: 500 }],
  ['limit=%2B5', { limit: 5 }],
  ['limit=-5', {}],
  ['limit=5x', { malformed: true }],
  ['limit=x5', { malformed: true }],
  ['limit=5&timeoutSeconds=1.5', { malformed: true }],
  ['timeoutSeconds=9223372036854775807', {}],
  ['timeoutSeconds=9223372036854775808', { malformed: true }],
  ['continue=a?b', { continues: true }],
  ['continue=a%2', {}],
  ['continue=a;b&limit=3', { limit: 3 }],
  ['labelSelector=a', { filtered: true }],
  ['fieldSelector=a=b', { filtered: true }],
  ['fieldSelector=metadata.name=b', { filtered: true, namePinned: true }],
  ['watch=1&sendInitialEvents=true', { verb: 'watch', sendInitialEvents: true }],
])('from ?%s the estimator learns %j', (query, options) => {
  expect(parse(`GET /apis/batch/v1/jobs?${query}`).options).toEqual({ ...PLAIN, ...options });
});

test.each([
  ['', true],
  ['  ', true],
  ['a  =  b , ! c', true],
  ['a==b,c!=d', true],
  ['a=', true],
  ['a < 10', true],
  ['a notin(b , c),d in ()', true],
  ['ex-ample.com/A_b.c=D-e_f.9', true],
  [`${'a'.repeat(63)}=${'b'.repeat(63)}`, true],
  ['a'.repeat(64), false],
  [`a=${'b'.repeat(64)}`, false],
  ['Example.com/a', false],
  ['a/b/c', false],
  ['-a', false],
  ['a=b-', false],
  ['!a=b', false],
  ['a===b', false],
  ['a>b', false],
  ['a in b', false],
  ['a in (b', false],
  ['ain (b)', false],
  ['a,,b', false],
])('the label selector "%s" parses: %s', (selector, parses) => {
  expect(parsesAsLabelSelector(selector)).toBe(parses);
});

test.each([
  ['', []],
  [
    'b!=2,a==1,c=',
    [
      ['a', true, '1'],
      ['b', false, '2'],
      ['c', true, ''],
    ],
  ],
  ['a=x\\=y\\\\z', [['a', true, 'x=y\\z']]],
  ['a=x\\y', undefined],
  ['a=x\\', undefined],
  ['a', undefined],
])('the field selector "%s" has the terms %j', (selector, terms) => {
  expect(parseFieldSelector(selector)?.map(({ field, equal, value }) => [field, equal, value])).toEqual(
    terms,
  );
});
