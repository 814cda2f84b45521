import { describe, expect, test } from 'vitest';
import { SECOND } from '../kernel/units.ts';
import { about, GADGETS, labOf, START, took, WIDGETS } from './testing/lab.ts';
import { BYTES, CUSTOM, FIELDS, POD_LIST, rangeWork, READ, REQUEST, workOf } from './testing/work.ts';

const ANY = { resourceVersion: 0 };
const exactly = (resourceVersion: number) => ({ resourceVersion, match: 'Exact' as const });
const WEB = { resource: 'pods', namespace: 'a', fieldSelector: 'metadata.name=web' };

describe('what a list costs', () => {
  const RANGE = rangeWork();
  test.each([
    ['pods', 'cache', POD_LIST],
    [WIDGETS, 'cache', REQUEST + workOf(CUSTOM.json.streamingList.plain)],
    ['secrets', 'etcd', RANGE + REQUEST + workOf(BYTES.decode) + workOf(BYTES.protobuf.streamingList.plain)],
    [GADGETS, 'backend', RANGE + REQUEST + workOf(BYTES.protobuf.streamingList.plain)],
  ])('a megabyte of %s comes from the %s in %d µs', (resource, source, time) => {
    const answer = labOf().ask(resource, 'list', ANY);
    expect(answer).toMatchObject({ status: 200, source, items: 100, next: null, view: { count: 100 } });
    expect(took(answer)).toEqual(about(time));
  });

  test('a custom resource from etcd is decoded from JSON, and on 1.30 encoded whole', () => {
    const answer = labOf({ version: '1.30', apiServers: { env: { GOGC: 400 } } }).ask(WIDGETS, 'list');
    expect(took(answer)).toEqual(
      about(RANGE + REQUEST + workOf(CUSTOM.decode) + workOf(CUSTOM.json.wholeList.plain)),
    );
  });

  test('etcd reads and the server decodes all that a selector then leaves out', () => {
    const lab = labOf();
    const answer = lab.ask({ resource: 'secrets', labelSelector: 'a=b', matches: 0.1 }, 'list');
    expect([answer.items, took(answer)]).toEqual([
      10,
      about(RANGE + REQUEST + workOf(BYTES.decode) + workOf(BYTES.protobuf.streamingList.plain, 10)),
    ]);
    expect(lab.all('scan')).toMatchObject([{ objects: 100, collection: 100 }]);
  });

  test.each([
    [
      'a label selector tests every object',
      { labelSelector: 'a=b', matches: 0 },
      REQUEST + workOf(FIELDS.filter, 40_000, 1),
    ],
    [
      'within its namespace',
      { namespace: 'a', labelSelector: 'a=b', matches: 0 },
      REQUEST + workOf(FIELDS.filter, 20_000, 1),
    ],
    ['a node is looked up in the index', { fieldSelector: 'spec.nodeName=node-0', matches: 0 }, 1000],
    ['so is a name', { fieldSelector: 'metadata.name=web' }, 1000],
    ['no selector tests nothing', {}, REQUEST + workOf(FIELDS.protobuf.streamingList.plain, 40_000, 1)],
  ])('in the cache, %s', (_, target, time) => {
    const lab = labOf({ resources: { pods: { objects: 40_000, objectSize: 1, namespaces: 2 } } });
    expect(took(lab.ask({ resource: 'pods', ...target }, 'list', ANY))).toEqual(about(time));
  });

  test('a conversion webhook takes its time over each object from etcd, and none from the cache', () => {
    const resources = { [WIDGETS]: { objects: 100, objectSize: 1, conversionTime: '10ms' } };
    const lab = labOf({ version: '1.30', resources });
    expect(took(lab.ask(WIDGETS, 'list')) / SECOND).toBeCloseTo(1, 1);
    expect(took(lab.ask(WIDGETS, 'list', ANY)) / SECOND).toBeCloseTo(0);
  });
});

