/** The requests that a cluster's clients send, replica by replica, as flow control sees them. */
import { flowOf } from '../../../model/apf/classify.ts';
import type { FlowControlConfig } from '../../../model/apf/config.ts';
import { groupsOf, serviceAccountOf, type User } from '../../../model/apf/identity.ts';
import { resourcePath, type ResourceAttributes } from '../../../model/apf/matching.ts';
import { parseFieldSelector, pinnedValue } from '../../../model/apf/selectors.ts';
import { isInterested } from '../../../model/apf/work.ts';
import { LEASES, resourceNamed } from '../../../model/clients/built-in.ts';
import { substitute } from '../../../model/clients/populate.ts';
import type { ClientSetup, Setup, Target } from '../../../model/setup.ts';

/** Requests that one configuration puts in another level than the other does. */
export interface Move {
  readonly client: string;
  /** Such as `list pods`. */
  readonly requests: string[];
  readonly replicas: number;
  /** Null where the requests bypass flow control. */
  readonly before: string | null;
  readonly after: string | null;
}

interface Habit extends Target {
  readonly verb: string;
  readonly subresource?: string;
}

interface ClientRequest {
  readonly client: ClientSetup;
  readonly replica: number;
  readonly user: User;
  readonly attributes: ResourceAttributes;
  readonly pinnedNode: string;
}

export function movesBetween(baseline: FlowControlConfig, setup: Setup): Move[] {
  const moves = new Map<
    string,
    Pick<Move, 'client' | 'before' | 'after'> & { requests: Set<string>; replicas: Set<number> }
  >();
  for (const { client, replica, user, attributes } of clientRequests(setup)) {
    const [before, after] = [baseline, setup.server.flowControl].map((config) => {
      const flow = flowOf(config, attributes, user);
      return flow && config.levels[flow.level].name;
    });
    if (before === after) continue;
    const key = JSON.stringify([client.name, before, after]);
    const move = moves.get(key) ?? {
      client: client.name,
      before,
      after,
      requests: new Set(),
      replicas: new Set(),
    };
    move.requests.add(`${attributes.verb} ${resourcePath(attributes)}`);
    move.replicas.add(replica);
    moves.set(key, move);
  }
  return [...moves.values()].map((move) => ({
    ...move,
    requests: [...move.requests],
    replicas: move.replicas.size,
  }));
}

/** The watches on one server that a write is charged for, when they are spread evenly. */
export function watchersOf(write: ResourceAttributes, setup: Setup): number {
  let watches = 0;
  for (const { client, replica, attributes, pinnedNode } of clientRequests(setup)) {
    const idleStandby = client.leaderElection && replica > 0 && !client.profile.leaderElection.standbyWatches;
    if (attributes.verb === 'watch' && !idleStandby && isInterested(attributes, pinnedNode, write)) watches++;
  }
  return Math.round(watches / setup.serverCount);
}

function* clientRequests(setup: Setup): Generator<ClientRequest> {
  for (const client of setup.clients) {
    const habits = habitsOf(client, setup);
    const replicas = client.replicas === 'per-node' ? setup.nodes : client.replicas;
    for (let replica = 0; replica < replicas; replica++) {
      const own = (text = ''): string => substitute(text, replica);
      const user = { name: own(client.user), groups: groupsOf(own(client.user), client.groups.map(own)) };
      for (const { verb, subresource = '', ...target } of habits) {
        const { group: apiGroup, plural: resource, namespaces } = setup.resources[target.resource];
        const terms = parseFieldSelector(own(target.fieldSelector)) ?? [];
        // A write is always in some namespace, even when its client works across all of them.
        const fallback = verb === 'list' || verb === 'watch' ? '' : 'default';
        const namespace = namespaces === 0 ? '' : own(target.namespace) || fallback;
        const attributes = {
          verb,
          apiGroup,
          resource,
          subresource,
          namespace,
          name: pinnedValue(terms, 'metadata.name'),
        };
        yield { client, replica, user, attributes, pinnedNode: pinnedValue(terms, 'spec.nodeName') };
      }
    }
  }
}

function habitsOf(
  { informers, polls, writes, duty, leaderElection, user }: ClientSetup,
  { resources }: Setup,
): Habit[] {
  const lease = (namespace: string): Habit => ({
    verb: 'update',
    resource: resourceNamed(resources, LEASES),
    namespace,
  });
  const habits: Habit[] = [...polls.map((poll) => ({ ...poll, verb: 'list' })), ...writes];
  for (const { reconcile, ...target } of informers) {
    habits.push({ ...target, verb: 'list' }, { ...target, verb: 'watch' });
    if (reconcile) habits.push({ ...target, ...reconcile });
  }
  if (leaderElection) habits.push(lease(substitute(serviceAccountOf(user)?.namespace ?? 'kube-system', 0)));
  if (duty === 'events') habits.push({ verb: 'create', resource: resourceNamed(resources, 'events') });
  if (duty === 'kubelet') {
    habits.push(lease('kube-node-lease'), {
      verb: 'patch',
      resource: resourceNamed(resources, 'nodes'),
      subresource: 'status',
    });
  }
  return habits;
}
