/** Recognizes add-ons, by the images of a cluster's workloads and by the user agents of its audit logs. */
import { addonNamed, type AddonClient } from '../../config/addons/addon.ts';
import { ADDON_NAMES, type AddonName } from '../../config/addons/names.ts';
import type { ClientSpec } from '../../config/cluster/cluster.ts';
import type { InputDocument, Place } from '../../io/yaml.ts';
import { listed } from '../../../text/words.ts';
import { ITEM, type Entry } from './draft.ts';
import type { AddonSighting, Facts } from './facts.ts';
import { at, itemsOf, textAt, textOf } from './fields.ts';

let known: readonly AddonClient[] | undefined;

function addonClients(): readonly AddonClient[] {
  return (known ??= ADDON_NAMES.flatMap((name) => addonNamed(name).clients));
}

export function addonClientOf(program: string): AddonClient | undefined {
  return addonClients().find(({ recognizedBy }) => recognizedBy.program?.test(program));
}

/** `pod` is the workload itself, or its template. */
export function noteAddons(facts: Facts, workload: InputDocument, pod: InputDocument): void {
  for (const container of itemsOf(at(pod, 'spec.containers'))) {
    const client = clientIn(container);
    if (client === undefined) continue;
    const kinds = [workload, ...itemsOf(at(workload, 'metadata.ownerReferences'))].map((one) =>
      textAt(one, 'kind'),
    );
    // A log agent that is not on every node is a sidecar or an aggregator, and does not watch the cluster.
    if (client.replicas === 'per-node' && !kinds.includes('DaemonSet')) continue;
    const [namespace, name] = [textAt(workload, 'metadata.namespace'), textAt(workload, 'metadata.name')];
    const account = textAt(pod, 'spec.serviceAccountName');
    const replicas = Number(textAt(workload, 'spec.replicas') || 1);
    if (!(replicas > 0)) continue;
    facts.addons.push({
      client: client.name,
      identity: `${kinds[0]} ${namespace}/${name}`,
      namespace,
      isPod: pod === workload,
      replicas,
      user: namespace && account && `system:serviceaccount:${namespace}:${account}`,
      place: workload.locate(),
    });
  }
}

function clientIn(container: InputDocument): AddonClient | undefined {
  const [repository] = textAt(container, 'image')
    .slice(0, 500)
    .split(/@|:(?![^@]*\/)/);
  const words = (): string[] =>
    ['command', 'args'].flatMap((field) => itemsOf(at(container, field)).map(textOf));
  return addonClients().find(
    ({ recognizedBy: { image, args } }) => image.test(repository) && words().join(' ').includes(args),
  );
}

/** The add-ons, and what their workloads say of the clients that are not among `logged`. */
export function addonEntries(facts: Facts, logged: readonly Entry[]): Entry[] {
  const seen = new Map<string, Place>(facts.addons.toReversed().map(({ client, place }) => [client, place]));
  for (const { program, file } of facts.traffic.senders.values()) {
    const name = addonClientOf(program)?.name;
    if (name !== undefined && !seen.has(name)) seen.set(name, { file });
  }
  if (seen.size === 0) return [];
  const isLogged = ({ name }: AddonClient): boolean =>
    logged.some(({ value }) => (value as ClientSpec).name === name);
  return [
    ...ADDON_NAMES.flatMap((name) => addonEntry(name, seen)),
    ...addonClients()
      .filter((client) => !isLogged(client))
      .flatMap((client) => overrideOf(client, facts.addons)),
  ];
}

function addonEntry(name: AddonName, seen: ReadonlyMap<string, Place>): Entry[] {
  const clients = addonNamed(name).clients.map((client) => client.name);
  const [place] = clients.flatMap((client) => seen.get(client) ?? []);
  const unseen = clients.filter((client) => !seen.has(client));
  if (unseen.length === clients.length) return [];
  const remarks = unseen.length > 0 ? ['', `Not seen, but taken to run too: ${listed(unseen)}.`] : [];
  return [{ path: ['addons', ITEM], value: name, place, remarks }];
}

function standInFor(client: AddonClient, all: readonly AddonSighting[]): Entry[] {
  const { name, recognizedBy } = client;
  const siblings = ADDON_NAMES.map(addonNamed).find(({ clients }) => clients.includes(client))?.clients ?? [];
  const beside = all.find((one) => siblings.some((sibling) => sibling.name === one.client));
  if (recognizedBy.unseenReplicas === undefined || beside === undefined) return [];
  const value = { name, replicas: recognizedBy.unseenReplicas };
  const remarks = ['it is not among the workloads, so each node is taken to do its work'];
  return [{ path: ['clients', ITEM], value, place: beside.place, remarks }];
}

function overrideOf(client: AddonClient, all: readonly AddonSighting[]): Entry[] {
  const { name, replicas } = client;
  const own = all.filter((one) => one.client === name);
  if (own.length === 0) return standInFor(client, all);
  const distinct = [...new Map(own.map((one) => [one.identity, one])).values()];
  // Pods and what makes them are two counts of the same replicas.
  const counts = [true, false].map((ofPods) =>
    distinct.filter(({ isPod }) => isPod === ofPods).reduce((sum, one) => sum + one.replicas, 0),
  );
  const [{ user, place }] = own;
  const value = {
    name,
    ...(replicas !== 'per-node' && { replicas: Math.max(...counts) }),
    ...(user && { user }),
  };
  return [{ path: ['clients', ITEM], value, place, remarks: ['the rest is as its add-on has it'] }];
}
