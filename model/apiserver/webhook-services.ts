/** What stands behind admission webhooks: pods, which are clients of the cluster and need admitting themselves. */
import { clientOf, loopsOf, type Process } from '../clients/fleet.ts';
import { informerOf, isCopy } from '../clients/informer-state.ts';
import { restartClients, stopClients } from '../clients/lifecycle.ts';
import { watchesOnStandby } from '../clients/start-loops.ts';
import type { Micros } from '../kernel/units.ts';
import type { WebhookCall } from '../observations.ts';
import { NONE, type ApiRequest } from '../protocol.ts';
import type { WebhookServiceSetup, WebhookSetup } from '../setup.ts';
import type { World } from '../world.ts';
import { podCreation, reachOf } from './webhook-matching.ts';

/** How a call ends is settled as it is made. Without a request, it is about a pod of a webhook's service. */
export function callWebhook(
  world: World,
  webhook: WebhookSetup,
  server: number,
  request: ApiRequest | null,
): WebhookCall {
  const { name, client } = world.setup.webhookServices[webhook.service];
  const [outcome, takes] = outcomeOf(world, webhook);
  const call: WebhookCall = {
    kind: 'webhook-call',
    at: world.now,
    webhook: webhook.name,
    service: name,
    servedBy: client === NONE ? '' : world.setup.clients[client].name,
    server,
    request,
    outcome,
    takes,
    failsOpen: webhook.failsOpen,
  };
  world.observations.push(call);
  return call;
}

export function failsWrite({ outcome, failsOpen }: WebhookCall): boolean {
  return outcome !== 'answered' && !failsOpen;
}

function outcomeOf(
  world: World,
  { service, callTime, timeout }: WebhookSetup,
): [WebhookCall['outcome'], Micros] {
  const { down, delay } = world.conditions.webhookServices[service];
  if (down === 'hangs') return ['timed-out', timeout];
  if (
    world.servicesWithoutPods.includes(service) ||
    !hasEndpoint(world, world.setup.webhookServices[service])
  )
    return ['refused', 0];
  return callTime + delay < timeout ? ['answered', callTime + delay] : ['timed-out', timeout];
}

function hasEndpoint(world: World, { client, readyOnce }: WebhookServiceSetup): boolean {
  if (client === NONE) return true;
  return world.fleet.replicas[client].some((id) => {
    const replica = world.fleet.processes[id];
    if (readyOnce === 'leading') return replica.working;
    return replica.running && (readyOnce === 'running' || hasSynced(world, replica));
  });
}

/** Informers that only a leader starts have no part in a replica's readiness. */
function hasSynced(world: World, replica: Process): boolean {
  if (clientOf(world, replica).leaderElection && !watchesOnStandby(world, replica)) return true;
  return loopsOf(world, replica, 'informer').every((loop) => {
    const informer = informerOf(world, loop);
    return informer.synced || isCopy(informer);
  });
}

export function losePods(world: World, service: number): void {
  if (!world.servicesWithoutPods.includes(service)) world.servicesWithoutPods.push(service);
  const { client } = world.setup.webhookServices[service];
  if (client !== NONE) stopClients(world, world.setup.clients[client].name);
}

/** Once a second: the controller of each service whose outage is over tries to create its pods. */
export function replacePods(world: World): void {
  if (world.servicesWithoutPods.length === 0 || !world.servers.some(({ ready }) => ready)) return;
  for (const service of [...world.servicesWithoutPods]) {
    const { namespace, client } = world.setup.webhookServices[service];
    if (world.conditions.webhookServices[service].down !== '' || !admitsPods(world, namespace)) continue;
    world.servicesWithoutPods = world.servicesWithoutPods.filter((other) => other !== service);
    if (client !== NONE) restartClients(world, world.setup.clients[client].name);
  }
}

/** Where a label can spare a pod, a webhook's own are taken to have it. */
function admitsPods(world: World, namespace: string): boolean {
  if (namespace === '') return true;
  return !world.setup.webhooks
    .filter((webhook) => reachOf(webhook, podCreation(namespace)) === 'all')
    .some((webhook) => failsWrite(callWebhook(world, webhook, NONE, null)));
}
