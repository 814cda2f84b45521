/** A cluster is copied into files that get published, so it keeps only what the model uses. */
import { documentOf, isRecord, partOf, type InputDocument, type Path } from '../../io/yaml.ts';
import { BUILT_IN_RESOURCES, splitName } from './built-in-resources.ts';
import type { Cluster } from './cluster.ts';
import { settingsOf } from './flags/apiserver.ts';
import { MODELED_FLAGS, normalizeFlags, type Component, type Flags } from './flags/index.ts';

const OVERRIDES = 'etcd-servers-overrides';
const PLAIN_ADDRESS = /^(https?:\/\/)?([\w.-]+|\[[\da-f:]+\])(:\d+)?\/?$/i;

/** It takes a cluster that was not checked too, as a stored result holds one. */
export function redacted(cluster: Cluster): Cluster {
  const safe = withFlags(cluster, (flags, component) => {
    const { [OVERRIDES]: overrides, ...kept } = only(flags, (name) =>
      MODELED_FLAGS[component].includes(name),
    );
    const anonymous = overrides && withoutCredentials(flags);
    return anonymous ? { ...kept, [OVERRIDES]: anonymous } : kept;
  });
  if (!Array.isArray(safe.manifests)) return safe;
  const manifests = safe.manifests.map((manifest) =>
    manifest?.kind === 'APIService'
      ? { ...manifest, spec: { group: manifest.spec?.group, service: {} } }
      : manifest,
  );
  return { ...safe, manifests };
}

/** With the flags that `redacted` took from the cluster in `origin`. It must reach no output. */
export function unredacted(cluster: Cluster, origin: InputDocument): Cluster {
  return withFlags(cluster, (flags, component, path) => {
    const written = normalizeFlags(partOf(origin, path).value);
    return {
      ...flags,
      ...only(written, (name) => name === OVERRIDES || !MODELED_FLAGS[component].includes(name)),
    };
  });
}

/** All that counts is which resources share a store, so an address that is more than a host and a port goes whole. */
function withoutCredentials(flags: Flags): string {
  const { overrides, coreServers } = settingsOf(flags);
  const moved = overrides.filter(
    ({ resource, servers }) => BUILT_IN_RESOURCES.has(resource) && servers !== coreServers,
  );
  const stores = [...new Set(moved.map(({ servers }) => servers))];
  const entries = moved.map(({ resource, servers }) => {
    const { group, plural } = splitName(resource);
    const isPlain = servers.split(';').every((server) => PLAIN_ADDRESS.test(server));
    return `${group}/${plural}#${isPlain ? servers : `hidden-${stores.indexOf(servers) + 1}`}`;
  });
  return entries.join(',');
}

function only(flags: Flags, keeps: (name: string) => boolean): Flags {
  return Object.fromEntries(Object.entries(flags).filter(([name]) => keeps(name)));
}

/** A copy with each set of flags changed. */
function withFlags(
  cluster: Cluster,
  change: (flags: Flags, component: Component, path: Path) => Flags,
): Cluster {
  const copy = structuredClone(cluster);
  const stores = Object.keys(copy.etcd?.overrides ?? {}).map((name) => ['etcd', 'overrides', name]);
  for (const path of [['apiServers'], ['etcd'], ...stores]) {
    const { value: section } = partOf(documentOf(copy), path);
    if (!isRecord(section) || section.flags === undefined) continue;
    const component = path[0] === 'etcd' ? 'etcd' : 'kube-apiserver';
    section.flags = change(normalizeFlags(section.flags), component, [...path, 'flags']);
  }
  return copy;
}
