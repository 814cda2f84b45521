import { describe, expect, test } from 'vitest';
import { KIB, MIB, SECOND } from '../kernel/units.ts';
import { about, BACKEND, GADGETS, labOf, START, took, WIDGETS } from './testing/lab.ts';
import { amountFor, SERVER_COST, STORE_COST } from './costs.ts';
import { CUSTOM, FIELDS, READ, workOf } from './testing/work.ts';

const ON_A_MEMBER = amountFor(STORE_COST.write, 10_000);
/** The round trip; the server's work; the WAL's sync of 10 kB; three members. */
const UPDATE = 1000 + workOf(FIELDS.update, 1) + (2000 + 40) + 3 * ON_A_MEMBER;

test.each([
  ['create', {}, 201, 'added', 100],
  ['update', { object: 7 }, 200, 'modified', 7],
  ['patch', { object: 7 }, 200, 'modified', 7],
  ['delete', { object: 7 }, 200, 'deleted', 7],
] as const)('a %s takes the next revision', (verb, options, status, type, object) => {
  const lab = labOf();
  const { at, ...answer } = lab.ask('pods', verb, options);
  const revision = START + 2;
  expect(answer).toMatchObject({ status, source: 'etcd', revision });
  expect(lab.all('commit')).toMatchObject([
    { at, store: 'core', resource: 'pods', revision, type, object, bytes: 10_000, edit: true },
  ]);
});

test("an aggregated server's write takes a revision of its own store", () => {
  const lab = labOf();
  lab.write('pods', 0);
  expect(lab.ask(GADGETS, 'update')).toMatchObject({ status: 200, source: 'backend', revision: START + 2 });
  expect(lab.all('commit')[1].store).toBe(BACKEND);
});

test("a reconciler's write is no edit", () => {
  const lab = labOf();
  lab.answer(lab.sendFrom({ purpose: 'reconcile' }, 'patch'));
  expect(lab.all('commit')).toMatchObject([{ edit: false }]);
});

test('a write that changes nothing costs a read, and commits nothing', () => {
  const lab = labOf();
  const answer = lab.ask('pods', 'update', { unchanged: true });
  expect(answer).toMatchObject({
    status: 200,
    source: 'etcd',
    revision: 0,
    at: about(1000 + workOf(FIELDS.update, 1) + READ),
  });
  expect(lab.all('commit')).toEqual([]);
});

test.each(['update', 'patch', 'delete'] as const)('a %s of what is not there gets 404', (verb) => {
  const lab = labOf();
  expect(lab.ask('pods', verb, { object: 100 })).toMatchObject({ status: 404, source: 'etcd' });
  expect(lab.ask('events', verb).status).toBe(404);
  expect(lab.all('commit')).toEqual([]);
});

test('an object that its writer names, such as a lease, is made by an update but not deleted twice', () => {
  const lab = labOf();
  const web = { resource: 'pods', namespace: 'a', fieldSelector: 'metadata.name=web' };
  const verbs = ['delete', 'delete', 'update'] as const;
  expect(verbs.map((verb) => lab.ask(web, verb).status)).toEqual([200, 404, 200]);
  expect(lab.all('commit').map(({ type }) => type)).toEqual(['deleted', 'added']);
});

test('an object keeps the size of its last write, and the store accounts for it', () => {
  const lab = labOf();
  const before = lab.world.stores[0].liveBytes;
  const grown = (verb: 'update' | 'delete' | 'create', bytes = 0) => {
    lab.ask('pods', verb, { object: 1, bytes });
    return lab.world.stores[0].liveBytes - before;
  };
  expect([grown('update', 30_000), grown('update'), grown('update', 500), grown('delete')]).toEqual([
    20_000, 0, -9500, -10_256,
  ]);
  expect(grown('create')).toBe(0);
  expect(lab.all('commit').map(({ bytes }) => bytes)).toEqual([30_000, 10_000, 500, 500, 10_000]);
});

