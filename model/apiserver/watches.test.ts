import { describe, expect, test } from 'vitest';
import { SECOND } from '../kernel/units.ts';
import { UNSET } from '../protocol.ts';
import { about, GADGETS, labOf, START, took } from './testing/lab.ts';
import { BYTES, FIELDS, REQUEST, workOf } from './testing/work.ts';

const STREAMING = {
  resourceVersion: UNSET,
  sendInitialEvents: true,
  match: 'NotOlderThan',
  bookmarks: true,
} as const;

describe.each([
  ['pods', 'cache'],
  ['secrets', 'etcd'],
  [GADGETS, 'backend'],
])('a watch of %s', (resource, source) => {
  test('from a version is sent what it missed, then what follows, and no initial events', () => {
    const lab = labOf();
    const [revision] = [1, 2, 3].map((object) => lab.write(resource, object));
    const answer = lab.ask(resource, 'watch', { resourceVersion: revision });
    lab.write(resource, 4);
    expect(answer).toMatchObject({ status: 200, source, revision, at: 1000 });
    expect(lab.objectsSent(answer.request)).toEqual([2, 3, 4]);
    expect([...lab.all('initial-events'), ...lab.all('scan')]).toEqual([]);
  });

  test.each([0, UNSET])('from version %d begins with the current state', (resourceVersion) => {
    const lab = labOf({ version: '1.33' });
    const { revision } = lab.ask(resource, 'delete', { object: 0 });
    const watch = lab.watch(resource, { resourceVersion, bookmarks: true });
    expect(lab.seen('initial-events', watch)).toMatchObject([{ revision, view: { count: 99 } }]);
    expect([...lab.objectsSent(watch), ...lab.all('bookmark')]).toEqual([]);
  });

  test('from the future is silent until that version has passed', () => {
    const lab = labOf();
    const watch = lab.watch(resource, { resourceVersion: START + 3 });
    for (const object of [2, 3, 4]) lab.write(resource, object);
    expect(lab.objectsSent(watch)).toEqual([4]);
  });

  test('is sent only what it selects, from history and live', () => {
    const lab = labOf();
    for (const object of [0, 1]) lab.write(resource, object);
    const watch = lab.watch({ resource, labelSelector: 'a=b', matches: 0.5 });
    for (const object of [2, 3]) lab.write(resource, object);
    expect(lab.objectsSent(watch)).toEqual([1, 3]);
  });

  test('gives back its seat once it is open', () => {
    const lab = labOf();
    lab.watch({ resource, user: 'alice' });
    expect(lab.level('global-default').seatsInUse).toBe(0);
  });
});

test('a watch from before the ring is answered 200, and ends with an error of 410', () => {
  const lab = labOf();
  const answer = lab.ask({ resource: 'pods', user: 'alice' }, 'watch', { resourceVersion: START - 1 });
  expect(answer).toMatchObject({ status: 200, source: 'none', server: 0 });
  expect(lab.all('watch-end')).toMatchObject([
    { how: 'error', status: 410, cause: 'expired', at: answer.at },
  ]);
  expect(lab.level('global-default').seatsInUse).toBe(0);
});

test('etcd resumes a watch only if the next revision has not been compacted away', () => {
  const lab = labOf();
  lab.compact('etcd');
  const ends = [START + 1, START].map((resourceVersion) =>
    lab.seen('watch-end', lab.watch('secrets', { resourceVersion })),
  );
  expect(ends).toMatchObject([[], [{ how: 'error', status: 410, cause: 'expired' }]]);
});

test('initial events from the cache cost their encoding', () => {
  const lab = labOf({ version: '1.33' });
  expect(took(lab.ask('pods', 'watch', { resourceVersion: 0 }))).toEqual(
    about(REQUEST + workOf(FIELDS.protobuf.events.plain)),
  );
});

test('initial events from etcd cost a scan of the range, and its decoding', () => {
  const lab = labOf();
  lab.until(1);
  const asker = { resource: 'secrets', namespace: 'a', labelSelector: 'a=b', matches: 0.2 };
  const answer = lab.ask(asker, 'watch');
  expect(lab.all('scan')).toMatchObject([{ objects: 25, request: answer.request }]);
  expect(took(answer)).toEqual(about(1000 + workOf(BYTES.decode, 25)));
});

test('a watch that waits for etcd holds no seat, and opens at the next dial after etcd is back', () => {
  const lab = labOf();
  lab.outage(2);
  const request = lab.send({ resource: 'secrets', user: 'alice' }, 'watch', { resourceVersion: START });
  expect(lab.level('global-default').seatsInUse).toBe(0);
  expect(lab.answer(request)).toMatchObject({ status: 200, at: 3 * SECOND + 1000 });
});

test('on 1.30 a cold cache blocks a watch, which keeps its seat', () => {
  const lab = labOf({ version: '1.30' });
  lab.chill('pods', 4);
  const request = lab.send({ resource: 'pods', user: 'alice' }, 'watch', { resourceVersion: START + 1 });
  lab.until(4.9);
  expect(lab.level('global-default').seatsInUse).toBe(1);
  expect(lab.answer(request)).toMatchObject({ status: 200, source: 'cache' });
  expect(lab.all('watch-end')).toEqual([]);
});

describe('a streaming list', () => {
  test("shows etcd's current revision, and its closing bookmark is part of the initial events", () => {
    const lab = labOf();
    const watch = lab.watch('pods', STREAMING);
    expect(lab.seen('initial-events', watch)).toMatchObject([{ revision: START + 1, view: { count: 100 } }]);
    expect(lab.all('bookmark')).toEqual([]);
  });

  test.each(['pods', 'secrets'])('of %s at an old version begins with the current state', (resource) => {
    const lab = labOf();
    lab.write(resource, 0);
    const revision = lab.write(resource, 1);
    lab.watch(resource, { ...STREAMING, resourceVersion: 5 });
    lab.watch(resource, { ...STREAMING, resourceVersion: revision });
    expect(lab.all('initial-events')).toMatchObject([{ revision }, { revision }]);
  });

  test.each([
    ['pods', 3 * SECOND + 1000],
    ['secrets', 1000 + workOf(BYTES.decode)],
  ])('of %s from the future ends with an error of 504 after %d µs', (resource, time) => {
    const lab = labOf();
    lab.watch(resource, { ...STREAMING, resourceVersion: START + 2 });
    expect(lab.all('watch-end')).toMatchObject([
      { how: 'error', status: 504, cause: 'version-too-large', at: about(time) },
    ]);
  });

  test('with WatchList on, a plain watch from the current state gets a bookmark after it, if it takes any', () => {
    const lab = labOf();
    const bookmarks = (options: object) => lab.seen('bookmark', lab.watch('pods', options));
    expect(bookmarks({ resourceVersion: 0, bookmarks: true })).toMatchObject([{ revision: START }]);
    expect(bookmarks({ resourceVersion: 0 })).toEqual([]);
    expect(bookmarks({ bookmarks: true })).toEqual([]);
  });

  test.each([
    ['1.34', true, [{ how: 'error', status: 500, cause: '', at: 1000 }]],
    ['1.34', false, []],
    ['1.30', true, []],
  ])('on %s with bookmarks %s, an etcd that reports no progress gives %j', (version, bookmarks, ends) => {
    const lab = labOf({ version, gates: 'WatchList=true', etcd: { version: '3.5.12' } });
    lab.watch('pods', { ...STREAMING, resourceVersion: 0, bookmarks });
    expect(lab.all('watch-end')).toMatchObject(ends);
  });
});
