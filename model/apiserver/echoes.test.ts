import { expect, test } from 'vitest';
import { timeUsed } from '../kernel/processor.ts';
import { writesIn } from '../protocol.ts';
import { labOf, START } from './testing/lab.ts';

const MANY = 60;
const AGENT = { client: 'agent', user: 'agent', groups: [] };
const STREAMING_LIST = { sendInitialEvents: true, match: 'NotOlderThan', bookmarks: true };

/** The same requests, sent one by one and as one. */
function bothWays(resource, verb, options = {}, cluster = {}) {
  const [exact, fast] = [labOf(cluster), labOf(cluster)];
  for (let sent = 0; sent < MANY; sent++) exact.sendFrom({ ...AGENT, resource }, verb, options);
  fast.sendFrom({ ...AGENT, resource, weight: MANY }, verb, options);
  for (const lab of [exact, fast]) lab.until(20);
  return [exact, fast];
}

const scanned = (lab) => lab.all('scan').reduce((sum, { objects }) => sum + objects, 0);
const work = (lab) => timeUsed(lab.server.processor, lab.world.now);

test.each([
  ['pods', 'update', {}],
  ['pods', 'create', {}],
  ['pods', 'list', { resourceVersion: 0 }],
  ['secrets', 'list', {}],
  ['pods', 'watch', { resourceVersion: START }],
  ['pods', 'watch', STREAMING_LIST],
])('a weighted request for %s (%s %j) does what its many would, and is answered once', (...request) => {
  const [exact, fast] = bothWays(...request);
  const effects = (lab) => ({
    commits: lab.all('commit').reduce((sum, change) => sum + writesIn(change), 0),
    scanned: scanned(lab),
    watchers: lab.server.caches[0].watchers.count,
    storeRequests: lab.world.stores[0].requests,
  });
  expect(effects(fast)).toEqual(effects(exact));
  expect(work(fast) / work(exact)).toBeCloseTo(1, 1);
  expect([exact, fast].map((lab) => lab.all('response').length)).toEqual([MANY, 1]);
});

test('long initial events are written for each, and one watch stays', () => {
  const cluster = { resources: { pods: { objects: 3000, objectSize: '8Ki', writesPerSecond: 0 } } };
  const [exact, fast] = bothWays('pods', 'watch', STREAMING_LIST, cluster);
  expect(work(fast) / work(exact)).toBeCloseTo(1, 1);
  expect(fast.world.exchanges.filter(Boolean).map(({ request }) => request.weight)).toEqual([MANY]);
});

test('its parts wait for seats, and the monitors see them do so', () => {
  const [, fast] = bothWays('secrets', 'list');
  const waits = fast.all('seat-wait');
  expect(waits.length).toBeGreaterThan(1);
  for (const { seatsInUse, limit } of waits) expect(seatsInUse).toBeLessThanOrEqual(limit);
});

test('a slow reader takes as long over joined writes as over single ones, and is sent them all', () => {
  const [exact, fast] = [1, 20].map((weight) => {
    const lab = labOf({ clients: [{ name: 'slow', watchEventsPerSecond: 10 }] });
    const watch = lab.sendFrom({ client: 'slow', resource: 'pods' }, 'watch', { resourceVersion: START });
    for (let sent = 0; sent < 20; sent += weight)
      lab.sendFrom({ ...AGENT, resource: 'pods', weight }, 'create');
    lab.until(5);
    const events = lab.seen('watch-event', watch);
    const objects = events.flatMap(({ change }) => [change.object, ...change.alike]);
    return { objects, events: events.length, seconds: Math.round(events.at(-1).at / 1e6) };
  });
  expect(exact).toMatchObject({ events: 20, seconds: 2 });
  expect(fast.events).toBeLessThan(20);
  expect({ ...fast, events: 20 }).toEqual(exact);
});

test('a part that is too wide for the last seats still lets the queues fill', () => {
  const lab = labOf({ apiServers: { cpu: 1000 } });
  lab.outage(20);
  for (let process = 0; process < 20; process++)
    lab.sendFrom({ ...AGENT, resource: 'secrets', weight: 31, process }, 'get');
  lab.until(1);
  expect(lab.all('seat-wait').map(({ outcome }) => outcome)).toContain('queue-full');
});
