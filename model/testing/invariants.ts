import type { Command } from '../commands.ts';
import { act } from '../phases.ts';
import type { Setup } from '../setup.ts';
import { initialState } from '../state.ts';
import type { World } from '../world.ts';

/** A little of everything, with so few seats that requests queue. */
export const VARIED_CLUSTER = {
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

/** What must be true of the model's own bookkeeping, checked after every simulated second. */
export function brokenInvariants(setup: Setup, seed: number, commands: readonly Command[]): string[] {
  const world = initialState(setup, seed);
  const broken = new Set<string>();
  const expect = (holds: boolean, what: string) => void (holds || broken.add(what));
  const open = new Map<number, 'sent' | 'streaming'>();
  let last = 0;
  const pause = () => {
    for (const seen of world.observations.splice(0)) {
      expect(
        seen.at >= last && Number.isInteger(seen.at),
        `time runs forward in whole microseconds (${seen.kind})`,
      );
      last = seen.at;
      if (seen.kind === 'request') open.set(seen.id, 'sent');
      else if (seen.kind === 'watch-adopted') open.set(seen.request.id, 'streaming');
      else if (seen.kind === 'response') {
        expect(open.get(seen.request.id) === 'sent', 'each request is answered once');
        if (seen.request.verb === 'watch' && seen.status === 200) open.set(seen.request.id, 'streaming');
        else open.delete(seen.request.id);
      } else if (
        ['watch-event', 'bookmark', 'initial-events', 'watch-end'].includes(seen.kind) &&
        'request' in seen
      ) {
        expect(open.get(seen.request!.id) === 'streaming', 'only an open watch is sent anything');
        if (seen.kind === 'watch-end') open.delete(seen.request.id);
      }
    }
    expect(
      open.size === world.exchanges.filter((exchange) => exchange?.reviews === -1).length,
      'no request is lost',
    );
    checkServers(world, expect);
    return true;
  };
  for (const action of [...commands, { type: 'settle' } as const]) act(world, action, pause);
  return [...broken];
}

function checkServers(world: World, expect: (holds: boolean, what: string) => void) {
  const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
  for (const exchange of world.exchanges)
    expect(!exchange || exchange.deadline >= world.now, 'nothing outlives its deadline');
  for (const server of world.servers) {
    const own = world.exchanges
      .filter((exchange) => exchange?.server === server.index)
      .map((exchange) => exchange!);
    const grants = [...own.flatMap(({ grant }) => grant ?? []), ...Object.values(server.lingering)];
    const watchers = [...server.caches, ...server.storeWatches].map((source) => source?.watchers.count ?? 0);
    expect(
      sum(server.limiter.levels.map(({ seatsInUse }) => seatsInUse)) ===
        sum(grants.map(({ seats }) => seats)),
      'seats in use are held',
    );
    expect(
      sum(server.limiter.levels.map(({ waiting }) => waiting)) ===
        own.filter(({ stage }) => stage === 'queued').length,
      'queues hold who waits',
    );
    expect(
      sum(server.demand.flatMap(({ seatsByUser }) => seatsByUser)) === sum(own.map(({ seats }) => seats)),
      'demand is real',
    );
    const held = sum(
      server.demand.map((demand) => demand.heldForCache + demand.heldForBackend + demand.heldForEvents),
    );
    expect(
      held === sum(own.map(({ heldFor, grant }) => (heldFor && grant?.seats) || 0)),
      'idle seats are counted',
    );
    expect(server.requestBytes === sum(own.map(({ bytesHeld }) => bytesHeld)), 'memory in use is held');
    expect(
      sum(watchers) === own.filter(({ stream }) => stream && !stream.dropped).length,
      'watchers are open watches',
    );
  }
}
