import { expect, test } from 'vitest';
import { MILLISECOND, SECOND } from '../kernel/units.ts';
import { about, labOf, START, took } from './testing/lab.ts';
import { POD_LIST, READ } from './testing/work.ts';

test('a consistent list asks etcd for its revision, and then for progress if the cache is behind', () => {
  const lab = labOf();
  const first = lab.ask('pods', 'list');
  expect(first).toMatchObject({ source: 'cache', revision: START + 1 });
  expect(took(first)).toEqual(about(READ + READ + POD_LIST));
  expect(took(lab.ask('pods', 'list'))).toEqual(about(READ + POD_LIST));
  expect(lab.all('scan')).toEqual([]);
});

test('progress is asked for at most every 100 ms', () => {
  const lab = labOf();
  lab.ask('pods', 'list');
  lab.writeOther();
  expect(lab.ask('pods', 'list').at).toEqual(about(READ + 100 * MILLISECOND + READ + POD_LIST));
});

test('progress is asked for again for as long as anyone waits', () => {
  const lab = labOf();
  const request = lab.send('pods', 'list', { resourceVersion: START + 2 });
  lab.until(0.45);
  lab.writeOther();
  expect(lab.answer(request)).toMatchObject({ status: 200, at: about(500_000 + READ + POD_LIST) });
});

test('without consistent lists nobody asks for progress, so a quiet cache stays behind', () => {
  const answer = labOf({ version: '1.30' }).ask('pods', 'list', { resourceVersion: START + 1 });
  expect(answer.status).toBe(504);
});

test('each waiting read is served by the change that it needs, and no sooner', () => {
  const lab = labOf({ version: '1.30' });
  const requests = [3, 2].map((ahead) => lab.send('pods', 'get', { resourceVersion: START + ahead }));
  for (const moment of [1, 2]) {
    lab.until(moment);
    lab.write('pods', 0);
  }
  expect(requests.map((request) => lab.answer(request))).toMatchObject([
    { status: 200, revision: START + 3, at: 2 * SECOND + 1000 },
    { status: 200, revision: START + 2, at: SECOND + 1000 },
  ]);
});

test.each([
  ['get', ''],
  ['list', ''],
  ['list', 'Exact'],
] as const)('a %s (match "%s") ahead of the cache gets 504 after 3 s', (verb, match) => {
  const answer = labOf().ask('pods', verb, { resourceVersion: START + 9, match });
  expect(answer).toMatchObject({ status: 504, cause: 'version-too-large', retryAfter: 1 });
  expect(took(answer)).toBe(3 * SECOND + 1000);
});

test.each([
  ['1.30', 'ConsistentListFromCache=true', { status: 504, cause: 'version-too-large', retryAfter: 1 }],
  ['1.31', '', { status: 200, source: 'etcd', revision: START + 1 }],
  ['1.37', '', { status: 200, source: 'etcd' }],
  [
    '1.37',
    'ConsistentListFromCacheSkipTimeoutFallback=true',
    { status: 429, cause: 'cache-behind', retryAfter: 1 },
  ],
])('on %s %s, a consistent list whose cache lags by 3 s ends as %o', (version, gates, expected) => {
  const lab = labOf({ version, gates });
  lab.cacheOf('pods')!.etcdWatchStalled = true;
  const answer = lab.ask('pods', 'list');
  expect(answer).toMatchObject(expected);
  expect(took(answer) / SECOND).toBeCloseTo(3, 1);
});

test('a later page that the cache cannot reach does not fall back to etcd', () => {
  const lab = labOf();
  const { next } = lab.ask('pods', 'list', { limit: 1 });
  expect(lab.ask('pods', 'list', { limit: 1, continue: { ...next!, revision: START + 9 } }).status).toBe(504);
});

test('a consistent list waits out an outage of etcd, which does not count toward its 3 s', () => {
  const lab = labOf();
  lab.outage(5, 'no-quorum');
  const answer = lab.ask('pods', 'list');
  expect(answer).toMatchObject({ status: 200, source: 'cache', at: about(5 * SECOND + 2 * READ + POD_LIST) });
});

test('a read that has been served is not served again when its 3 s are over', () => {
  const lab = labOf();
  const request = lab.watch('pods', { resourceVersion: -1, sendInitialEvents: true, match: 'NotOlderThan' });
  lab.until(4);
  expect(lab.seen('response', request)).toHaveLength(1);
});

test("etcd's periodic notification moves a quiet cache on", () => {
  const lab = labOf({ version: '1.30', etcd: { flags: { 'watch-progress-notify-interval': '5s' } } });
  const revisionAt = (moment: number) => {
    lab.until(moment);
    return lab.ask('pods', 'get', { resourceVersion: 0 }).revision;
  };
  expect([revisionAt(4.9), revisionAt(5)]).toEqual([START, START + 1]);
  lab.writeOther();
  expect([revisionAt(9.9), revisionAt(10)]).toEqual([START + 1, START + 2]);
});

test.each([
  ['1.37', false, 'etcd', 0],
  ['1.38', false, 'cache', 0],
  ['1.38', true, 'etcd', 3],
])(
  'on %s, with a cache that lags: %s, a consistent get comes from %s after %i s',
  (version, lags, source, wait) => {
    const lab = labOf({ version });
    lab.cacheOf('pods')!.etcdWatchStalled = lags;
    const answer = lab.ask('pods', 'get');
    expect(answer).toMatchObject({ status: 200, source, revision: START + 1 });
    expect(took(answer) / SECOND).toBeCloseTo(wait, 0);
  },
);
