import { describe, expect, test } from 'vitest';
import { MIB, SECOND } from '../kernel/units.ts';
import { inSeconds } from '../testing/clusters.ts';
import { about, labOf, START, took, type Lab } from './testing/lab.ts';
import { FIELDS, REQUEST, workOf } from './testing/work.ts';

const times = (count: number) => Array.from({ length: count }, (_, place) => place);

describe('bookmarks', () => {
  const secondsOf = (lab: Lab) => lab.all('bookmark').map((bookmark) => Math.round(inSeconds(bookmark)));

  test('come each minute and 2 s before the timeout, which closes the watch cleanly', () => {
    const lab = labOf();
    lab.watch('pods', { bookmarks: true, timeout: 150 * SECOND });
    const revision = lab.write('pods', 0);
    lab.until(200);
    expect(secondsOf(lab)).toEqual([60, 120, 148]);
    expect(lab.all('bookmark')[0].revision).toBe(revision);
    expect(lab.all('watch-end')).toMatchObject([{ at: 150 * SECOND, how: 'closed', status: 0, cause: '' }]);
  });

  test.each([
    ['one, if the cache stays where the watch began', 'pods', { bookmarks: true }, [60]],
    ['none while the cache is behind it', 'pods', { bookmarks: true, resourceVersion: START + 1 }, []],
    ['none unless it asks', 'pods', {}, []],
    ['none from etcd', 'secrets', { bookmarks: true }, []],
    ['none with a timeout of 2 s', 'pods', { bookmarks: true, timeout: 2 * SECOND }, []],
  ])('a watch gets %s', (_, resource, options, expected) => {
    const lab = labOf();
    lab.watch(resource, { timeout: 150 * SECOND, ...options });
    lab.until(151);
    expect(secondsOf(lab)).toEqual(expected);
    expect(lab.all('watch-end')).toHaveLength(1);
  });

  test('do not overtake events that are still unread', () => {
    const lab = labOf({ clients: [{ name: 'admin', watchEventsPerSecond: 0.01 }] });
    lab.watch('pods', { bookmarks: true });
    lab.write('pods', 0);
    lab.until(130);
    expect(secondsOf(lab)).toEqual([120]);
  });

  test('do not reach a client that is cut off', () => {
    const lab = labOf();
    lab.watch('pods', { bookmarks: true });
    lab.until(50);
    lab.impose({ type: 'partition', client: 'admin', seconds: 20 });
    lab.until(130);
    expect(secondsOf(lab)).toEqual([120]);
  });
});

describe('a slow reader', () => {
  const slowLab = (version = '1.34') =>
    labOf({
      version,
      clients: [{ name: 'slow', watchEventsPerSecond: 4 }],
      resources: { pods: { objects: 300, objectSize: MIB }, secrets: { objects: 300, objectSize: MIB } },
    });

  test('gets its events one at a time and in order, while others get theirs at once', () => {
    const lab = slowLab();
    const [slow, quick] = [lab.watch({ resource: 'pods', user: 'slow' }), lab.watch('pods')];
    lab.until(1);
    for (const object of times(3)) lab.write('pods', object);
    lab.until(3);
    expect(lab.seen('watch-event', slow).map(inSeconds)).toEqual([1.25, 1.5, 1.75]);
    expect(lab.objectsSent(slow)).toEqual([0, 1, 2]);
    expect(lab.seen('watch-event', quick).map(inSeconds)).toEqual([1, 1, 1]);
    expect(lab.all('watch-end')).toEqual([]);
  });

  test.each([
    ['pods', 2 * 10 + 4],
    ['secrets', 2 * 100 + 4],
  ])(
    'of %s is dropped behind two queues and 4 MiB, and closed once it has read those %d',
    (resource, room) => {
      const lab = slowLab();
      const [quick, slow, last] = ['alice', 'slow', 'bob'].map((user) => lab.watch({ resource, user }));
      lab.until(1);
      for (const object of times(room + 2)) lab.write(resource, object);
      lab.until(2);
      lab.write(resource, room + 2);
      lab.until(60);
      lab.write(resource, room + 3);
      expect(lab.objectsSent(slow)).toEqual(times(room));
      expect(lab.all('watch-end')).toMatchObject([
        { request: slow, how: 'closed', status: 0, at: (1 + room / 4) * SECOND },
      ]);
      expect([lab.objectsSent(quick), lab.objectsSent(last)]).toEqual([times(room + 4), times(room + 4)]);
    },
  );

  test('on 1.38 catches up from the ring', () => {
    const lab = slowLab('1.38');
    const slow = lab.watch({ resource: 'pods', user: 'slow' });
    for (const object of times(90)) lab.write('pods', object);
    lab.until(60);
    expect([lab.objectsSent(slow), lab.all('watch-end')]).toEqual([times(90), []]);
  });

  test('on 1.38 gets 410 after the events in its queues, once the ring has lost the next', () => {
    const lab = slowLab('1.38');
    const slow = lab.watch({ resource: 'pods', user: 'slow' });
    lab.cacheOf('pods')!.ring = { ...lab.cacheOf('pods')!.ring, ceiling: 100 };
    for (const object of times(200)) lab.write('pods', object);
    lab.until(60);
    expect(lab.objectsSent(slow)).toEqual(times(24));
    expect(lab.all('watch-end')).toMatchObject([{ how: 'error', status: 410, cause: 'expired' }]);
  });
});

test('the server decodes each change once, and pays for each event that it delivers', () => {
  const lab = labOf({ apiServers: { cpu: 1 } });
  for (let opened = 0; opened < 10; opened++) lab.watch('pods');
  lab.until(1);
  for (const object of times(50)) lab.write('pods', object);
  expect(took(lab.ask('services', 'list', { match: 'Exact' }))).toEqual(
    about(workOf(FIELDS.decode, 50) + workOf(FIELDS.deliver, 10 * 50) + REQUEST),
  );
});

test('a watch that has ended is sent nothing more, and the others carry on', () => {
  const lab = labOf();
  const watches = [1, 9, 9].map((length) => lab.watch('pods', { timeout: length * SECOND }));
  lab.until(2);
  lab.write('pods', 5);
  expect(watches.map((watch) => lab.objectsSent(watch))).toEqual([[], [5], [5]]);
});

test.each([
  ['1.37', 1.03],
  ['1.38', 1.1],
])('on %s a watch that is sent at 1.03 s opens at %d s', (version, opens) => {
  const lab = labOf({ version });
  lab.until(1.03);
  expect(lab.ask('pods', 'watch', { resourceVersion: START }).at / SECOND).toBeCloseTo(opens, 2);
});