describe('a get', () => {
  test.each([
    ['the cache', ANY, { source: 'cache', revision: START }, 1000],
    ['etcd', {}, { source: 'etcd', revision: START + 1 }, rangeWork(10_000, 1) + 1000],
  ])('from %s shows its revision, and is 404 for what is not there', (_, options, expected, time) => {
    const lab = labOf();
    const found = lab.ask('pods', 'get', { ...options, object: 99 });
    expect(found).toMatchObject({ status: 200, items: 0, view: null, ...expected });
    expect(took(found)).toEqual(about(time));
    expect(lab.ask('pods', 'get', { ...options, object: 100 })).toMatchObject({ status: 404, ...expected });
    expect(lab.ask('pods', 'get', options).status).toBe(200);
  });

  test.each([ANY, {}])('with %o finds the object that its caller names, until it is deleted', (options) => {
    const lab = labOf();
    expect(lab.ask(WEB, 'get', options).status).toBe(200);
    lab.ask(WEB, 'delete');
    expect(lab.ask(WEB, 'get', options).status).toBe(404);
  });

  test('from a stale cache still finds what etcd has deleted', () => {
    const lab = labOf();
    lab.cacheOf('pods')!.etcdWatchStalled = true;
    lab.ask('pods', 'delete', { object: 3 });
    expect(lab.ask('pods', 'get', { ...ANY, object: 3 }).status).toBe(200);
    expect(lab.ask('pods', 'list', ANY)).toMatchObject({ items: 100, revision: START });
  });

  test('of a large object pays for encoding it', () => {
    const lab = labOf({ resources: { pods: { objects: 2, objectSize: 1_000_000 } } });
    expect(took(lab.ask('pods', 'get', ANY))).toEqual(
      about(REQUEST + workOf(FIELDS.protobuf.wholeList.plain, 1, 1_000_000)),
    );
  });
});

describe('pages', () => {
  test.each([
    ['pods', 'cache'],
    ['secrets', 'etcd'],
  ])('of %s from %s all show the revision of the first', (resource, source) => {
    const lab = labOf();
    const revision = lab.write(resource, 0);
    const first = lab.ask(resource, 'list', { limit: 40 });
    lab.ask(resource, 'delete', { object: 99 });
    const second = lab.ask(resource, 'list', { limit: 40, continue: first.next });
    const third = lab.ask(resource, 'list', { limit: 40, continue: second.next });
    const page = { status: 200, source, revision, view: first.view };
    expect([first, second, third]).toMatchObject([
      { ...page, items: 40, next: { offset: 40, keys: 100, revision } },
      { ...page, items: 40, next: { offset: 80 } },
      { ...page, items: 20, next: null },
    ]);
  });

  test('a limit that the list just fills needs no second page', () => {
    const lab = labOf();
    expect(lab.ask('secrets', 'list', { limit: 100 })).toMatchObject({ items: 100, next: null });
    expect(lab.ask('secrets', 'list', { limit: 99 }).next).toMatchObject({ offset: 99 });
  });

  test('the cache ignores the limit of a list at "0", and etcd does not', () => {
    const lab = labOf();
    expect(lab.ask('pods', 'list', { ...ANY, limit: 10 })).toMatchObject({ items: 100, next: null });
    expect(lab.ask('secrets', 'list', { ...ANY, limit: 10 }).items).toBe(10);
  });

  test('etcd scans a namespace, a single key, or batches that double until the page is full', () => {
    const lab = labOf();
    const selected = { resource: 'secrets', labelSelector: 'a=b', matches: 0.2 };
    const { request } = lab.ask({ resource: 'secrets', namespace: 'a' }, 'list');
    lab.ask({ ...WEB, resource: 'secrets' }, 'list');
    lab.ask('secrets', 'get');
    lab.ask(selected, 'list', { limit: 5 });
    expect(lab.all('scan').map(({ objects }) => objects)).toEqual([25, 1, 1, 5 + 10 + 20]);
    expect(lab.all('scan')[0]).toEqual({
      kind: 'scan',
      at: 0,
      store: 'core',
      server: 0,
      resource: 'secrets',
      objects: 25,
      collection: 100,
      request,
    });
  });
});

