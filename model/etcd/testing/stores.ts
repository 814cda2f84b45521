import { MINUTE } from '../../kernel/units.ts';
import type { ClientSetup, ResourceSetup, Setup, StoreSetup } from '../../setup.ts';
import { smallSetup } from '../../testing/clusters.ts';
import { steadyStore } from '../store.ts';

const base = smallSetup();

/** Each of its 100 objects takes 1,000 bytes in etcd, and nothing writes to it. */
export const resource = (fields: Partial<ResourceSetup> = {}): ResourceSetup => ({
  ...base.resources[0],
  objects: 100,
  objectBytes: 744,
  writesPerSecond: 0,
  ...fields,
});

export const client = (fields: Partial<ClientSetup>): ClientSetup => ({
  ...base.clients[0],
  replicas: 1,
  informers: [],
  ...fields,
});

interface Parts {
  store?: Partial<StoreSetup>;
  resources?: ResourceSetup[];
  clients?: ClientSetup[];
  compactionInterval?: number;
}

/** Four nodes, and an override store whose disk moves a byte in a microsecond and syncs in 2 ms. */
export function setupWith({
  store,
  resources = [resource()],
  clients = [],
  compactionInterval = 5 * MINUTE,
}: Parts = {}): Setup {
  const disk = { fsync: 2000, bytesPerSecond: 1e6 };
  const stores = [{ ...base.stores[0], role: 'override' as const, disk, ...store }];
  return { ...base, stores, resources, clients, server: { ...base.server, compactionInterval } };
}

export function storeWith(parts: Parts = {}, seed = 1) {
  const setup = setupWith(parts);
  return [steadyStore(setup, 0, seed), setup.stores[0]] as const;
}
