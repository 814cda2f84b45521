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
import { groupsBy } from '../../io/group-by.ts';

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
  const moved = [...clientRequests(setup)].flatMap(({ client, replica, user, attributes }) => {
    const [before, after] = [baseline, setup.server.flowControl].map((config) => {
      const flow = flowOf(config, attributes, user);
      return flow && config.levels[flow.level].name;
    });
    return before === after ? [] : [{ move: { client: client.name, before, after }, replica, attributes }];
  });
  return groupsBy(moved, ({ move }) => JSON.stringify(move)).map((alike) => ({
    ...alike[0].move,
    requests: [...new Set(alike.map(({ attributes }) => `${attributes.verb} ${resourcePath(attributes)}`))],
    replicas: new Set(alike.map(({ replica }) => replica)).size,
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
        const name = pinnedValue(terms, 'metadata.name');
        const attributes = { verb, apiGroup, resource, subresource, namespace, name };
        yield { client, replica, user, attributes, pinnedNode: pinnedValue(terms, 'spec.nodeName') };
      }
    }
  }
}

function habitsOf(
  { informers, polls, writes, duty, leaderElection, user }: ClientSetup,
  { resources }: Setup,
): Habit[] {
  const [leases, events, nodes] = [LEASES, 'events', 'nodes'].map((name) => resourceNamed(resources, name));
  const lease = (namespace: string): Habit => ({ verb: 'update', resource: leases, namespace });
  const habits: Habit[] = [...polls.map((poll) => ({ ...poll, verb: 'list' })), ...writes];
  for (const { reconcile, ...target } of informers) {
    habits.push({ ...target, verb: 'list' }, { ...target, verb: 'watch' });
    if (reconcile) habits.push({ ...target, ...reconcile });
  }
  if (leaderElection) habits.push(lease(substitute(serviceAccountOf(user)?.namespace ?? 'kube-system', 0)));
  if (duty === 'events') habits.push({ verb: 'create', resource: events });
  if (duty === 'kubelet') {
    habits.push(lease('kube-node-lease'), { verb: 'patch', resource: nodes, subresource: 'status' });
  }
  return habits;
}
