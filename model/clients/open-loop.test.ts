import { expect, test } from 'vitest';
import { UNSET } from '../protocol.ts';
import { restartClients } from './index.ts';
import { bench, benchOf, gaps, startTraffic } from './testing/bench.ts';

const SENDERS = ['workload', 'event-recorder', 'outsider'];

test('background load keeps its declared rates through failures and restarts', () => {
  const resources = {
    pods: { writesPerSecond: 30, createsPerSecond: 3, deletesPerSecond: 2 },
    events: { createsPerSecond: 7 },
  };
  const load = bench({ resources }, SENDERS);
  load.answer = () => ({ status: 429, retryAfter: 1 });
  restartClients(load.world);
  load.run(10);
  const count = (client: string, resource: string, verb: string) =>
    load.requests.filter(
      (sent) => sent.caller.client === client && sent.caller.resource === resource && sent.verb === verb,
    ).length;
  expect(['update', 'create', 'delete'].map((verb) => count('workload', 'pods', verb))).toEqual([
    300, 30, 20,
  ]);
  expect(count('event-recorder', 'events', 'create')).toBe(70);
  expect(load.seen('process')).toEqual([]);
});

test('commands send exactly what they say on top of it, and nothing for what is absent', () => {
  const [quiet, busy] = [bench({}, SENDERS), bench({}, SENDERS)];
  startTraffic(busy.world, { type: 'write-burst', resource: 'pods', writes: 7, seconds: 2 });
  startTraffic(busy.world, { type: 'delete', resource: 'services', objects: 3 });
  startTraffic(busy.world, { type: 'event-storm', eventsPerSecond: 300, seconds: 2 });
  startTraffic(busy.world, { type: 'list-flood', listsPerSecond: 10, seconds: 2 });
  startTraffic(busy.world, { type: 'delete', resource: 'absent', objects: 3 });
  startTraffic(busy.world, { type: 'list-flood', client: 'absent', listsPerSecond: 10, seconds: 2 });
  for (const load of [quiet, busy]) load.run(3);
  expect(busy.requests.length - quiet.requests.length).toBe(7 + 3 + 600 + 20);
  expect(busy.sent('poll')[0]).toMatchObject({
    resourceVersion: UNSET,
    limit: 0,
    caller: { user: 'outsider', resource: 'pods' },
  });
});

test.each([
  { answered: true, writes: 2000 },
  { answered: false, writes: 100 },
])('a burst writes no object whose last write is unanswered: %o', ({ answered, writes }) => {
  const load = bench({ resources: { secrets: { objects: 100, writesPerSecond: 0 } } }, SENDERS);
  if (!answered) load.latency = () => 60;
  startTraffic(load.world, { type: 'write-burst', resource: 'secrets', writes: 2000, seconds: 1 });
  load.run(2);
  expect(load.requests.filter(({ caller }) => caller.resource === 'secrets')).toHaveLength(writes);
});

function pollers(replicas: number, interval: string) {
  const app = benchOf({
    replicas,
    floods: true,
    informers: [],
    polls: [{ resource: 'pods', interval, limit: 10 }],
  });
  const next = { revision: 10, offset: 10, view: { count: 20, digest: 0, deletes: 0, edits: 0 }, keys: 20 };
  app.answer = (request) => request.continue === null && { status: 200, next };
  return app;
}

test("a client's flood is its polls, spread over its replicas and followed to the last page", () => {
  const app = pollers(3, '24h');
  startTraffic(app.world, { type: 'list-flood', client: 'app', listsPerSecond: 3, seconds: 2 });
  app.run(3);
  expect(app.requests.map(({ caller }) => caller.replica).join('')).toBe('001122001122');
  expect(app.requests[1]).toMatchObject({ limit: 10, continue: { offset: 10 } });
});

test('a poll follows its pages, and keeps to its interval whatever the answer', () => {
  const app = pollers(1, '5s');
  app.run(10);
  app.answer = () => ({ status: 500 });
  app.run(10);
  expect(gaps(app.requests)).toEqual([0, 5, 0, 5, 5]);
});
