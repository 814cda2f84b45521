import { expect, test } from 'vitest';
import { MILLISECOND, SECOND } from '../kernel/units.ts';
import { UNSET } from '../protocol.ts';
import { bench, benchOf, gaps, startTraffic, trace } from './testing/bench.ts';

const timed = { informers: [], profile: { requests: { timeout: '30s' } } };

test('each poll and write has its own options and interval, and the timeout of the profile', () => {
  const app = benchOf({
    ...timed,
    polls: [
      { resource: 'pods', interval: '2s' },
      { resource: 'nodes', interval: '3s', resourceVersion: '0', limit: 9 },
    ],
    writes: [
      { resource: 'services', verb: 'create', interval: '4s' },
      { resource: 'events', verb: 'delete', interval: '6s' },
    ],
  });
  app.run(12);
  const of = (resource: string) => app.requests.filter(({ caller }) => caller.resource === resource);
  const timeout = 30 * SECOND;
  expect(['pods', 'nodes', 'services', 'events'].map(of)).toMatchObject([
    Array(6).fill({ verb: 'list', resourceVersion: UNSET, limit: 0, timeout }),
    Array(4).fill({ verb: 'list', resourceVersion: 0, limit: 9, timeout }),
    Array(3).fill({ verb: 'create', timeout }),
    Array(2).fill({ verb: 'delete', timeout }),
  ]);
});

test('a tick is skipped while the last request is still out', () => {
  const app = benchOf({ informers: [], polls: [{ resource: 'pods', interval: '2s' }] });
  app.latency = () => 4.5;
  app.run(15);
  expect(gaps(app.requests)).toEqual([6, 6]);
});

const QUIET = { pods: { writesPerSecond: 0 }, events: { createsPerSecond: 0 } };
const senders = (resources: object = {}) =>
  bench({ resources: { ...QUIET, ...resources } }, ['workload', 'event-recorder', 'outsider']);
type World = ReturnType<typeof senders>['world'];

test.each([
  [
    'workload write pods',
    '1 update, 1.5 update, 2 update, 2.5 update',
    (world: World) => startTraffic(world, { type: 'write-burst', resource: 'pods', writes: 4, seconds: 2 }),
  ],
  [
    'event-recorder write events',
    '1 create, 1.4 create, 1.8 create',
    (world: World) => startTraffic(world, { type: 'event-storm', eventsPerSecond: 2.5, seconds: 1 }),
  ],
  [
    'outsider poll pods',
    '1 list, 3 list',
    (world: World) => startTraffic(world, { type: 'list-flood', listsPerSecond: 0.5, seconds: 4.5 }),
  ],
])('a command starts at once and keeps an even pace: %s at %s', (who, expected, start) => {
  const load = senders();
  load.latency = () => 60;
  load.run(1);
  start(load.world);
  load.run(9);
  expect(trace(load.requests)).toBe(expected);
  expect(
    new Set(load.requests.map(({ caller }) => `${caller.client} ${caller.purpose} ${caller.resource}`)),
  ).toEqual(new Set([who]));
});

test('deletes go out 10 ms apart, always from the one caller of their resource, and none for a count of 0', () => {
  const load = senders();
  for (const objects of [0, 3, 1]) {
    startTraffic(load.world, { type: 'delete', resource: 'services', objects });
    load.run(1);
  }
  expect(load.requests.map(({ verb, at }) => `${verb} ${at / MILLISECOND}`)).toEqual([
    'delete 1000',
    'delete 1010',
    'delete 1020',
    'delete 2000',
  ]);
  expect(new Set(load.requests.map(({ caller }) => caller.id)).size).toBe(1);
});

test('background streams of one rate have different phases within their interval', () => {
  const load = senders({ pods: { writesPerSecond: 0.1, createsPerSecond: 0.1, deletesPerSecond: 0.1 } });
  load.run(10);
  expect(new Set(load.requests.map(({ at }) => Math.floor(at / MILLISECOND))).size).toBe(3);
});

test("a client's flood sends only its own polls, with their options, no rate limit and no repeats", () => {
  const polls = [{ resource: 'pods', interval: '24h', resourceVersion: '0' }];
  const clients = ['other', 'app'].map((name) => ({
    ...timed,
    name,
    qps: 0.1,
    burst: 1,
    floods: true,
    polls,
    informers: [{ resource: 'nodes' }],
  }));
  const app = bench({ clients }, ['other', 'app']);
  app.answer = () => ({ status: 429, retryAfter: 1 });
  startTraffic(app.world, { type: 'list-flood', client: 'app', listsPerSecond: 2, seconds: 1 });
  app.run(5);
  expect(trace(app.requests)).toBe('0 list@0, 0.5 list@0');
  expect(app.requests).toMatchObject(
    Array(2).fill({ timeout: 30 * SECOND, caller: { client: 'app', resource: 'pods' } }),
  );
});
