/** What the active faults add up to. Worked out afresh at each change, so that faults can overlap. */
import { match } from 'ts-pattern';
import type { Command } from '../commands.ts';
import { MILLISECOND, seconds, type Micros } from '../kernel/units.ts';
import type { Setup } from '../setup.ts';

export interface StoreConditions {
  /** Every member refuses connections. */
  dead: boolean;
  withoutQuorum: boolean;
  /** The least that an fsync takes. */
  fsync: Micros;
  /** How late an aggregated server answers requests, and its availability probe. */
  delay: Micros;
  discoveryDelay: Micros;
}

export interface Conditions {
  /** The share of packets that are lost. */
  loss: number;
  /** By server: it is cut off from etcd. */
  cutServers: boolean[];
  cutClients: string[];
  refusals: { client: string; resource: string; status: 403 | 404 }[];
  /** Indexes of resources. */
  failingConversions: number[];
  stores: StoreConditions[];
}

export function indexNamed(list: readonly { readonly name: string }[], name: string): number {
  return list.findIndex((item) => item.name === name);
}

export function conditionsOf(setup: Setup, faults: readonly { readonly command: Command }[]): Conditions {
  const conditions: Conditions = {
    loss: 0,
    cutServers: Array.from({ length: setup.serverCount }, () => false),
    cutClients: [],
    refusals: [],
    failingConversions: [],
    stores: setup.stores.map(() => ({
      dead: false,
      withoutQuorum: false,
      fsync: 0,
      delay: 0,
      discoveryDelay: 0,
    })),
  };
  for (const { command } of faults) impose(setup, conditions, command);
  return conditions;
}

function impose(setup: Setup, conditions: Conditions, command: Command): void {
  const storeNamed = (name: string): StoreConditions => conditions.stores[indexNamed(setup.stores, name)];
  match(command)
    .with({ type: 'slow-disk' }, ({ store, fsyncMilliseconds }) => {
      storeNamed(store).fsync = Math.max(
        storeNamed(store).fsync,
        Math.round(fsyncMilliseconds * MILLISECOND),
      );
    })
    .with({ type: 'etcd-outage' }, ({ store, mode }) => {
      storeNamed(store)[mode === 'dead' ? 'dead' : 'withoutQuorum'] = true;
    })
    .with({ type: 'backend-outage' }, ({ backend }) => {
      storeNamed(backend).dead = true;
    })
    .with({ type: 'slow-backend' }, ({ backend, delaySeconds }) => {
      const store = storeNamed(backend);
      store.delay = store.discoveryDelay = Math.max(store.delay, seconds(delaySeconds));
    })
    .with({ type: 'packet-loss' }, ({ percent }) => {
      conditions.loss = 1 - (1 - conditions.loss) * (1 - percent / 100);
    })
    .with({ type: 'partition' }, (partition) => {
      if ('server' in partition) conditions.cutServers[partition.server] = true;
      else conditions.cutClients.push(partition.client);
    })
    .with({ type: 'deny' }, { type: 'missing-resource' }, ({ type, client, resource }) => {
      conditions.refusals.push({ client, resource, status: type === 'deny' ? 403 : 404 });
    })
    .with({ type: 'failing-conversion' }, ({ resource }) => {
      conditions.failingConversions.push(indexNamed(setup.resources, resource));
    })
    // The other faults act once, as they start.
    .otherwise(() => undefined);
}
