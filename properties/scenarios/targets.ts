import { BUILT_IN_CLIENT_NAMES } from '../../model/clients/built-in.ts';
import type { ClientSetup, Setup } from '../../model/setup.ts';

/** The names that commands can use in one cluster. A name that matters more is listed more often. */
export interface Targets {
  readonly servers: readonly number[];
  /** What clients write and watch, the most telling first. */
  readonly resources: readonly string[];
  readonly cachedResources: readonly string[];
  readonly customResources: readonly string[];
  /** The groups of clients that have informers, the user's own first. */
  readonly clients: readonly string[];
  /** Each of those groups with each resource that it watches. */
  readonly informers: readonly { client: string; resource: string }[];
  readonly flooders: readonly string[];
  readonly stores: readonly string[];
  readonly backends: readonly string[];
}

/** About how often a fault is aimed at what the user's clients read, for each time that it is not. */
const OWN_PER_OTHER = 5;

export function targetsOf(setup: Setup): Targets {
  const active = setup.clients.filter(
    ({ informers, polls, writes, leaderElection }) =>
      leaderElection || informers.length + polls.length + writes.length > 0,
  );
  // The built-in clients come first in a setup, and the user's are the less tried.
  const clients = active.toReversed();
  const resources = byInterest(setup);
  const stores = (aggregated: boolean): string[] =>
    setup.stores.filter(({ role }) => (role === 'aggregated') === aggregated).map(({ name }) => name);
  const informers = clients.flatMap(({ name, informers, polls }) =>
    [...new Set([...informers, ...polls].map(({ resource }) => resource))].map((resource) => ({
      client: name,
      resource: setup.resources[resource].name,
    })),
  );
  const readByUsers = new Set(
    informers.filter(({ client }) => isUsers(client)).map(({ resource }) => resource),
  );
  return {
    servers: Array.from({ length: setup.serverCount }, (_, server) => server),
    resources: resources.map(({ name }) => name),
    cachedResources: favoring(
      resources.filter(({ cached }) => cached).map(({ name }) => name),
      (name) => readByUsers.has(name),
    ),
    customResources: resources.filter(({ servedBy }) => servedBy === 'crd').map(({ name }) => name),
    clients: clients.map(({ name }) => name),
    informers: favoring(informers, ({ client }) => isUsers(client)),
    flooders: setup.clients
      .filter(({ floods, polls, duty }) => floods && !duty && polls.length > 0)
      .map(({ name }) => name),
    stores: stores(false),
    backends: stores(true),
  };
}

function isUsers(client: string): boolean {
  return !BUILT_IN_CLIENT_NAMES.some((name) => name === client);
}

/** The built-in clients watch many resources, but it is the user's clients whose conduct is in doubt. */
function favoring<Target>(targets: readonly Target[], isOwn: (target: Target) => boolean): Target[] {
  const own = targets.filter(isOwn);
  const others = targets.length - own.length;
  const repeats = own.length === 0 ? 0 : Math.floor((OWN_PER_OTHER * others) / own.length);
  return [...targets, ...Array.from({ length: repeats }, () => own).flat()];
}

/** The processes of the largest group of clients: the size that a smaller fleet is a share of. */
export function fullFleet({ nodes, clients }: Setup): number {
  const replicasOf = ({ replicas }: ClientSetup): number => (replicas === 'per-node' ? nodes : replicas);
  return Math.max(1, nodes, ...clients.map(replicasOf));
}

/** Every resource once, and twice more for each informer that the cluster declares for it. */
function byInterest({ resources, clients }: Setup): Setup['resources'] {
  const tickets = resources.map(() => 1);
  for (const { resource } of clients.flatMap(({ informers }) => informers)) tickets[resource] += 2;
  return resources
    .map((resource, index) => Array<typeof resource>(tickets[index]).fill(resource))
    .sort((one, other) => other.length - one.length || other[0].objects - one[0].objects)
    .flat();
}
