/** What each command starts. */
import { match } from 'ts-pattern';
import { exchangesWhere } from '../apiserver/exchange.ts';
import { REFILL_DELAY, reinitialize } from '../apiserver/fill.ts';
import { elect } from '../apiserver/store-upkeep.ts';
import { endStream } from '../apiserver/streams.ts';
import * as clients from '../clients/index.ts';
import type { Command, CommandOf } from '../commands.ts';
import { compact, publishCompaction } from '../etcd/compaction.ts';
import { defragment } from '../etcd/space.ts';
import { seconds } from '../kernel/units.ts';
import type { Caller } from '../protocol.ts';
import type { Setup } from '../setup.ts';
import type { World } from '../world.ts';
import { indexNamed } from './conditions.ts';
import { startFault } from './fault.ts';
import { serversNamed, startRestart } from './restarts.ts';

export type Disturbance = Exclude<Command, CommandOf<'wait'>>;

export function inject(world: World, command: Disturbance): void {
  if (!appliesTo(world.setup, command)) return;
  const { setup } = world;
  const begin = (length = 'seconds' in command ? seconds(command.seconds) : 0): void => {
    startFault(world, command, length);
  };
  match(command)
    .with({ type: 'restart-apiserver' }, (restart) => startRestart(world, restart))
    .with({ type: 'write-burst' }, (burst) => {
      begin();
      clients.startWriteBurst(world, burst);
    })
    .with({ type: 'delete' }, (deletes) => {
      begin();
      clients.startDeletes(world, deletes);
    })
    .with({ type: 'list-flood' }, (flood) => {
      begin();
      clients.startListFlood(world, flood);
    })
    .with({ type: 'event-storm' }, (storm) => {
      begin();
      clients.startEventStorm(world, storm);
    })
    .with({ type: 'restart-clients' }, ({ client }) => {
      begin();
      clients.restartClients(world, client);
    })
    .with({ type: 'add-nodes' }, ({ percent }) => {
      begin();
      clients.addNodes(world, Math.max(1, Math.floor((setup.nodes * percent) / 100)));
      reportSteadyRate(world);
    })
    .with({ type: 'drop-watches' }, ({ client, reset }) => {
      begin();
      endWatches(
        world,
        reset ? 'reset' : 'closed',
        (caller) => client === undefined || caller.client === client,
      );
    })
    .with({ type: 'missing-resource' }, ({ client, resource }) => {
      begin();
      endWatches(world, 'closed', (caller) => caller.client === client && caller.resource === resource);
    })
    .with({ type: 'reinitialize-cache' }, ({ resource, servers, extraFillSeconds }) => {
      begin(REFILL_DELAY + seconds(extraFillSeconds));
      reinitializeOn(world, servers, resource, extraFillSeconds);
    })
    .with({ type: 'failing-conversion' }, ({ resource }) => {
      begin();
      // The next event cannot be decoded, which ends each etcd watch.
      reinitializeOn(world, 'all', resource, 0);
    })
    .with({ type: 'compact' }, ({ store: name }) => {
      const store = world.stores[indexNamed(setup.stores, name)];
      begin();
      compact(store, store.revision, store.supersededBytes);
      publishCompaction(store, world.now);
    })
    .with({ type: 'defragment' }, ({ store }) => {
      const index = indexNamed(setup.stores, store);
      begin(defragment(world.stores[index], setup.stores[index], world.now));
    })
    .with({ type: 'etcd-leader-change' }, ({ store }) => {
      const index = indexNamed(setup.stores, store);
      begin(world.stores[index].patience);
      elect(world, index, 'leader-stopped', world.stores[index].patience);
    })
    .with(
      { type: 'slow-disk' },
      { type: 'etcd-outage' },
      { type: 'packet-loss' },
      { type: 'partition' },
      { type: 'deny' },
      { type: 'slow-backend' },
      { type: 'backend-outage' },
      () => begin(),
    )
    .exhaustive();
}

export function reportSteadyRate(world: World): void {
  world.observations.push({
    kind: 'steady-rate',
    at: world.now,
    requestsPerSecond: clients.steadyRequestRate(world),
  });
}

/** A scenario can be replayed on another cluster, which may lack what a command names. */
function appliesTo(setup: Setup, command: Disturbance): boolean {
  const named: { type: string } & Partial<Record<'resource' | 'client' | 'store' | 'backend', string>> =
    command;
  const server = 'server' in command ? command.server : 'servers' in command ? command.servers : 0;
  const has = (list: readonly { name: string }[], name?: string): boolean =>
    name === undefined || indexNamed(list, name) >= 0;
  return (
    has(setup.resources, named.resource) &&
    has(setup.clients, named.client) &&
    has(setup.stores, named.store ?? named.backend) &&
    (typeof server === 'string' || server < setup.serverCount)
  );
}

function endWatches(world: World, how: 'closed' | 'reset', of: (caller: Caller) => boolean): void {
  for (const watch of exchangesWhere(
    world,
    ({ stage, request }) => stage === 'streaming' && of(request.caller),
  )) {
    endStream(world, watch, how);
  }
}

function reinitializeOn(world: World, servers: number | 'all', resource: string, extraSeconds: number): void {
  for (const server of serversNamed(world, servers)) {
    reinitialize(
      world,
      world.servers[server],
      indexNamed(world.setup.resources, resource),
      seconds(extraSeconds),
    );
  }
}
