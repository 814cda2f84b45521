import { afterEach, expect, test, vi } from 'vitest';
import { COMMAND_TYPES } from './commands.ts';
import { randomTrials } from '../properties/scenarios/trials.ts';
import { advance } from './advance.ts';
import { answer, close } from './apiserver/answers.ts';
import { commit } from './apiserver/commit.ts';
import { exchangesWhere } from './apiserver/exchange.ts';
import { checkBooks } from './books.ts';
import { schedule } from './kernel/agenda.ts';
import { BrokenInvariant } from './kernel/invariant.ts';
import { MINUTE, SECOND } from './kernel/units.ts';
import type { Observation } from './observations.ts';
import { run } from './run.ts';
import * as state from './state.ts';
import { smallSetup } from './testing/clusters.ts';
import type { World } from './world.ts';

/** A little of everything, with so few seats that requests queue. */
const VARIED_CLUSTER = {
  nodes: 6,
  apiServers: {
    count: 2,
    flags: {
      'max-requests-inflight': 20,
      'max-mutating-requests-inflight': 10,
      'etcd-servers-overrides': '/events#https://events:2379',
      'shutdown-watch-termination-grace-period': '3s',
    },
  },
  budgets: { convergeWithin: '2m' },
  resources: {
    pods: { objects: 3000, writesPerSecond: 1 },
    'widgets.example.com': { objects: 50, writesPerSecond: 0.2 },
    'gadgets.example.org': { objects: 20, servedBy: 'aggregated', writesPerSecond: 0.2 },
  },
  clients: [
    {
      name: 'operator',
      leaderElection: true,
      informers: [
        { resource: 'widgets.example.com', reconcile: { verb: 'patch' } },
        { resource: 'gadgets.example.org' },
      ],
    },
    { name: 'agent', replicas: 24, informers: [{ resource: 'pods' }] },
    {
      name: 'slow',
      watchEventsPerSecond: 100,
      profile: 'kopf',
      informers: [{ resource: 'pods' }, { resource: 'events' }],
    },
    { name: 'ci', polls: [{ resource: 'pods', interval: '10s', limit: 500 }] },
  ],
};

afterEach(() => vi.restoreAllMocks());

/** The observations that come out of turn: before an earlier one, or about a request that is not open. */
function outOfTurn(observations: Observation[]) {
  const open = new Map<number, 'sent' | 'streaming'>();
  return observations.filter((seen, place) => {
    if (!Number.isInteger(seen.at) || seen.at < observations[place - 1]?.at) return true;
    switch (seen.kind) {
      case 'request':
        return !open.set(seen.id, 'sent');
      case 'watch-adopted':
        return !open.set(seen.request.id, 'streaming');
      case 'response':
        if (open.get(seen.request.id) !== 'sent') return true;
        if (seen.request.verb === 'watch' && seen.status === 200) open.set(seen.request.id, 'streaming');
        else open.delete(seen.request.id);
        return false;
      case 'watch-event':
      case 'bookmark':
      case 'initial-events':
        return open.get(seen.request.id) !== 'streaming';
      case 'watch-end':
        return open.get(seen.request.id) !== 'streaming' || !open.delete(seen.request.id);
      default:
        return false;
    }
  });
}

test.each(['1.30', '1.32', '1.37'])(
  'whatever the faults on %s, the books balance and observations come in turn',
  (kubernetesVersion) => {
    const setup = smallSetup({ ...VARIED_CLUSTER, kubernetesVersion });
    const cheap = COMMAND_TYPES.filter((type) => type !== 'event-storm');
    const trial = randomTrials(setup, cheap, 1);
    for (let number = 0; number < 6; number++) {
      const { seed, commands } = trial(number);
      const batches: (readonly Observation[])[] = [];
      run({ setup, seed, commands }, { observe: (batch) => batches.push(batch) });
      expect(outOfTurn(batches.flat()), JSON.stringify(commands)).toEqual([]);
    }
  },
);

const setup = smallSetup(VARIED_CLUSTER);
const pods = setup.resources.findIndex(({ name }) => name === 'pods');
const aWatch = (world: World) => exchangesWhere(world, ({ stream }) => stream !== null)[0];
const writePod = (world: World) => commit(world, pods, 0, 100, true);

test.each<[string, (world: World) => unknown]>([
  ['each seat in use has a holder', ({ servers }) => servers[1].limiter.levels[2].seatsInUse++],
  ['the queues hold those who wait', (world) => (aWatch(world).stage = 'queued')],
  ["users' demand is that of their requests", ({ servers }) => servers[0].demand[0].seatsByUser.push(1)],
  ['each idle seat has a holder', ({ servers }) => servers[0].demand[0].heldForCache++],
  ['memory in use has a holder', ({ servers }) => (servers[0].memory.lists += 100)],
  ['the watchers are the open watches', (world) => (aWatch(world).stream!.dropped = true)],
  ['every deadline has its timer', (world) => (aWatch(world).deadline = SECOND)],
  ['no request is lost', (world) => close(world, aWatch(world))],
  ['each slot is taken or free', (world) => world.freeSlots.push(aWatch(world).slot)],
  ['no timer is set for the past', (world) => schedule(world, -1, 'tick', 0, 0)],
  ['no timer is set for the past', (world) => schedule(world, NaN, 'tick', 0, 0)],
  ['time runs forward', (world) => advance(world, (world.now += MINUTE))],
  ['an open watch has had its answer', (world) => answer(world, aWatch(world), { status: 200 })],
  ['each request ends once', (world) => close(world, { ...aWatch(world) })],
  [
    'revisions rise',
    (world) => {
      world.stores[0].revision = writePod(world) - 1;
      writePod(world);
    },
  ],
  [
    'a ring is in order of revision',
    (world) => {
      const { changes } = world.servers[0].caches[pods]!.ring;
      changes.push({ ...changes[0], revision: world.stores[0].revision + 1 });
      writePod(world);
    },
  ],
  [
    'a slot that is referred to holds an exchange',
    (world) => {
      world.exchanges.fill(null);
      writePod(world);
    },
  ],
  [
    'a level gets back only what it granted',
    (world) => {
      for (const level of world.servers[0].limiter.levels) level.seatsInUse--;
      advance(world, MINUTE);
    },
  ],
])('a corrupted state breaks "%s"', (what, corrupt) => {
  const world = state.initialState(setup, 1);
  advance(world, 5 * SECOND);
  checkBooks(world);
  expect(() => {
    corrupt(world);
    checkBooks(world);
  }).toThrow(new BrokenInvariant(what));
});

test.each([
  ['as it goes', () => false],
  ['when it stops early', () => true],
])('a run checks its books %s', (_, stopWhen) => {
  const world = state.initialState(setup, 1);
  world.servers[0].memory.lists += 100;
  vi.spyOn(state, 'initialState').mockReturnValue(world);
  const commands = [{ type: 'wait', seconds: 3600 }] as const;
  expect(() => run({ setup, seed: 1, commands }, { observe() {}, stopWhen })).toThrow(BrokenInvariant);
  expect(world.now).toBeLessThan(10 * MINUTE);
});
