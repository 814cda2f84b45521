/** Which resources a cluster has, and what each of them holds. */
import { HOUR, SECOND } from '../../../model/kernel/units.ts';
import type { ResourceSetup } from '../../../model/setup.ts';
import { amountOf, microsOf } from '../../io/quantities.ts';
import {
  ALWAYS_PRESENT,
  BUILT_IN_RESOURCES,
  LEASES,
  fullName,
  isBuiltInGroup,
  splitName,
} from './built-in-resources.ts';
import type { ClientSpec, Cluster, ResourceSpec, TargetSpec } from './cluster.ts';
import type { ApiServerSettings } from './flags/apiserver.ts';
import { LIMITS } from './limits.ts';
import { manifestsOfKind } from './manifests.ts';
import { DEFAULTS, namespacesFor, resourceDefaults, type Assumptions } from './sizing.ts';

/** One entry of `resources`, written or implied. With a `*` in its name it stands for several types. */
export interface Declaration {
  /** Its key under `resources`, or the one that it would have. */
  readonly key: string;
  readonly name: string;
  readonly types: readonly string[];
  readonly spec: ResourceSpec;
  readonly servedBy: ResourceSetup['servedBy'];
  readonly clusterScoped: boolean;
  readonly hasWebhook: boolean;
}

/** What a declaration's types have in common. */
export type Contents = Omit<ResourceSetup, 'name' | 'group' | 'plural' | 'servedBy' | 'store' | 'cached'>;

export const TARGET_LISTS = ['informers', 'polls', 'writes'] as const;

export function nodesOf(cluster: Cluster): number {
  return cluster.nodes ?? cluster.resources?.nodes?.objects ?? DEFAULTS.nodes;
}

export function replicasOf(client: ClientSpec, nodes: number): number {
  return client.replicas === 'per-node' ? nodes : (client.replicas ?? 1);
}

function targetsOf(client: ClientSpec): TargetSpec[] {
  return TARGET_LISTS.flatMap((list): TargetSpec[] => client[list] ?? []);
}

export function declarationsOf(cluster: Cluster, settings: ApiServerSettings): Declaration[] {
  const crds = new Map(
    manifestsOfKind(cluster, 'CustomResourceDefinition').map(({ spec }) => [
      `${spec.names.plural}.${spec.group}`,
      spec,
    ]),
  );
  const aggregatedGroups = new Set(manifestsOfKind(cluster, 'APIService').map(({ spec }) => spec.group));
  const written = new Map(
    Object.entries(cluster.resources ?? {}).map(([key, spec]) => [fullName(key), { key, spec }]),
  );
  const mentioned = [
    ...(cluster.clients ?? []).flatMap(targetsOf).map(({ resource }) => fullName(resource)),
    ...settings.overrides.map(({ resource }) => resource),
  ].filter((name) => BUILT_IN_RESOURCES.has(name));

  // Sorted, so that a tool that reorders the keys of a file does not change its runs.
  const others = [...written.keys(), ...crds.keys(), ...mentioned].sort();
  return [...new Set([...ALWAYS_PRESENT, ...others])].map((name) => {
    const { key = name, spec = {} } = written.get(name) ?? {};
    const { group } = splitName(name);
    const crd = crds.get(name);
    const natural = aggregatedGroups.has(group)
      ? 'aggregated'
      : !crd && isBuiltInGroup(group)
        ? 'built-in'
        : 'crd';
    const scope = spec.scope ?? crd?.scope;
    return {
      key,
      name,
      types: name.includes('*')
        ? Array.from({ length: spec.types ?? 1 }, (_, n) => name.replace('*', String(n)))
        : [name],
      spec,
      servedBy: spec.servedBy ?? natural,
      clusterScoped: scope ? scope === 'Cluster' : (BUILT_IN_RESOURCES.get(name)?.clusterScoped ?? false),
      hasWebhook: crd?.conversion?.strategy === 'Webhook',
    };
  });
}

/** Declarations by every full name that a client may use for them. */
export function byName(declarations: readonly Declaration[]): Map<string, Declaration> {
  return new Map(
    declarations.flatMap((declared) => [declared.name, ...declared.types].map((name) => [name, declared])),
  );
}

