import { expect, test } from 'vitest';
import { UNSET } from '../protocol.ts';
import { behaviorOf, gatesOf, releaseOf, type ReleaseName } from '../versions.ts';
import { exactRevision, isStreamingList, routeRead, type Read } from './routing.ts';

const behavior = (name: ReleaseName, gates = {}, etcdCapable = true) =>
  behaviorOf(releaseOf(name), gatesOf(releaseOf(name), gates), etcdCapable);
const read = (fields: object): Read => ({
  verb: 'list',
  resourceVersion: UNSET,
  match: '',
  limit: 0,
  sendInitialEvents: false,
  continueAt: 0,
  filtered: false,
  singleObject: false,
  ...fields,
});

const WARM = { cached: true, ready: true, revision: 50, hasSnapshot: true };
const COLD = { ...WARM, ready: false };
const RELEASES = [behavior('1.30'), behavior('1.31'), behavior('1.34')];
const routes = (fields: object, cache: typeof WARM) =>
  RELEASES.map((release) => routeRead(release, read(fields), cache)).join(' ');

const [ANY, OLD] = [{ resourceVersion: 0 }, { resourceVersion: 40 }];
const STREAMING = { verb: 'watch', sendInitialEvents: true, match: 'NotOlderThan' };

test.each([
  [{ verb: 'get' }, 'etcd etcd etcd', 'etcd etcd etcd'],
  [{ verb: 'get', ...ANY }, 'cache cache cache', 'etcd etcd etcd'],
  [{ verb: 'get', ...OLD }, 'cache cache cache', 'blocked etcd etcd'],
  [{}, 'etcd cache cache', 'etcd throttled throttled'],
  [{ limit: 5 }, 'etcd cache cache', 'etcd etcd etcd'],
  [{ limit: 5, filtered: true }, 'etcd cache cache', 'etcd throttled throttled'],
  [ANY, 'cache cache cache', 'etcd throttled throttled'],
  [{ ...ANY, limit: 5 }, 'cache cache cache', 'etcd etcd etcd'],
  [{ ...ANY, match: 'NotOlderThan' }, 'cache cache cache', 'etcd throttled throttled'],
  [OLD, 'cache cache cache', 'blocked throttled throttled'],
  [{ ...OLD, match: 'NotOlderThan', limit: 5 }, 'etcd cache cache', 'etcd etcd etcd'],
  [{ ...OLD, match: 'Exact' }, 'etcd etcd cache', 'etcd etcd throttled'],
  [{ ...OLD, limit: 5 }, 'etcd etcd cache', 'etcd etcd etcd'],
  [{ ...OLD, match: 'Exact', singleObject: true }, 'etcd etcd etcd', 'etcd etcd etcd'],
  [{ continueAt: 40, limit: 5, singleObject: true }, 'etcd etcd cache', 'etcd etcd etcd'],
  [{ ...ANY, continueAt: 40, limit: 5 }, 'etcd etcd cache', 'etcd etcd etcd'],
  [{ verb: 'watch' }, 'cache cache cache', 'blocked throttled throttled'],
  [{ verb: 'watch', ...OLD }, 'cache cache cache', 'blocked throttled throttled'],
  [STREAMING, 'invalid invalid cache', 'invalid invalid throttled'],
])('on 1.30, 1.31 and 1.34, %j goes to: %s; and while the cache is cold: %s', (fields, warm, cold) => {
  expect([routes(fields, WARM), routes(fields, COLD)]).toEqual([warm, cold]);
});

test.each(['get', 'list', 'watch'])('a %s of a resource with no cache goes to etcd', (verb) => {
  expect(routes({ verb, ...ANY }, { ...COLD, cached: false })).toBe('etcd etcd etcd');
});

test.each([
  [{ match: 'NotOlderThan' }, 'invalid'],
  [{ ...ANY, match: 'Exact' }, 'invalid'],
  [{ ...OLD, match: 'Exact', continueAt: 40 }, 'invalid'],
  [{ sendInitialEvents: true }, 'invalid'],
  [{ ...OLD, continueAt: 40 }, 'bad-request'],
  [{ ...STREAMING, match: '' }, 'invalid'],
  [{ ...STREAMING, sendInitialEvents: false }, 'invalid'],
  [{ verb: 'get', match: 'Exact' }, 'etcd'],
])('%j is %s, with or without a cache', (fields, route) => {
  for (const cached of [true, false]) {
    expect(routeRead(behavior('1.34'), read(fields), { ...WARM, cached })).toBe(route);
  }
});

test.each([
  [50, false, true, 'etcd'],
  [50, true, false, 'cache'],
  [51, false, true, 'cache'],
  [51, true, false, 'etcd'],
])(
  'an exact list at %d, of a cache at 50 (snapshot: %s, capable etcd: %s), goes to %s',
  (resourceVersion, hasSnapshot, capable, route) => {
    const exact = read({ resourceVersion, match: 'Exact' });
    expect(routeRead(behavior('1.34', {}, capable), exact, { ...WARM, hasSnapshot })).toBe(route);
  },
);

test('a watch with no version goes to etcd under its gate, unless WatchList is on', () => {
  const route = (WatchList: boolean, fields = {}) =>
    routeRead(
      behavior('1.31', { WatchFromStorageWithoutResourceVersion: true, WatchList }),
      read({ verb: 'watch', ...fields }),
      WARM,
    );
  expect([route(false), route(false, ANY), route(true)]).toEqual(['etcd', 'cache', 'cache']);
});

test.each([
  [OLD, 0],
  [{ ...OLD, match: 'Exact' }, 40],
  [{ ...OLD, limit: 5 }, 40],
  [{ limit: 5 }, 0],
  [{ ...OLD, limit: 5, match: 'NotOlderThan' }, 0],
  [{ ...OLD, limit: 5, singleObject: true }, 0],
  [{ ...OLD, match: 'Exact', singleObject: true }, 40],
  [{ continueAt: 30, singleObject: true }, 30],
  [{ ...OLD, verb: 'get', match: 'Exact' }, 0],
])('%j must show exactly revision %d, where 0 is any', (fields, revision) => {
  expect(exactRevision(read(fields))).toBe(revision);
});

test('a plain watch from the current state is a streaming list only with WatchList on', () => {
  const streams = (name: ReleaseName) =>
    [{}, ANY, OLD, { ...OLD, ...STREAMING }].map((fields) => isStreamingList(behavior(name), read(fields)));
  expect(streams('1.33')).toEqual([false, false, false, true]);
  expect(streams('1.34')).toEqual([true, true, false, true]);
});