describe('an exact list', () => {
  test.each([
    ['1.33', 'etcd'],
    ['1.34', 'cache'],
  ])('on %s shows the past, from %s', (version, source) => {
    const lab = labOf({ version });
    const revision = lab.write('pods', 0);
    lab.ask('pods', 'delete', { object: 1 });
    expect(lab.ask('pods', 'list', exactly(revision))).toMatchObject({ source, revision, items: 100 });
  });

  test('from before the oldest snapshot goes to etcd', () => {
    expect(labOf().ask('pods', 'list', exactly(START - 1))).toMatchObject({ status: 200, source: 'etcd' });
  });

  test('is served at the compacted revision, and has expired before it', () => {
    const lab = labOf();
    lab.compact('etcd');
    expect(lab.ask('secrets', 'list', exactly(START + 2)).status).toBe(200);
    const expired = lab.ask('secrets', 'list', exactly(START + 1));
    expect(expired).toMatchObject({ status: 410, cause: 'expired', source: 'etcd' });
    expect(took(expired)).toBe(READ + 1000);
    expect(lab.ask('secrets', 'list', { resourceVersion: START }).status).toBe(200);
  });

  test("leaves the snapshots 15 s after an apiserver's compaction", () => {
    const lab = labOf({ flags: { 'etcd-compaction-interval': '24h' } });
    lab.compact('apiserver');
    lab.until(14.9);
    expect(lab.ask('pods', 'list', exactly(START))).toMatchObject({ status: 200, source: 'cache' });
    lab.until(15);
    expect(lab.ask('pods', 'list', exactly(START))).toMatchObject({ status: 410, source: 'etcd' });
  });

  test.each([
    ['1.33', exactly(START + 1), 200, ''],
    ['1.33', exactly(START + 2), 500, ''],
    ['1.34', exactly(START + 2), 504, 'version-too-large'],
    ['1.33', { resourceVersion: START + 1 }, 200, ''],
    ['1.33', { resourceVersion: START + 2 }, 504, 'version-too-large'],
  ])('on %s, etcd answers %o with %d', (version, options, status, cause) => {
    const answer = labOf({ version }).ask('secrets', 'list', options);
    expect(answer).toMatchObject({ status, cause, retryAfter: 0, source: 'etcd' });
  });

  test('with a limit and no match, one name in a namespace is read at the latest revision', () => {
    const lab = labOf();
    const options = { resourceVersion: START, limit: 5 };
    expect(lab.ask(WEB, 'list', options)).toMatchObject({ source: 'etcd', revision: START + 1 });
    expect(lab.ask({ ...WEB, namespace: '' }, 'list', options)).toMatchObject({
      source: 'cache',
      revision: START,
    });
  });
});

test('invalid options get 422, and a version beside a continue token 400', () => {
  const lab = labOf();
  const { next } = lab.ask('pods', 'list', { limit: 1 });
  expect(lab.ask('pods', 'list', { match: 'Exact' })).toMatchObject({ status: 422, source: 'none' });
  expect(lab.ask('pods', 'list', { resourceVersion: START, continue: next }).status).toBe(400);
});

test('a failing conversion fails reads from etcd, of that resource alone', () => {
  const lab = labOf();
  lab.impose({ type: 'failing-conversion', resource: WIDGETS, seconds: 5 });
  expect(lab.ask(WIDGETS, 'get')).toMatchObject({ status: 500, cause: 'conversion', source: 'etcd' });
  expect(lab.ask('pods', 'get').status).toBe(200);
});

test.each([
  ['dead', 3],
  ['no-quorum', 2],
] as const)('a read of an etcd that is %s for 2 s hangs for %d s', (mode, end) => {
  const lab = labOf();
  lab.outage(2, mode);
  expect(took(lab.ask('pods', 'list', ANY))).toEqual(about(POD_LIST));
  const answer = lab.ask('pods', 'get');
  expect([answer.status, answer.at]).toEqual([200, about(end * SECOND + rangeWork(10_000, 1) + 1000)]);
});

describe('a cold cache', () => {
  test.each([
    ['1.32', 1],
    ['1.33', 6],
  ])('on %s answers 429 with Retry-After %d after 30 s', (version, retryAfter) => {
    const lab = labOf({ version });
    lab.until(20);
    lab.chill('pods', 60);
    lab.until(50);
    expect(lab.ask('pods', 'list', ANY)).toMatchObject({ status: 429, cause: 'cache-warming', retryAfter });
    expect(lab.ask('pods', 'list', { ...ANY, limit: 500 })).toMatchObject({ status: 200, source: 'etcd' });
    const selected = { resource: 'pods', labelSelector: 'a=b' };
    expect(lab.ask(selected, 'list', { ...ANY, limit: 500 }).status).toBe(429);
  });

  test('on 1.30 holds a list at a version until it is warm', () => {
    const lab = labOf({ version: '1.30' });
    lab.chill('pods', 9);
    const answer = lab.ask('pods', 'list', { resourceVersion: START });
    expect(answer).toMatchObject({
      status: 200,
      source: 'cache',
      at: about(10 * SECOND + workOf(FIELDS.decode) + REQUEST + workOf(FIELDS.protobuf.wholeList.plain)),
    });
  });
});
