import type { DiskSetup, StoreSetup } from '../../../model/setup.ts';
import { amountOf, microsOf } from '../../io/quantities.ts';
import type { StoreSpec } from './cluster.ts';
import type { Outline } from './outline.ts';
import { DEFAULTS, machineFor, quotaFor, type Assumptions } from './sizing.ts';

const QUOTA = 'quota-backend-bytes';

export function resolveStores({ cluster, nodes, stores }: Outline, assume: Assumptions): StoreSetup[] {
  const { etcd = {} } = cluster;
  const machine = machineFor('etcd', nodes);
  const core = {
    members: assume.or(etcd.members, 'etcd.members', DEFAULTS.etcdMembers),
    cpu: assume.or(etcd.cpu, 'etcd.cpu', machine.cpu),
    memory: assume.or(etcd.memory, 'etcd.memory', machine.memory),
    fsync: assume.or(etcd.disk?.fsync, 'etcd.disk.fsync', DEFAULTS.fsync),
    throughput: assume.or(etcd.disk?.throughput, 'etcd.disk.throughput', DEFAULTS.throughput),
  };
  const usualQuota = etcd.flags?.[QUOTA] === undefined ? quotaFor(nodes) : undefined;
  const quota = usualQuota && amountOf(assume.or(undefined, `etcd.flags.${QUOTA}`, usualQuota));
  return stores.map(({ name, role, spec: own, settings }) => {
    const diskWith = (...layers: StoreSpec['disk'][]): DiskSetup => {
      const { fsync, throughput } = Object.assign({}, core, own.disk, ...layers) as typeof core;
      return { fsync: microsOf(fsync), bytesPerSecond: amountOf(throughput) };
    };
    const walDir = own.flags?.['wal-dir'] ?? etcd.flags?.['wal-dir'];
    const separateWal = role !== 'aggregated' && Boolean(walDir || etcd.walDisk || own.walDisk);
    return {
      name,
      role,
      members: own.members ?? core.members,
      cpu: amountOf(own.cpu ?? core.cpu),
      memoryBytes: Math.round(amountOf(own.memory ?? core.memory)),
      disk: diskWith(),
      walDisk: separateWal ? diskWith(etcd.walDisk, own.walDisk) : null,
      ...settings,
      quotaBytes:
        role === 'aggregated' ? 0 : (own.flags?.[QUOTA] === undefined && quota) || settings.quotaBytes,
    };
  });
}
