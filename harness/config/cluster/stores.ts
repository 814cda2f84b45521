/** The core etcd, the stores of `--etcd-servers-overrides`, and one for each aggregated server. */
import type { DiskSetup, StoreSetup } from '../../../model/setup.ts';
import { amountOf, microsOf } from '../../io/quantities.ts';
import { splitName } from './built-in-resources.ts';
import type { Cluster, StoreSpec } from './cluster.ts';
import type { ApiServerSettings } from './flags/apiserver.ts';
import { readEtcdFlags } from './flags/etcd.ts';
import { FlagReader } from './flags/reader.ts';
import type { Declaration } from './resources.ts';
import { DEFAULTS, machineFor, type Assumptions } from './sizing.ts';

export interface StorePlan {
  readonly name: string;
  readonly role: StoreSetup['role'];
  /** The declarations that have left the core store for this one. */
  readonly holds: Declaration[];
}

export function planStores(declarations: readonly Declaration[], settings: ApiServerSettings): StorePlan[] {
  const plans = new Map<string, StorePlan>([['', { name: 'core', role: 'core', holds: [] }]]);
  const place = (declaration: Declaration, key: string, name: string, role: StorePlan['role']): void => {
    const plan = plans.get(key) ?? { name, role, holds: [] };
    plan.holds.push(declaration);
    plans.set(key, plan);
  };
  for (const { resource, servers } of settings.overrides) {
    // The apiserver accepts an override for a custom or unknown resource, and ignores it.
    const moved = declarations.find(({ name, servedBy }) => name === resource && servedBy === 'built-in');
    if (moved && servers !== settings.coreServers)
      place(moved, `#${servers}`, splitName(resource).plural, 'override');
  }
  for (const declaration of declarations) {
    const { group } = splitName(declaration.name);
    if (declaration.servedBy === 'aggregated') place(declaration, group, group, 'aggregated');
  }
  return [...plans.values()];
}

export function resolveStores(
  cluster: Cluster,
  plans: readonly StorePlan[],
  nodes: number,
  assume: Assumptions,
): StoreSetup[] {
  const { etcd = {} } = cluster;
  const machine = machineFor('etcd', nodes);
  const core = {
    members: assume.or(etcd.members, 'etcd.members', DEFAULTS.etcdMembers),
    cpu: assume.or(etcd.cpu, 'etcd.cpu', machine.cpu),
    memory: assume.or(etcd.memory, 'etcd.memory', machine.memory),
    fsync: assume.or(etcd.disk?.fsync, 'etcd.disk.fsync', DEFAULTS.fsync),
    throughput: assume.or(etcd.disk?.throughput, 'etcd.disk.throughput', DEFAULTS.throughput),
  };
  return plans.map(({ name, role }) => {
    const own: StoreSpec = (role === 'override' && etcd.overrides?.[name]) || {};
    const flags = role === 'aggregated' ? {} : { ...etcd.flags, ...own.flags };
    const diskWith = (...layers: StoreSpec['disk'][]): DiskSetup => {
      const { fsync, throughput } = Object.assign({}, core, own.disk, ...layers) as typeof core;
      return { fsync: microsOf(fsync), bytesPerSecond: amountOf(throughput) };
    };
    const separateWal = role !== 'aggregated' && Boolean(flags['wal-dir'] || etcd.walDisk || own.walDisk);
    const settings = readEtcdFlags(new FlagReader(flags));
    return {
      name,
      role,
      members: own.members ?? core.members,
      cpu: amountOf(own.cpu ?? core.cpu),
      memoryBytes: Math.round(amountOf(own.memory ?? core.memory)),
      disk: diskWith(),
      walDisk: separateWal ? diskWith(etcd.walDisk, own.walDisk) : null,
      ...settings,
      quotaBytes: role === 'aggregated' ? 0 : settings.quotaBytes,
    };
  });
}
