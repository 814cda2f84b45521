import { etcdIsCapable } from '../../../model/versions.ts';
import type { Cluster } from '../../config/cluster/cluster.ts';
import { unredacted } from '../../config/cluster/redact.ts';
import { originOf } from '../../config/cluster/release.ts';
import { DEFAULTS } from '../../config/cluster/sizing.ts';
import type { KubeObject } from './client.ts';
import { overriddenResources } from './flags.ts';
import type { LabOptions } from './lab.ts';

/**
 * A cluster's flow control, and the flags of the file that it or `loaded` came from.
 * It keeps too little of a CRD or an APIService to apply one.
 */
export function labOptionsFor(cluster: Cluster, loaded = cluster): LabOptions {
  const { apiServers, etcd, manifests = [] } = unredacted(cluster, originOf(loaded));
  const apiServerFlags = apiServers?.flags ?? {};
  return {
    apiServerFlags,
    apiServerEnv: apiServers?.env,
    etcdFlags: etcd?.flags,
    eventsEtcdFlags:
      overriddenResources(apiServerFlags).length > 0
        ? { ...etcd?.flags, ...etcd?.overrides?.events?.flags }
        : undefined,
    etcdCapable: etcdIsCapable(etcd?.version ?? DEFAULTS.etcdVersion),
    manifests: manifests
      .filter(({ kind }) => kind === 'FlowSchema' || kind === 'PriorityLevelConfiguration')
      .map((manifest): KubeObject => ({
        ...manifest,
        apiVersion: 'flowcontrol.apiserver.k8s.io/v1',
        metadata: { ...manifest.metadata },
      })),
  };
}
