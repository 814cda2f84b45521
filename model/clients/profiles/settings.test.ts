import { expect, test } from 'vitest';
import { MINUTE, SECOND, seconds } from '../../kernel/units.ts';
import { RELEASE_NAMES, releaseOf } from '../../versions.ts';
import { extend } from '../profile.ts';
import { givesUpOn429, hotLoop, ignoresRetryAfter, noJitter } from './broken.ts';
import { clientGo, controllerRuntime } from './go.ts';
import { clientNode1, clientNode2, clientPython, kopf } from './other-languages.ts';

const release = releaseOf('1.34');
const go = clientGo(release);
const waits = (steps: number[], jitter = 0) => ({ steps: steps.map(seconds), jitter, ticks: false });
const GO_BACKOFF = [0.8, 1.6, 3.2, 6.4, 12.8, 25.6, 30];

test('client-go has the documented defaults', () => {
  expect(go).toMatchObject({
    requests: {
      repeats: 10,
      retryAfterOn: [429, '5xx'],
      repeatReadsOn: ['reset', 'timeout'],
      repeatWritesOn: [],
      delay: waits([1]),
      timeout: 0,
      qps: 5,
      burst: 10,
      limitPerGroup: true,
    },
    informer: {
      firstList: { resourceVersion: '0', limit: 500 },
      relist: { resourceVersion: 'last', limit: 0 },
      backoff: waits(GO_BACKOFF, 1),
      backoffResetAfter: 2 * MINUTE,
      backoffAfterRelist: false,
      turnaround: seconds(0.04),
      shortWatch: SECOND,
      watchTimeout: { min: seconds(300), max: seconds(600) },
      silenceTimeout: 0,
      relistInterval: 0,
      bookmarks: true,
      relistReportsDeletes: true,
      extraLoopInterval: 0,
    },
    leaderElection: {
      leaseDuration: seconds(15),
      renewDeadline: seconds(10),
      retryPeriod: seconds(2),
      requestTimeout: seconds(5),
      standbyWatches: false,
    },
    process: { cacheSyncTimeout: 0, restartDelay: waits([10, 20, 40, 80, 160, 300]) },
    workQueue: {
      backoff: waits([...Array.from({ length: 18 }, (_, at) => 0.005 * 2 ** at), 1000]),
      qps: 10,
      burst: 100,
      changesFirst: false,
    },
  });
});

test.each([
  ['1.33', 'list', 'quiet', 'update'],
  ['1.34', 'list', 'quiet', 'get-then-update'],
  ['1.35', 'watch-list', 'quiet', 'get-then-update'],
  ['1.36', 'watch-list', 'period', 'get-then-update'],
] as const)(
  'client-go %s starts with a %s, resets on %s and releases by %s',
  (name, start, backoffResetOn, release) => {
    expect(clientGo(releaseOf(name))).toMatchObject({
      informer: { start, backoffResetOn },
      leaderElection: { release },
    });
  },
);

test.each(RELEASE_NAMES.map((name, at) => [18 + at, name] as const))(
  'controller-runtime 0.%i is client-go %s, with a rate limit up to 0.20 and a priority queue from 0.23',
  (minor, name) => {
    const base = clientGo(releaseOf(name));
    expect(releaseOf(name).controllerRuntimeVersion).toBe(`0.${minor}`);
    expect(controllerRuntime(releaseOf(name))).toEqual({
      requests: { ...base.requests, qps: minor <= 20 ? 20 : -1, burst: 30, limitPerGroup: false },
      informer: base.informer,
      leaderElection: { ...base.leaderElection, release: 'none' },
      process: { ...base.process, cacheSyncTimeout: 2 * MINUTE },
      workQueue: { ...base.workQueue, qps: minor >= 23 ? -1 : 10, changesFirst: minor >= 23 },
    });
  },
);

const NO_REPEATS = { repeats: 0, retryAfterOn: [], repeatReadsOn: [], repeatWritesOn: [] };
const KOPF_REPEATS = [403, 429, '5xx', 'refused', 'reset', 'stream-reset', 'timeout'];

test.each([
  ['client-node 1.4.0 repeats nothing', clientNode1, NO_REPEATS, {}],
  [
    'client-node 2.0.2 backs off and notices silence',
    clientNode2,
    NO_REPEATS,
    { backoff: waits([0, 1, 2, 4, 8, 16, 30]), backoffAfterRelist: true, silenceTimeout: seconds(30) },
  ],
  [
    "client-python has urllib3's repeats",
    clientPython,
    {
      repeats: 3,
      retryAfterOn: [429, 503],
      repeatReadsOn: ['refused', 'reset'],
      repeatWritesOn: ['refused'],
      delay: waits([0]),
    },
    { relistReportsDeletes: false },
  ],
  [
    'kopf repeats 8 times',
    kopf,
    {
      repeats: 8,
      retryAfterOn: [429],
      repeatReadsOn: KOPF_REPEATS,
      repeatWritesOn: KOPF_REPEATS,
      delay: waits([1, 1, 2, 3, 5, 8, 13, 21]),
    },
    { silenceTimeout: seconds(70), bookmarks: true, relistReportsDeletes: false },
  ],
])(
  '%s; it has no rate limit, and lists everything at once on any release',
  (_, profile, requests, informer) => {
    const everything = { resourceVersion: '', limit: 0 };
    expect(profile(releaseOf('1.37'))).toMatchObject({
      requests: { qps: -1, limitPerGroup: false, ...requests },
      informer: {
        start: 'list',
        firstList: everything,
        relist: everything,
        backoffResetOn: 'event',
        shortWatch: 0,
        watchTimeout: { min: 0, max: 0 },
        bookmarks: false,
        silenceTimeout: 0,
        relistReportsDeletes: true,
        ...informer,
      },
    });
  },
);

test.each([
  ['hot-loop', hotLoop, { repeats: 0, qps: -1 }, waits([0], 1)],
  ['no-jitter', noJitter, {}, waits(GO_BACKOFF)],
  ['ignores-retry-after', ignoresRetryAfter, { retryAfterOn: ['5xx'] }, go.informer.backoff],
  ['gives-up-on-429', givesUpOn429, { retryAfterOn: ['5xx'] }, go.informer.backoff],
])('%s differs from client-go only in what is wrong with it', (_, profile, requests, backoff) => {
  expect(profile(release)).toEqual({
    ...go,
    requests: { ...go.requests, ...requests },
    informer: { ...go.informer, backoff, reactions: expect.any(Array) },
  });
});

test('extending a profile by nothing changes nothing', () => {
  expect([extend(go, {}), extend(go, { informer: {} })]).toEqual([go, go]);
});
