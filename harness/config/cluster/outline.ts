/**
 * What a cluster consists of: its flags as read, its resources and its stores. The checks judge an outline
 * and `resolve.ts` fills it in, so neither interprets the file by itself.
 */
import type { StoreSetup } from '../../../model/setup.ts';
import { parseRelease } from '../../../model/versions.ts';
import { splitName } from './built-in-resources.ts';
import type { Cluster, StoreSpec } from './cluster.ts';
import { readApiServerFlags, type ApiServerSettings } from './flags/apiserver.ts';
import { readEtcdFlags, type EtcdSettings } from './flags/etcd.ts';
import { readFlags, type FlagReading } from './flags/index.ts';
import { byName, declarationsOf, nodesOf, type Declaration } from './resources.ts';

export interface Outline {
  readonly cluster: Cluster;
  readonly nodes: number;
  readonly server: FlagReading<ApiServerSettings>;
  readonly declarations: readonly Declaration[];
  /** By every full name that a client may use. */
  readonly declared: ReadonlyMap<string, Declaration>;
  /** The core etcd, the stores of `--etcd-servers-overrides`, and one for each aggregated server. */
  readonly stores: readonly Store[];
}

export interface Store extends FlagReading<EtcdSettings> {
  readonly name: string;
  readonly role: StoreSetup['role'];
  /** Where it differs from the core store. */
  readonly spec: StoreSpec;
  /** The declarations that have left the core store for this one. */
  readonly holds: Declaration[];
}

/** A cluster is never changed in place: a variation of it is a new object. */
const outlines = new WeakMap<Cluster, Outline>();

export function outlineOf(cluster: Cluster): Outline {
  const outline = outlines.get(cluster) ?? readOutline(cluster);
  outlines.set(cluster, outline);
  return outline;
}

function readOutline(cluster: Cluster): Outline {
  const server = readFlags('kube-apiserver', cluster.apiServers?.flags ?? {}, (reader) =>
    readApiServerFlags(reader, parseRelease(cluster.kubernetesVersion)),
  );
  const declarations = declarationsOf(cluster, server.settings);
  const stores = storesOf(cluster, declarations, server.settings);
  return { cluster, nodes: nodesOf(cluster), server, declarations, declared: byName(declarations), stores };
}

function storesOf(
  { etcd = {} }: Cluster,
  declarations: readonly Declaration[],
  settings: ApiServerSettings,
): Store[] {
  const stores = new Map<string, Store>();
  const storeAt = (address: string, name: string, role: Store['role']): Store => {
    const known = stores.get(address);
    if (known) return known;
    const spec = (role === 'override' && etcd.overrides?.[name]) || {};
    const flags = role === 'aggregated' ? {} : { ...etcd.flags, ...spec.flags };
    const reading = readFlags('etcd', flags, (reader) => readEtcdFlags(reader, etcd.version));
    const store = { name, role, spec, holds: [], ...reading };
    stores.set(address, store);
    return store;
  };
  storeAt('', 'core', 'core');
  for (const { resource, servers } of settings.overrides) {
    // The apiserver accepts an override for a custom or unknown resource, and ignores it.
    const moved = declarations.find(({ name, servedBy }) => name === resource && servedBy === 'built-in');
    if (moved && servers !== settings.coreServers)
      storeAt(`#${servers}`, splitName(resource).plural, 'override').holds.push(moved);
  }
  for (const declaration of declarations) {
    const { group } = splitName(declaration.name);
    if (declaration.servedBy === 'aggregated') storeAt(group, group, 'aggregated').holds.push(declaration);
  }
  return [...stores.values()];
}
