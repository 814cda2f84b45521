/** What the servers work out once about each caller. */
import { flowOf, type Flow } from '../apf/classify.ts';
import { groupsOf } from '../apf/identity.ts';
import { NONE, type ApiRequest, type Caller, type Verb } from '../protocol.ts';
import type { World } from '../world.ts';
import { setupOf, type Server } from './server.ts';

/** A write to a namespaced object has a namespace, even when its client looks at all of them. */
const SOME_NAMESPACE = 'default';

export interface CallerRecord {
  readonly user: number;
  /** It stands for many senders, so its requests are spread over the servers. */
  readonly spread: boolean;
  readonly watchEventsPerSecond: number;
  /** The slot of its latest request. */
  slot: number;
  /** Its flows by verb, before and after an upgrade. Null bypasses flow control. */
  flows: { readonly verb: Verb; readonly upgraded: boolean; readonly flow: Flow | null }[];
}

export function userNumber(world: World, name: string): number {
  return (world.users[`user ${name}`] ??= world.userCount++);
}

export function recordOf(world: World, caller: Caller): CallerRecord {
  const { callers } = world;
  while (callers.length <= caller.id) callers.push(null);
  return callers[caller.id] ?? (callers[caller.id] = newRecord(world, caller));
}

function newRecord(world: World, caller: Caller): CallerRecord {
  const client = world.setup.clients.find(({ name }) => name === caller.client);
  const duty = client?.duty;
  return {
    user: userNumber(world, caller.user),
    spread: duty === 'workload' || duty === 'events' || duty === 'outsider',
    watchEventsPerSecond: client?.watchEventsPerSecond ?? 0,
    slot: NONE,
    flows: [],
  };
}

export function flowFor(world: World, server: Server, { caller, verb }: ApiRequest): Flow | null {
  const { flows } = recordOf(world, caller);
  for (const known of flows) if (known.verb === verb && known.upgraded === server.upgraded) return known.flow;
  const selection = world.catalog.selections[caller.selection];
  const resource = world.setup.resources[selection.resource];
  const namesOneObject = verb !== 'list' && verb !== 'watch';
  const attributes = {
    verb,
    apiGroup: resource.group,
    resource: resource.plural,
    subresource: caller.subresource,
    namespace: selection.namespace || (namesOneObject && resource.namespaces > 0 ? SOME_NAMESPACE : ''),
    name: verb === 'create' ? '' : selection.name,
  };
  const user = { name: caller.user, groups: groupsOf(caller.user, caller.groups) };
  const flow = flowOf(setupOf(world, server).flowControl, attributes, user);
  flows.push({ verb, upgraded: server.upgraded, flow });
  return flow;
}