describe('how long it takes', () => {
  test.each([
    ['three members', {}, UPDATE],
    ['five members', { etcd: { members: 5 } }, UPDATE + 2 * ON_A_MEMBER],
    ['a slower disk', { etcd: { disk: { fsync: '10ms' } } }, UPDATE + 8000],
    [
      'a conversion webhook',
      { resources: { [WIDGETS]: { objectSize: 10_000, conversionTime: '7ms' } } },
      UPDATE + 7000,
    ],
  ])('with %s', (_, options, time) => {
    const lab = labOf(options);
    lab.until(0.5);
    const asCustom = workOf(CUSTOM.update, 1) - workOf(FIELDS.update, 1);
    expect(took(lab.ask(WIDGETS, 'update'))).toEqual(about(time + asCustom));
  });

  test('a delete costs the server as much, but has no body to sync', () => {
    expect(took(labOf().ask('pods', 'delete'))).toEqual(
      about(1000 + workOf(FIELDS.update, 1) + 2000 + 3 * STORE_COST.write[0]),
    );
  });

  test('a slow disk sets the least that a sync takes', () => {
    const lab = labOf();
    lab.inject({ type: 'slow-disk', store: 'core', fsyncMilliseconds: 300, seconds: 5 });
    expect(took(lab.ask('pods', 'update'))).toEqual(about(UPDATE + 298_000));
    expect(lab.all('election')).toEqual([]);
  });

  test('reads and writes wait for a defragmentation, which is over when its fault is', () => {
    const lab = labOf();
    lab.inject({ type: 'defragment', store: 'core' });
    const [read, write] = [lab.send('pods', 'get'), lab.send('pods', 'update')].map((sent) =>
      lab.answer(sent),
    );
    const { at } = lab.all('fault')[1];
    expect(at).toBeGreaterThan(100_000);
    expect(read.at).toBe(at + 1000);
    expect(write.at - at).toBeCloseTo(UPDATE - 2000, -2);
  });
});

describe('size limits', () => {
  const SMALL = { etcd: { flags: { 'max-request-bytes': MIB } } };
  test.each([
    ['pods', MIB, 200, '', 'etcd'],
    ['pods', MIB + 1, 500, 'etcd-too-large', 'etcd'],
    ['pods', MIB + 512 * KIB + 1, 500, 'grpc-receive-limit', 'etcd'],
    ['pods', 2 * MIB + 1, 500, 'grpc-send-limit', 'none'],
    ['pods', 3 * MIB, 500, 'grpc-send-limit', 'none'],
    ['pods', 3 * MIB + 1, 413, 'body-limit', 'none'],
    ['secrets', MIB, 200, '', 'etcd'],
    ['secrets', MIB + 1, 422, '', 'none'],
    ['configmaps', MIB + 1, 422, '', 'none'],
    ['secrets', 3 * MIB + 1, 413, 'body-limit', 'none'],
    [GADGETS, 2 * MIB, 500, 'etcd-too-large', 'backend'],
  ])('%s of %d bytes get %d %s', (resource, bytes, status, cause, source) => {
    const lab = labOf({ ...SMALL, resources: { configmaps: {} } });
    expect(lab.ask(resource, 'update', { bytes })).toMatchObject({ status, cause, source });
    expect(lab.all('commit')).toHaveLength(status === 200 ? 1 : 0);
  });

  test('a refusal costs the server a write, and does not need etcd', () => {
    const lab = labOf();
    lab.outage(10);
    expect(took(lab.ask('pods', 'create', { bytes: 4 * MIB }))).toBe(
      workOf(SERVER_COST.request, 1) + workOf(FIELDS.update, 1, 0),
    );
  });
});

