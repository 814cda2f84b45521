import { expect, test } from 'vitest';
import { SECOND } from '../kernel/units.ts';
import { about, labOf, START, WIDGETS } from './testing/lab.ts';
import { FIELDS, rangeWork, workOf } from './testing/work.ts';

test('a cache turns cold at once, and a second later closes its watches and reads its collection', () => {
  const lab = labOf();
  lab.watch('pods');
  lab.until(1);
  lab.chill('pods');
  lab.write('pods', 0);
  lab.until(3);
  expect(lab.all('cache')).toEqual([
    { kind: 'cache', server: 0, resource: 'pods', state: 'cold', at: SECOND },
    {
      kind: 'cache',
      server: 0,
      resource: 'pods',
      state: 'warm',
      at: about(2 * SECOND + rangeWork() + workOf(FIELDS.decode)),
    },
  ]);
  expect(lab.all('scan')).toMatchObject([{ at: 2 * SECOND, resource: 'pods', objects: 100, request: null }]);
  expect(lab.all('watch-end')).toMatchObject([{ at: 2 * SECOND, how: 'closed', status: 0 }]);
  expect(lab.all('watch-event')).toEqual([]);
});

test('a large fill walks the keys that are left once for each batch of 10,000', () => {
  // The heap has room for the new objects, so that no page is touched for the first time.
  const lab = labOf({
    resources: { pods: { objects: 30_000, objectSize: 1 } },
    apiServers: { env: { GOGC: 400 } },
  });
  lab.chill('pods');
  lab.until(2);
  const reading = rangeWork(30_000, 30_000 + 20_000 + 10_000);
  expect(lab.all('cache')[1].at).toEqual(about(SECOND + reading + workOf(FIELDS.decode, 30_000, 1)));
});

test('a slow fill reads at the revision at which it began, and then catches up', () => {
  const lab = labOf();
  lab.chill('pods', 5);
  lab.until(3);
  const revision = lab.write('pods', 7);
  lab.until(7);
  expect(lab.cacheLog('pods')).toEqual(['0 cold', '6 warm']);
  expect(lab.ask('pods', 'get', { resourceVersion: 0 }).revision).toBe(revision);
  expect(lab.objectsSent(lab.watch('pods', { resourceVersion: START + 1 }))).toEqual([7]);
  expect(lab.seen('watch-end', lab.watch('pods'))).toMatchObject([{ status: 410 }]);
});

test('a second re-initialization abandons the first fill, and keeps the later of their ends', () => {
  const lab = labOf();
  lab.chill('pods', 9);
  lab.until(2);
  lab.chill('pods', 1);
  lab.until(20);
  expect(lab.cacheLog('pods')).toEqual(['0 cold', '10 warm']);
});

test.each([
  ['its own revision', 0, ['0 cold', '3 warm']],
  ['a later one', 1, ['0 cold', '3 fill-failed', '4 warm']],
])('a fill during which etcd compacts to %s', (_, writes, log) => {
  const lab = labOf();
  lab.chill('pods', 2);
  lab.until(2);
  if (writes > 0) lab.writeOther();
  lab.inject({ type: 'compact', store: 'core' });
  lab.until(6);
  expect(lab.cacheLog('pods')).toEqual(log);
});

test.each([
  ['dead', 5],
  ['no-quorum', 4.5],
] as const)('a fill waits for an etcd that is %s, until %d s', (mode, end) => {
  const lab = labOf();
  lab.outage(4.5, mode);
  lab.chill('pods');
  lab.until(7);
  expect(lab.cacheLog('pods')).toEqual(['0 cold', `${end} warm`]);
  expect(lab.all('scan')).toHaveLength(1);
});

test('a fill that is under way is not begun again when etcd comes back', () => {
  const lab = labOf();
  lab.chill('pods', 5);
  lab.until(2);
  lab.outage(1);
  lab.until(7);
  expect(lab.all('scan')).toHaveLength(1);
});

test.each([
  ['1.33', 'ConcurrentWatchObjectDecode=true,WatchListClient=true,WatchList=true', '11 warm'],
  ['1.34', 'ConcurrentWatchObjectDecode=true', '11 warm'],
  ['1.34', 'ConcurrentWatchObjectDecode=true,WatchListClient=true', '2 warm'],
  ['1.35', 'ConcurrentWatchObjectDecode=true', '2 warm'],
  ['1.36', '', '11 warm'],
  ['1.37', '', '2 warm'],
  ['1.37', 'WatchList=false', '11 warm'],
])('on %s with gates "%s", a hundred conversions of 100 ms end as %s', (version, gates, end) => {
  const lab = labOf({ version, gates, resources: { [WIDGETS]: { objects: 100, conversionTime: '100ms' } } });
  lab.chill(WIDGETS);
  lab.until(12);
  expect(lab.cacheLog(WIDGETS)).toEqual(['0 cold', end]);
});

test('a failing conversion ends each fill at its first page', () => {
  const lab = labOf({ resources: { [WIDGETS]: { objects: 25_000, objectSize: 1 } } });
  lab.inject({ type: 'failing-conversion', resource: WIDGETS, seconds: 2.5 });
  lab.until(5);
  expect(lab.all('scan').map(({ objects }) => objects)).toEqual([10_000, 10_000, 25_000]);
  expect(lab.cacheLog(WIDGETS)).toEqual(['0 cold', '1 fill-failed', '2 fill-failed', '4.2 warm']);
});

test('a resource with no cache has none to re-initialize', () => {
  const lab = labOf();
  lab.watch('secrets');
  lab.chill('secrets');
  lab.until(3);
  expect([...lab.all('cache'), ...lab.all('watch-end')]).toEqual([]);
});

test('a fill mends a stalled etcd watch', () => {
  const lab = labOf();
  lab.cacheOf('pods')!.etcdWatchStalled = true;
  lab.chill('pods');
  lab.until(2);
  const revision = lab.write('pods', 0);
  expect(lab.ask('pods', 'get', { resourceVersion: 0 }).revision).toBe(revision);
});
