import { expect, test } from 'vitest';
import { SECOND } from '../kernel/units.ts';
import { restartClients } from './index.ts';
import { benchOf, gaps, timeOf } from './testing/bench.ts';

const informers = (resource: string, count: number) =>
  Array.from({ length: count }, (_, index) => ({
    resource,
    labelSelector: `shard=${index}`,
    matches: '10%',
  }));

test.each([
  ['a bucket for each API group', {}, 0.4],
  ['one bucket once a rate is set', { qps: 5, burst: 10 }, 2.8],
  ['none with a negative rate', { qps: -1 }, 0],
])('client-go has %s', (_, limits, lastList) => {
  const app = benchOf({
    ...limits,
    informers: [...informers('pods', 12), ...informers('leases.coordination.k8s.io', 12)],
  });
  restartClients(app.world);
  app.run(5);
  const lists = app.requests.filter(({ verb }) => verb === 'list');
  expect(lists).toHaveLength(24);
  expect(timeOf(lists[23])).toBe(lastList);
});

test("a watch's first attempt takes no token, but every repeat does", () => {
  const app = benchOf({ qps: 0.1, burst: 1 });
  app.answer = () => ({ status: 429, retryAfter: 1 });
  app.end('closed');
  app.run(25);
  expect(app.requests.map(timeOf)).toEqual([0, 1, 11, 21]);
});

test.each([
  ['polls', { resource: 'pods', interval: '1h' }, 'reset', 11],
  ['polls', { resource: 'pods', interval: '1h' }, 'refused', 1],
  ['writes', { resource: 'pods', verb: 'update', interval: '1h' }, 'reset', 1],
] as const)('client-go %s %o met by %s: %d requests', (kind, scheduled, cause, count) => {
  const app = benchOf({ informers: [], [kind]: [scheduled] });
  app.answer = () => ({ status: 0, cause });
  while (app.requests.length === 0) app.run(60);
  app.run(60);
  expect(gaps(app.requests)).toEqual(Array(count - 1).fill(1));
});

test('a timeout covers all the repeats together', () => {
  const app = benchOf({ profile: { extends: 'no-jitter', requests: { timeout: '5s' } } });
  app.answer = () => ({ status: 503, retryAfter: 2 });
  restartClients(app.world);
  app.run(6);
  expect(app.requests.map((request) => [timeOf(request), Math.round(request.timeout / SECOND)])).toEqual([
    [0, 5],
    [2, 3],
    [4, 1],
    [5.8, 5],
  ]);
});

test('a repeat takes its token after its Retry-After, and so behind the requests that came meanwhile', () => {
  const app = benchOf({ qps: 0.1, burst: 1, informers: informers('pods', 2) });
  app.answer = (request) => request === app.requests[0] && { status: 429, retryAfter: 5 };
  app.end('closed');
  app.run(1);
  app.end('error', 410);
  app.run(20);
  const [first, ...later] = app.requests;
  const relist = later.find(({ verb }) => verb === 'list')!;
  const repeated = later.find(({ caller }) => caller === first.caller)!;
  expect(timeOf(relist)).toBeLessThan(3);
  expect(gaps([relist, repeated])).toEqual([10]);
});

test.each([
  ['its own rate', {}, 0.1],
  ['a rate that is set', { qps: 1, burst: 30 }, 2],
])('at %s, controller-runtime 0.20 has a bucket for each kind', (_, limits, lastList) => {
  const app = benchOf({
    ...limits,
    profile: { extends: 'controller-runtime', version: '0.20' },
    informers: [...informers('pods', 32), ...informers('services', 32)],
  });
  restartClients(app.world);
  app.run(5);
  const lists = app.requests.filter(({ verb }) => verb === 'list');
  expect([lists.length, timeOf(lists.at(-1)!)]).toEqual([64, lastList]);
});
