import { expect, test } from 'vitest';
import { behaviorOf, gatesOf, releaseOf, type ReleaseName } from '../versions.ts';
import type { LevelConfig } from './config.ts';
import { parseRequest } from './request-url.ts';
import { poolConfig } from './testing/fixtures.ts';
import { estimateWork, isInterested, ONE_SEAT, UNCOUNTED, widestList, type WorkRequest } from './work.ts';

const large = poolConfig({ shares: 1000 }).levels.at(-1)!;
const behavior = (name: ReleaseName, etcdCapable = true) =>
  behaviorOf(releaseOf(name), gatesOf(releaseOf(name)), etcdCapable);
const request = (query: string, known: Partial<WorkRequest> = {}) => ({
  ...parseRequest('GET', `/api/v1/pods?${query}`).options,
  objects: 300,
  objectBytes: 10_000,
  watchers: 0,
  ...known,
});

test.each([
  ['queue', 0, 1, 1, 1],
  ['queue', 21, 1, 4, 4],
  ['queue', 47, 8, 5, 5],
  ['queue', 245, 6, 10, 37],
  ['queue', 1000, 1, 10, 100],
  ['reject', 2, 0, 10, 100],
  ['exempt', 0, 0, 10, 100],
] as const)(
  'a %s level of %i seats and a hand of %i caps a list at %i, and from 1.34 at %i',
  (type, nominal, handSize, ...caps) => {
    const level: LevelConfig = { ...large, type, nominal, handSize };
    const behaviors = [behavior('1.33'), behavior('1.34')];
    const huge = request('continue=x', { objects: 1e6 });
    expect(behaviors.map((one) => widestList(one, level))).toEqual(caps);
    expect(behaviors.map((one) => estimateWork(one, level, huge).initialSeats)).toEqual(caps);
  },
);

test.each([
  ['1.33', 'continue=x', { objects: UNCOUNTED }, 1],
  ['1.34', 'continue=x&fieldSelector=metadata.name=p', { objects: UNCOUNTED, objectBytes: 0 }, 1],
  ['1.33', 'limit=x', { objects: UNCOUNTED }, 10],
  ['1.33', '', {}, 3],
  ['1.33', '', { objects: 301 }, 4],
  ['1.33', 'resourceVersion=5', {}, 3],
  ['1.33', 'continue=x', {}, 6],
  ['1.33', 'continue=x&limit=500', {}, 6],
  ['1.33', 'continue=x&limit=100&labelSelector=a', {}, 4],
  ['1.33', 'limit=50&resourceVersion=0', {}, 3],
  ['1.30', 'resourceVersion=5', {}, 3],
  ['1.32', 'watch=1&sendInitialEvents=true&continue=x', {}, 3],
  ['1.33', 'watch=1&sendInitialEvents=true', {}, 1],
  ['1.34', 'watch=1&sendInitialEvents=true&resourceVersion=5', {}, 10],
  ['1.34', 'limit=20', {}, 2],
  ['1.34', 'limit=21', {}, 3],
  ['1.34', 'limit=20&labelSelector=a', {}, 2],
  ['1.34', 'continue=x&limit=20', {}, 2],
  ['1.34', 'continue=x&limit=20&labelSelector=a', { objects: 301 }, 15],
  ['1.34', 'continue=x&limit=200&labelSelector=a', {}, 20],
  ['1.34', 'fieldSelector=metadata.name=p', { objectBytes: 0 }, 10],
  ['1.34', 'continue=x&fieldSelector=metadata.name=p', { objectBytes: 0 }, 15],
] as const)(
  'on %s, of 300 objects of 10 kB, ?%s with %j takes %i seats',
  (name, query, known, initialSeats) => {
    expect(estimateWork(behavior(name), large, request(query, known))).toEqual({ ...ONE_SEAT, initialSeats });
  },
);

test('with an etcd that is too old, only a list with no version is priced as read from it', () => {
  const seats = (query: string) => estimateWork(behavior('1.33', false), large, request(query)).initialSeats;
  expect(['', 'resourceVersion=0'].map(seats)).toEqual([6, 3]);
});

test.each([
  [9, 1000, 0, 0],
  [10, 1000, 1, 5000],
  [11, 1000, 2, 5000],
  [250, 1000, 10, 12_500],
  [100, 20, 3, 16_667],
])(
  '%i watchers, in a level of %i seats, cost a write %i final seats for %i µs',
  (watchers, nominal, finalSeats, additionalLatency) => {
    for (const verb of ['create', 'update', 'patch', 'delete']) {
      expect(estimateWork(behavior('1.34'), { ...large, nominal }, request('', { verb, watchers }))).toEqual({
        initialSeats: 1,
        finalSeats,
        additionalLatency,
      });
    }
  },
);

test.each([
  [{ verb: 'get' }, 0],
  [{ verb: 'deletecollection' }, 0],
  [{ verb: 'create', resource: 'serviceaccounts' }, 5],
  [{ verb: 'create', subresource: 'token' }, 5],
])('with 50 watchers, %j takes one seat and %i final ones', (known, finalSeats) => {
  expect(estimateWork(behavior('1.34'), large, request('', { ...known, watchers: 50 }))).toMatchObject({
    initialSeats: 1,
    finalSeats,
  });
});

test('with APF off a list takes one slot', () => {
  expect(estimateWork(behavior('1.34'), { ...large, type: 'counter' }, request(''))).toEqual(ONE_SEAT);
});

test.each([
  [{ namespace: '', name: '' }, true],
  [{ name: '' }, true],
  [{}, true],
  [{ namespace: 'b', name: '' }, false],
  [{ namespace: 'b' }, false],
  [{ name: 'other' }, false],
  [{ resource: 'configmaps' }, false],
])('a watch with %j counts for a write to the secret a/s, whatever node it pins: %s', (watch, counts) => {
  const write = {
    verb: 'update',
    apiGroup: '',
    resource: 'secrets',
    subresource: '',
    namespace: 'a',
    name: 's',
  };
  expect(isInterested({ ...write, ...watch }, 'node-1', write)).toBe(counts);
});
