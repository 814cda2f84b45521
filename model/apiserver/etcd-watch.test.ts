import { expect, test } from 'vitest';
import { MILLISECOND } from '../kernel/units.ts';
import { GADGETS, labOf, START } from './testing/lab.ts';

test('a change reaches the cache of every server but one that is cut off', () => {
  const lab = labOf({ servers: 3 });
  lab.inject({ type: 'partition', server: 1, seconds: 1 });
  const revision = lab.write('pods', 0);
  const shown = () =>
    [0, 1, 2].map((process) => lab.answer(lab.sendFrom({ process }, 'get', { resourceVersion: 0 })).revision);
  expect(shown()).toEqual([revision, START, revision]);
  lab.until(1);
  expect(shown()).toEqual([revision, revision, revision]);
});

test.each(['pods', 'secrets'])(
  'a watch of %s is sent, once, what its server missed while cut off',
  (resource) => {
    const lab = labOf();
    const watch = lab.watch(resource);
    lab.write(resource, 1);
    lab.inject({ type: 'partition', server: 0, seconds: 1 });
    for (const object of [2, 3]) lab.write(resource, object);
    expect(lab.objectsSent(watch)).toEqual([1]);
    lab.until(2);
    lab.inject({ type: 'partition', server: 0, seconds: 0.5 });
    lab.until(3);
    expect(lab.objectsSent(watch)).toEqual([1, 2, 3]);
  },
);

test('an aggregated server is not behind the partition from etcd', () => {
  const lab = labOf();
  const watch = lab.watch(GADGETS);
  lab.inject({ type: 'partition', server: 0, seconds: 60 });
  expect(lab.ask(GADGETS, 'update', { object: 4 }).at).toBeLessThan(20 * MILLISECOND);
  expect(lab.objectsSent(watch)).toEqual([4]);
});

const compactedWhileCut = (resource: string, missed: number) => {
  const lab = labOf();
  lab.watch(resource);
  lab.write(resource, 0);
  lab.inject({ type: 'partition', server: 0, seconds: 1 });
  for (let made = 0; made < missed; made++) lab.write(resource, 1);
  lab.inject({ type: 'compact', store: 'core' });
  lab.until(3);
  return lab;
};

test.each(['pods', 'secrets'])(
  'an etcd watch of %s resumes if its next revision is the compacted one',
  (resource) => {
    const lab = compactedWhileCut(resource, 1);
    expect(lab.all('watch-event')).toHaveLength(2);
    expect([...lab.all('watch-end'), ...lab.cacheLog(resource)]).toEqual([]);
  },
);

test('a watch of etcd that missed a compacted revision ends with 410', () => {
  const lab = compactedWhileCut('secrets', 2);
  expect(lab.all('watch-event')).toHaveLength(1);
  expect(lab.all('watch-end')).toMatchObject([{ how: 'error', status: 410, cause: 'expired' }]);
});

test('a cache that missed a compacted revision starts again, and closes its watches with no error', () => {
  const lab = compactedWhileCut('pods', 2);
  expect(lab.cacheLog('pods')).toEqual(['1 cold', '2 warm']);
  expect(lab.all('watch-event')).toHaveLength(1);
  expect(lab.all('watch-end')).toMatchObject([{ how: 'closed', status: 0 }]);
});

test('a watch of etcd that has just opened is not behind, however old the last change', () => {
  const lab = labOf();
  lab.compact('etcd');
  lab.watch('secrets', { resourceVersion: 0 });
  lab.inject({ type: 'partition', server: 0, seconds: 1 });
  lab.until(2);
  expect(lab.all('watch-end')).toEqual([]);
});

test.each([
  ['it is sent again', 10, 12.6],
  ['the loss ends, when a ping has had the connection replaced', 60, 60],
])('a lost packet holds up all later changes until %s', (_, seconds, silence) => {
  const lab = labOf({ etcd: { members: 1 } });
  const watch = lab.watch('pods');
  lab.until(1);
  lab.inject({ type: 'packet-loss', percent: 100, seconds });
  lab.write('pods', 1);
  lab.until(2);
  lab.write('pods', 2);
  lab.until(0.9 + silence);
  expect(lab.objectsSent(watch)).toEqual([]);
  lab.until(1.5 + silence);
  lab.write('pods', 3);
  expect(lab.objectsSent(watch)).toEqual([1, 2, 3]);
});

test('progress does not move a cache that is cut off from etcd', () => {
  const lab = labOf({ etcd: { flags: { 'watch-progress-notify-interval': '1s' } } });
  lab.inject({ type: 'partition', server: 0, seconds: 5 });
  lab.until(2);
  expect(lab.ask('pods', 'get', { resourceVersion: 0 }).revision).toBe(START);
});