describe('the quota', () => {
  const nearlyFull = () => {
    const { fileBytes } = labOf().all('store-size')[0];
    const quotaBytes = fileBytes + 100_000;
    return { fileBytes, quotaBytes, lab: labOf({ etcd: { flags: { 'quota-backend-bytes': quotaBytes } } }) };
  };

  test('the write that would reach it raises the alarm, once, and then only reads and deletes work', () => {
    const { lab, fileBytes, quotaBytes } = nearlyFull();
    const refused = lab.ask('pods', 'create', { bytes: 100_000 });
    expect(refused).toMatchObject({ status: 500, cause: 'no-space', source: 'etcd' });
    expect(lab.ask('pods', 'update', { bytes: 100_000 }).cause).toBe('no-space');
    expect(lab.ask('pods', 'update', { bytes: 1 }).cause).toBe('no-space');
    expect([lab.ask('pods', 'delete').status, lab.ask('pods', 'get').status]).toEqual([200, 200]);
    expect(lab.all('alarm')).toEqual([
      { kind: 'alarm', at: refused.at, store: 'core', fileBytes, quotaBytes },
    ]);
  });

  test('under the alarm, a new event that needs a lease fails before anything is stored', () => {
    const { lab } = nearlyFull();
    expect(lab.ask('events', 'create', { bytes: 100_000 })).toMatchObject({ status: 500, source: 'etcd' });
    expect(lab.ask('events', 'create')).toMatchObject({ cause: 'no-space', source: 'none' });
    expect(lab.ask('events', 'update')).toMatchObject({ cause: 'no-space', source: 'etcd' });
    expect(lab.ask('pods', 'create')).toMatchObject({ cause: 'no-space', source: 'etcd' });
  });

  test('an event that can share a lease fails in etcd', () => {
    const { lab } = nearlyFull();
    lab.ask('events', 'create');
    lab.ask('pods', 'create', { bytes: 100_000 });
    expect(lab.ask('events', 'create')).toMatchObject({ cause: 'no-space', source: 'etcd' });
  });
});

describe('when etcd is in trouble', () => {
  const LOST = { status: 500, cause: 'etcd-timeout', source: 'etcd' };

  test('a write waits for a dead etcd, and is applied at the next dial after it is back', () => {
    const lab = labOf();
    lab.outage(2);
    expect(lab.ask('pods', 'update')).toMatchObject({ status: 200, at: about(3 * SECOND + UPDATE) });
  });

  test('a write sent without quorum is lost, even if quorum returns at once', () => {
    const lab = labOf();
    lab.until(1);
    lab.outage(0.001, 'no-quorum');
    expect(lab.ask('pods', 'update')).toMatchObject({ ...LOST, at: 8 * SECOND });
    expect(lab.all('commit')).toEqual([]);
  });

  test.each([
    { type: 'etcd-outage', store: 'core', mode: 'dead', seconds: 1 },
    { type: 'etcd-outage', store: 'core', mode: 'no-quorum', seconds: 1 },
    { type: 'etcd-leader-change', store: 'core' },
  ] as const)('a write in flight is lost to %o, and hangs for 7 s in all', (command) => {
    const lab = labOf();
    const request = lab.send('pods', 'update');
    lab.inject(command);
    expect(lab.answer(request)).toMatchObject({ ...LOST, at: 7 * SECOND });
    expect(lab.all('commit')).toEqual([]);
  });

  test('writes are lost until the very moment at which there is a new leader', () => {
    const lab = labOf();
    lab.inject({ type: 'etcd-leader-change', store: 'core' });
    lab.wait(lab.all('election')[0].silence + 2 * 2000 - 1);
    const early = lab.send('pods', 'update');
    lab.wait(1);
    expect([lab.ask('pods', 'update').status, lab.answer(early).status]).toEqual([200, 500]);
  });

  test('a stalled sync costs one election, however many writes wait for it', () => {
    const lab = labOf();
    const { patience } = lab.world.stores[0];
    lab.until(1);
    lab.inject({ type: 'slow-disk', store: 'core', fsyncMilliseconds: 3000, seconds: 0.5 });
    const requests = [0, 1, 2].map(() => lab.send('pods', 'update'));
    expect(requests.map((request) => lab.answer(request).cause)).toEqual(Array(3).fill('etcd-timeout'));
    expect(lab.all('election')).toMatchObject([
      { reason: 'slow-wal', at: SECOND + patience, silence: patience },
    ]);
  });

  test('a failing conversion refuses a write before its size is looked at', () => {
    const lab = labOf();
    lab.impose({ type: 'failing-conversion', resource: WIDGETS, seconds: 5 });
    expect(lab.ask(WIDGETS, 'create', { bytes: 2 * MIB })).toMatchObject({
      status: 500,
      cause: 'conversion',
    });
  });
});