/** How many distinct namespaces the clients name, at most, for each declaration. */
export function namedNamespaces(
  cluster: Cluster,
  declarations: readonly Declaration[],
): Map<Declaration, number> {
  const declared = byName(declarations);
  const templates = new Map<Declaration, Map<string, number>>();
  for (const client of cluster.clients ?? []) {
    for (const { resource, namespace } of targetsOf(client)) {
      const declaration = declared.get(fullName(resource));
      if (!namespace || !declaration) continue;
      const counts = templates.get(declaration) ?? new Map<string, number>();
      const count = namespace.includes('$(') ? replicasOf(client, nodesOf(cluster)) : 1;
      templates.set(declaration, counts.set(namespace, Math.max(count, counts.get(namespace) ?? 0)));
    }
  }
  return new Map([...templates].map(([key, counts]) => [key, [...counts.values()].reduce((a, b) => a + b)]));
}

export interface Surroundings {
  readonly nodes: number;
  readonly settings: ApiServerSettings;
  readonly named: ReadonlyMap<Declaration, number>;
}

export function contentsOf(
  declaration: Declaration,
  { nodes, settings, named }: Surroundings,
  assume: Assumptions,
): Contents {
  const { name, spec } = declaration;
  const field = `resources.${declaration.key}`;
  const defaults = resourceDefaults(name, nodes);
  const rate = (key: 'writesPerSecond' | 'createsPerSecond', byDefault: number): number =>
    byDefault === 0 ? (spec[key] ?? 0) : assume.or(spec[key], `${field}.${key}`, byDefault);
  /** Where the rest of the cluster settles a figure, another one in the file is overruled in the open. */
  const settled = (key: 'objects' | 'namespaces', value: number): number =>
    spec[key] === undefined || spec[key] === value ? value : assume.or(undefined, `${field}.${key}`, value);

  const timeToLive = name === 'events' ? settings.eventTtl : 0;
  const lifetime = (timeToLive || HOUR) / SECOND;
  const toSustain =
    name === 'events' && spec.objects !== undefined
      ? Number((spec.objects / lifetime).toPrecision(3))
      : undefined;
  const createsPerSecond = rate('createsPerSecond', toSustain ?? defaults.createsPerSecond);
  const usualCount =
    name === 'events' ? Math.min(LIMITS.objects, Math.round(createsPerSecond * lifetime)) : defaults.objects;
  const perNode = name === 'nodes' || name === LEASES;
  const objects = perNode
    ? settled('objects', name === LEASES ? Math.max(nodes, spec.objects ?? 0) : nodes)
    : assume.or(spec.objects, `${field}.objects`, usualCount);

  const fewest = named.get(declaration);
  const spread = Math.max(fewest ?? 1, spec.namespaces ?? namespacesFor(objects));
  // The number of namespaces matters only to a client that names one.
  if (fewest && !perNode && spec.namespaces === undefined)
    assume.or(undefined, `${field}.namespaces`, spread);
  const conversion = declaration.hasWebhook
    ? assume.or(spec.conversionTime, `${field}.conversionTime`, DEFAULTS.conversionTime)
    : spec.conversionTime;
  return {
    namespaces: declaration.clusterScoped ? 0 : settled('namespaces', perNode ? 1 : spread),
    perNode,
    objects,
    objectBytes: Math.ceil(amountOf(assume.or(spec.objectSize, `${field}.objectSize`, defaults.objectSize))),
    writesPerSecond: rate('writesPerSecond', defaults.writesPerSecond),
    createsPerSecond,
    deletesPerSecond: spec.deletesPerSecond ?? 0,
    timeToLive,
    conversionTime: microsOf(conversion ?? 0),
  };
}

export function isCached({ name, servedBy }: Declaration, settings: ApiServerSettings): boolean {
  if (name === 'events' || servedBy === 'aggregated' || !settings.watchCache) return false;
  // --watch-cache-sizes does not reach custom resources.
  return servedBy === 'crd' || !settings.uncached.includes(name);
}
