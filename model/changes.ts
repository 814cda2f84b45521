/** What a step changed, in words. */
import { lossAt } from './apiserver/network.ts';
import type { Server } from './apiserver/server.ts';
import { sumOf } from './kernel/table.ts';
import { MIB, MILLISECOND } from './kernel/units.ts';
import type { World } from './world.ts';

/** The few things about a state that a reader of a story cares about, by name. */
export type Description = ReadonlyMap<string, string>;

export function describeState(world: World): Description {
  const { setup, conditions } = world;
  const facts = new Map<string, string>();
  for (const server of world.servers) {
    facts.set(`apiserver ${server.index}`, describeServer(server, conditions.cutServers[server.index]));
    const cold = setup.resources.filter((_, resource) => server.caches[resource]?.ready === false);
    const allCold = cold.length === server.caches.filter(Boolean).length;
    const named = cold.length > 3 ? `${cold.length} cold` : `${cold.map(({ name }) => name).join(', ')} cold`;
    facts.set(
      `caches of apiserver ${server.index}`,
      cold.length === 0 ? 'warm' : allCold ? 'all cold' : named,
    );
  }
  setup.stores.forEach(({ name, role }, index) => {
    const subject = role === 'aggregated' ? `aggregated server ${name}` : `etcd (${name})`;
    facts.set(subject, describeStore(world, index));
    facts.set(`file of ${subject}`, `${Math.round(world.stores[index].fileBytes / MIB)} MiB`);
  });
  const watches = sumOf(world.exchanges, (open) => (open?.stage === 'streaming' ? open.request.weight : 0));
  facts.set('open watches', String(watches));
  facts.set('packet loss', `${Math.round(100 * lossAt(world, world.now))}%`);
  facts.set('clients cut off', conditions.cutClients.join(', ') || 'none');
  const refused = conditions.refusals.map(
    ({ client, resource, status }) => `${resource} for ${client} (${status})`,
  );
  facts.set('refused', refused.join(', ') || 'nothing');
  return facts;
}

export function differencesBetween(before: Description, after: Description): string[] {
  return [...after]
    .filter(([name, now]) => before.get(name) !== now)
    .map(([name, now]) => `${name}: ${before.get(name)} → ${now}`);
}

function describeServer({ phase, ready }: Server, cut: boolean): string {
  const state =
    phase === 'up' ? (ready ? 'ready' : 'not ready') : phase === 'down' ? 'down' : 'shutting down';
  return cut ? `${state}, cut off from etcd` : state;
}

function describeStore(world: World, index: number): string {
  const { dead, withoutQuorum, fsync, delay } = world.conditions.stores[index];
  const { alarm, leaderlessUntil, defragmentingUntil } = world.stores[index];
  const troubles = [
    dead && 'down',
    withoutQuorum && 'without quorum',
    world.now < leaderlessUntil && 'electing a leader',
    world.now < defragmentingUntil && 'defragmenting',
    fsync > 0 && `fsync takes ${fsync / MILLISECOND} ms`,
    delay > 0 && `answers ${delay / MILLISECOND} ms late`,
    alarm && 'out of space',
  ];
  return troubles.filter(Boolean).join(', ') || 'healthy';
}
