import { expect, test } from 'vitest';
import { HOUR, KIB, MINUTE, SECOND } from '../kernel/units.ts';
import type { WriteVerb } from '../protocol.ts';
import { declaredLoad, declaredRates, outlookOf } from './outlook.ts';
import { client, resource, setupWith } from './testing/stores.ts';

const busy = resource({ writesPerSecond: 7, createsPerSecond: 5, deletesPerSecond: 2 });
const every2s = (verb: WriteVerb, index = 0) => ({
  resource: index,
  verb,
  subresource: '',
  interval: 2 * SECOND,
});

test('every write is a revision; updates and deletes leave history, and surplus creates stay', () => {
  expect(declaredLoad(setupWith({ resources: [busy] }), 0)).toEqual({
    liveBytes: 100_000,
    revisionsPerSecond: 14,
    supersededPerSecond: 9000,
    addedPerSecond: 3000,
  });
});

test("a store's load is the sum of its own resources, and one that shrinks offsets none that grows", () => {
  const resources = [busy, resource({ deletesPerSecond: 4 }), { ...busy, store: 1 }];
  expect(declaredLoad(setupWith({ resources }), 0)).toEqual({
    liveBytes: 200_000,
    revisionsPerSecond: 18,
    supersededPerSecond: 13_000,
    addedPerSecond: 3000,
  });
});

test("the core store also holds 512 KiB of the apiserver's own objects", () => {
  expect(declaredLoad(setupWith({ store: { role: 'core' } }), 0).liveBytes).toBe(100_000 + 512 * KIB);
});

test.each([
  ['update', 6, { updates: 10, creates: 5, deletes: 2 }],
  ['patch', 'per-node', { updates: 9, creates: 5, deletes: 2 }],
  ['create', 2, { updates: 7, creates: 6, deletes: 2 }],
  ['delete', 2, { updates: 7, creates: 5, deletes: 3 }],
] as const)(
  'a scheduled %s by %s replicas adds to the rates of its own resource',
  (verb, replicas, rates) => {
    const clients = [client({ replicas, writes: [every2s(verb), every2s(verb, 1)] })];
    expect(declaredRates(setupWith({ resources: [busy, busy], clients }), 0)).toEqual(rates);
  },
);

test('each controller of a resource answers every update and create with one more update', () => {
  const reconcile = { verb: 'patch' as const, subresource: '', workers: 3 };
  const controller = client({
    informers: [{ resource: 0, reconcile }, { resource: 0 }, { resource: 0 }, { resource: 1, reconcile }],
  });
  const setup = setupWith({ resources: [busy, busy], clients: [controller, controller] });
  expect(declaredRates(setup, 0)).toEqual({ updates: 7 + 2 * 12, creates: 5, deletes: 2 });
});

test.each([
  ['leases', true, 0.4],
  ['leases', false, 0],
  ['nodes', true, 0],
])('four kubelets renew %s (one for each node: %s) %d times a second', (plural, perNode, updates) => {
  expect(declaredRates(setupWith({ resources: [resource({ plural, perNode })] }), 0).updates).toBe(updates);
});

test.each([
  [2, 5],
  [8, 8],
])(
  'with a time to live, 5 creates and %i declared deletes a second make %i deletes',
  (deletesPerSecond, deletes) => {
    const resources = [{ ...busy, deletesPerSecond, timeToLive: HOUR }];
    expect(declaredRates(setupWith({ resources }), 0).deletes).toBe(deletes);
  },
);

const periodic = (retention: number) => ({ mode: 'periodic' as const, retention });
const revisions = (retention: number) => ({ mode: 'revision' as const, retention });

test.each([
  ["two of the apiserver's intervals", 5 * MINUTE, null, 600],
  ['twice a retention under an hour', 0, periodic(10 * MINUTE), 1200],
  ['a longer retention and an hour', 0, periodic(3 * HOUR), 4 * 3600],
  ['the kept revisions and five minutes', 0, revisions(1400), 100 + 300],
  ["the apiserver's span when that is shorter", 5 * MINUTE, periodic(HOUR), 600],
  ["etcd's span when that is shorter", 5 * MINUTE, periodic(MINUTE), 120],
  ['as much as a week', 84 * HOUR, null, 7 * 24 * 3600],
])('the steady size has the history of %s', (_, compactionInterval, autoCompaction, history) => {
  const setup = setupWith({ resources: [busy], compactionInterval, store: { autoCompaction } });
  expect(outlookOf(setup, 0, 500)).toEqual({ steadyBytes: 500 + 9000 * history, growthBytesPerSecond: 3000 });
});

test.each([0, 85 * HOUR])(
  'history that is kept for ever or over a week is growth (interval %i µs)',
  (compactionInterval) => {
    expect(outlookOf(setupWith({ resources: [busy], compactionInterval }), 0, 500)).toEqual({
      steadyBytes: 500,
      growthBytesPerSecond: 12_000,
    });
  },
);

test('of replicas that elect a leader, only one writes', () => {
  const clients = [client({ replicas: 3, leaderElection: true, writes: [every2s('update')] })];
  expect(declaredRates(setupWith({ resources: [busy], clients }), 0).updates).toBe(7.5);
});

test.each([
  ['each of three replicas', {}, {}, 'patch', { updates: 7 + 3 * 12, creates: 5 }],
  ['only the leader', { leaderElection: true }, {}, 'patch', { updates: 7 + 12, creates: 5 }],
  ['those whose namespace it is in', {}, { namespace: 'team-$(INDEX)' }, 'patch', { updates: 7 + 36 / 2 }],
  ['those whose labels it has', {}, { labelSelector: 'a', matches: 0.25 }, 'patch', { updates: 7 + 36 / 4 }],
  [
    "its node's own",
    { replicas: 'per-node' },
    { fieldSelector: 'spec.nodeName=$(NODE_NAME)' },
    'patch',
    { updates: 7 + 12 },
  ],
  ['those that name it', {}, { fieldSelector: 'metadata.name=x' }, 'patch', { updates: 7 + 36 / 8 }],
  ['a create, where that is the verb', { replicas: 1 }, {}, 'create', { updates: 7, creates: 5 + 12 }],
] as const)('a change is answered by %s', (_, fields, target, verb, rates) => {
  const informers = [{ resource: 0, ...target, reconcile: { verb, subresource: '', workers: 1 } }];
  const clients = [client({ replicas: 3, informers, ...fields })];
  const resources = [{ ...busy, objects: 8, namespaces: 2 }];
  expect(declaredRates(setupWith({ resources, clients }), 0)).toMatchObject(rates);
});
