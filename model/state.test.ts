import { expect, test } from 'vitest';
import { BACKEND, EVENTS_APART, fleetLab, GADGETS, labOf, START, WIDGETS } from './apiserver/testing/lab.ts';
import { GIB, MIB, SECOND } from './kernel/units.ts';
import { inSeconds } from './testing/clusters.ts';

test('a run begins by declaring each resource, and the size of each store', () => {
  const lab = labOf({ flags: EVENTS_APART });
  const declared = lab.all('resource').map((seen) => [seen.resource, seen.servedBy, seen.cached, seen.store]);
  expect(declared).toEqual([
    ['pods', 'built-in', true, 'core'],
    ['nodes', 'built-in', true, 'core'],
    ['services', 'built-in', true, 'core'],
    ['events', 'built-in', false, 'events'],
    ['leases.coordination.k8s.io', 'built-in', true, 'core'],
    [GADGETS, 'aggregated', false, BACKEND],
    ['secrets', 'built-in', false, 'core'],
    [WIDGETS, 'crd', true, 'core'],
  ]);
  expect(lab.all('store-size')).toMatchObject([
    { store: 'core', quotaBytes: 2 * GIB },
    { store: 'events', fileBytes: 0 },
    {
      store: BACKEND,
      quotaBytes: 0,
      fileBytes: 100 * 10_256,
      steadyBytes: 100 * 10_256,
      growthBytesPerSecond: 0,
    },
  ]);
  expect(lab.all('steady-rate')).toEqual([{ kind: 'steady-rate', at: 0, requestsPerSecond: 0 }]);
  expect(lab.all('alarm')).toEqual([]);
});

test('a ring starts large enough for 75 s of updates, creates and deletes', () => {
  const pods = { writesPerSecond: 1, createsPerSecond: 1, deletesPerSecond: 1 };
  expect(labOf({ resources: { pods } }).cacheOf('pods')!.ring.capacity).toBe(400);
});

test('watches that are open at the start are spread over the servers, and cost no handshake', () => {
  const clients = ['a', 'b', 'c'].map((name) => ({ name, informers: [{ resource: 'pods' }] }));
  const lab = fleetLab(clients, { apiServers: { count: 2 } });
  expect(lab.all('watch-adopted')).toMatchObject(
    [0, 1, 0].map((server) => ({ at: 0, server, revision: START })),
  );
  expect(lab.world.servers.map(({ processor }) => processor.shortWorkDoneAt)).toEqual([0, 0]);
  lab.write('pods', 0);
  expect(lab.all('watch-event')).toHaveLength(3);
});

test('their first bookmarks are staggered over a minute, and come only from a cache', () => {
  const informers = [{ resource: 'pods' }, { resource: 'events' }];
  const lab = fleetLab(Array.from({ length: 20 }, (_, name) => ({ name: `c${name}`, informers })));
  lab.until(60);
  const bookmarks = lab.all('bookmark');
  expect(new Set(bookmarks.map(({ request }) => request.caller.resource))).toEqual(new Set(['pods']));
  expect(new Set(bookmarks.map(({ request }) => request.caller.client)).size).toBe(20);
  expect(new Set(bookmarks.map((bookmark) => Math.floor(inSeconds(bookmark) / 20))).size).toBe(3);
});

test.each([
  ['pods', 2 * 10 + 4],
  ['events', 2 * 100 + 4],
])(
  'a slow watch of %s that is open at the start has the usual room, for %d large events',
  (resource, room) => {
    const large = { objects: 0, objectSize: MIB, writesPerSecond: 0 };
    const lab = fleetLab([{ name: 'a', watchEventsPerSecond: 1000, informers: [{ resource }] }], {
      resources: { pods: large, events: large },
    });
    for (let made = 0; made <= room; made++) lab.write(resource, 0);
    lab.wait(SECOND / 4);
    expect(lab.objectsSent(lab.all('watch-adopted')[0].request)).toHaveLength(room);
  },
);

test('a store watch that is open at the start resumes from where it began', () => {
  const lab = fleetLab([{ name: 'a', informers: [{ resource: 'events' }] }]);
  lab.inject({ type: 'partition', server: 0, seconds: 1 });
  lab.inject({ type: 'compact', store: 'core' });
  lab.until(2);
  expect(lab.all('watch-end')).toEqual([]);
});
