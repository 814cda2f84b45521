/** From a cluster file to the model's input: every default filled in, and every quantity a number. */
import { flowControlConfig } from '../../../model/apf/config.ts';
import { builtInClients } from '../../../model/clients/built-in.ts';
import type { CommandType } from '../../../model/commands.ts';
import type { ResourceSetup, ServerSetup, Setup } from '../../../model/setup.ts';
import { behaviorOf, etcdIsCapable, gatesOf, type Release } from '../../../model/versions.ts';
import { BUDGET_FIELDS, DEFAULT_BUDGETS, type Budgets } from '../../../properties/budgets.ts';
import { amountOf, microsOf } from '../../io/quantities.ts';
import { quote } from '../../io/suggest.ts';
import { fullName, splitName } from './built-in-resources.ts';
import { resolveClient } from './clients.ts';
import type { Cluster } from './cluster.ts';
import { COMMAND_TYPES } from './command-schema.ts';
import { settingsOf, type ApiServerSettings } from './flags/apiserver.ts';
import { gatesSetBy } from './flags/gates.ts';
import { manifestsOfKind } from './manifests.ts';
import { refusal, releasesOf } from './release.ts';
import { contentsOf, declarationsOf, isCached, namedNamespaces, nodesOf } from './resources.ts';
import { Assumptions, DEFAULTS, machineFor } from './sizing.ts';
import { planStores, resolveStores } from './stores.ts';
import { withRelease } from './vary.ts';

export interface ResolvedCluster {
  readonly setup: Setup;
  readonly budgets: Budgets;
  /** The defaults that stood in for what the file leaves out, such as `apiServers.memory: 32Gi`. */
  readonly assumed: string[];
  /** What the search may use, `wait` included. */
  readonly commandTypes: CommandType[];
}

/** With `upgradeTo`, a server can come back as that release, with the same flags and manifests. */
export function resolveCluster(
  cluster: Cluster,
  { upgradeTo }: { upgradeTo?: string } = {},
): ResolvedCluster {
  const { release, kubeletRelease } = releasesOf(cluster);
  const assume = new Assumptions();
  const nodes = assume.or(cluster.nodes, 'nodes', nodesOf(cluster));
  const serverCount = assume.or(cluster.apiServers?.count, 'apiServers.count', DEFAULTS.apiServers);
  const settings = settingsOf(cluster.apiServers?.flags);
  const server = resolveServer(cluster, settings, assume);
  const upgrade =
    upgradeTo === undefined
      ? null
      : resolveServer(withRelease(cluster, upgradeTo), settings, new Assumptions());

  const declarations = declarationsOf(cluster, settings);
  const plans = planStores(declarations, settings);
  const stores = resolveStores(cluster, plans, nodes, assume);
  const surroundings = { nodes, settings, named: namedNamespaces(cluster, declarations) };
  const resources: ResourceSetup[] = [];
  const indexes = new Map<string, number[]>();
  for (const declaration of declarations) {
    const shared = {
      servedBy: declaration.servedBy,
      store: Math.max(
        0,
        plans.findIndex(({ holds }) => holds.includes(declaration)),
      ),
      cached: isCached(declaration, settings),
      ...contentsOf(declaration, surroundings, assume),
    };
    const own = declaration.types.map((name) => resources.push({ name, ...splitName(name), ...shared }) - 1);
    for (const index of own) indexes.set(resources[index].name, [index]);
    indexes.set(declaration.name, own);
  }
  const indexesOf = (name: string): number[] => {
    const found = indexes.get(fullName(name));
    if (!found) throw refusal(cluster, [{ path: ['clients'], message: `unknown resource ${quote(name)}` }]);
    return found;
  };
  const clients = [
    ...builtInClients({ release, kubeletRelease, resources }),
    ...(cluster.clients ?? []).map((client) => resolveClient(client, release, indexesOf, assume)),
  ];

  const budgets = resolveBudgets(cluster, release);
  const { only = COMMAND_TYPES, except = [] } = cluster.commands ?? {};
  return {
    setup: {
      nodes,
      serverCount,
      server,
      upgrade,
      stores,
      resources,
      clients,
      convergeWithin: budgets.convergeWithin,
    },
    budgets,
    assumed: assume.listed,
    commandTypes: COMMAND_TYPES.filter(
      (type) => type === 'wait' || (only.includes(type) && !except.includes(type)),
    ),
  };
}

function resolveServer(cluster: Cluster, settings: ApiServerSettings, assume: Assumptions): ServerSetup {
  const { release } = releasesOf(cluster);
  const { cpu, memory, startupTime, livenessProbe } = cluster.apiServers ?? {};
  const machine = machineFor('apiServer', nodesOf(cluster));
  const capacity = {
    cpu: amountOf(assume.or(cpu, 'apiServers.cpu', machine.cpu)),
    memoryBytes: Math.round(amountOf(assume.or(memory, 'apiServers.memory', machine.memory))),
    startupTime: microsOf(assume.or(startupTime, 'apiServers.startupTime', DEFAULTS.startupTime)),
  };
  const gates = gatesOf(release, gatesSetBy(settings.gates, release));
  const etcdVersion = assume.or(cluster.etcd?.version, 'etcd.version', DEFAULTS.etcdVersion);
  return {
    behavior: behaviorOf(release, gates, etcdIsCapable(etcdVersion)),
    flowControl: flowControlConfig({
      release,
      schemas: manifestsOfKind(cluster, 'FlowSchema'),
      levels: manifestsOfKind(cluster, 'PriorityLevelConfiguration'),
      enabled: settings.priorityAndFairness,
      maxRequestsInflight: settings.maxRequestsInflight,
      maxMutatingRequestsInflight: settings.maxMutatingRequestsInflight,
    }),
    ...capacity,
    requestTimeout: settings.requestTimeout,
    minRequestTimeout: settings.minRequestTimeout,
    compactionInterval: settings.compactionInterval,
    storageInitializationTimeout: settings.storageInitializationTimeout,
    shutdownDelay: settings.shutdownDelay,
    shutdownWatchGracePeriod: settings.shutdownWatchGracePeriod,
    livenessExcludesEtcd: livenessProbe?.exclude?.includes('etcd') ?? false,
  };
}

function resolveBudgets(cluster: Cluster, release: Release): Budgets {
  const budgets = { ...DEFAULT_BUDGETS, nodeGracePeriod: release.nodeGracePeriod };
  for (const name of Object.keys(BUDGET_FIELDS) as (keyof Budgets)[]) {
    const given = cluster.budgets?.[name];
    if (given !== undefined)
      budgets[name] = BUDGET_FIELDS[name].kind === 'duration' ? microsOf(given) : Number(given);
  }
  return budgets;
}
