/** The same cluster on another release, or with a smaller fleet. */
import { LEASES } from './built-in-resources.ts';
import type { Cluster, ResourceSpec } from './cluster.ts';
import { flagFaults } from './check-flags.ts';
import { settingsOf } from './flags/apiserver.ts';
import { gateRefusal, parseGates } from './flags/gates.ts';
import { validateFlags } from './flags/index.ts';
import { originOf, refusal, releaseNamed, rememberOrigin } from './release.ts';
import {
  contentsOf,
  declarationsOf,
  namedNamespaces,
  nodesOf,
  type Contents,
  type Declaration,
} from './resources.ts';
import { Assumptions, machineFor } from './sizing.ts';

export interface ReleaseOptions {
  /** Given this, a gate or flag that the release refuses is left out and described to it, and is no error. */
  readonly onDropped?: (description: string) => void;
}

/** Throws where a real server of that release would not start with the cluster's flags. */
export function withRelease(cluster: Cluster, version: string, { onDropped }: ReleaseOptions = {}): Cluster {
  const release = releaseNamed(version);
  const varied = { ...cluster, kubernetesVersion: version.trim() };
  if (onDropped && cluster.apiServers?.flags) {
    const { 'feature-gates': gates, ...others } = cluster.apiServers.flags;
    const refused = validateFlags('kube-apiserver', others, release);
    for (const { flag, message } of refused) onDropped(`left out --${flag}: ${message}`);
    const flags = Object.fromEntries(
      Object.entries(others).filter(([name]) => !refused.some(({ flag }) => flag === name)),
    );
    const kept = parseGates(gates).filter((setting) => {
      const reason = gateRefusal(setting, release);
      if (reason !== undefined) onDropped(`left out the feature gate ${setting.text}: ${reason}`);
      return reason === undefined;
    });
    if (kept.length > 0) flags['feature-gates'] = kept.map(({ text }) => text).join(',');
    varied.apiServers = { ...cluster.apiServers, flags };
  }
  const origin = originOf(cluster);
  const faults = flagFaults(varied, origin.value);
  if (faults.length > 0) throw refusal(cluster, faults);
  rememberOrigin(varied, origin);
  return varied;
}

const PINNED = ['objects', 'writesPerSecond', 'createsPerSecond', 'namespaces'] as const;

/** Scales the nodes and the replicas. Capacities, rates and other objects stay as they are at full size. */
export function withFleet(cluster: Cluster, share: number): Cluster {
  if (share >= 1) return cluster;
  const scale = (count: number): number => Math.min(count, Math.max(1, Math.round(count * share)));
  const fullSize = nodesOf(cluster);
  const nodes = scale(fullSize);
  const scaled: Cluster = {
    ...cluster,
    nodes,
    apiServers: { ...machineFor('apiServer', fullSize), ...cluster.apiServers },
    etcd: { ...machineFor('etcd', fullSize), ...cluster.etcd },
  };
  if (cluster.clients) {
    scaled.clients = cluster.clients.map((client) =>
      typeof client.replicas === 'number' ? { ...client, replicas: scale(client.replicas) } : client,
    );
  }
  const before = contentsByDeclaration(cluster);
  const resources = { ...cluster.resources };
  contentsByDeclaration(scaled).forEach(([{ key, name, spec }, after], index) => {
    const [, full] = before[index];
    const pinned: ResourceSpec = { ...spec };
    if (!full.perNode) {
      for (const field of PINNED) if (after[field] !== full[field]) pinned[field] = full[field];
    } else if (spec.objects !== undefined) {
      pinned.objects = name === LEASES ? full.objects - fullSize + nodes : nodes;
    }
    if (Object.keys(pinned).length > 0) resources[key] = pinned;
  });
  return { ...scaled, resources };
}

function contentsByDeclaration(cluster: Cluster): [Declaration, Contents][] {
  const settings = settingsOf(cluster.apiServers?.flags);
  const declarations = declarationsOf(cluster, settings);
  const surroundings = { nodes: nodesOf(cluster), settings, named: namedNamespaces(cluster, declarations) };
  return declarations.map((declared) => [declared, contentsOf(declared, surroundings, new Assumptions())]);
}
