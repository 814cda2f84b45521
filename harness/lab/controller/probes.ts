/**
 * Objects of our own among those that the controller watches. Changing and deleting them gives it
 * something to miss, and leaves the user's objects as they were applied.
 */
import { collectionPath, resourcesOf } from '../servers/apply.ts';
import { isSuccess, type ApiClient, type KubeObject } from '../servers/client.ts';
import type { Informer } from './informers.ts';

export interface Probes {
  /** The subjects of the informers whose resource has a probe. */
  readonly reach: ReadonlySet<string>;
  change(): Promise<void>;
  /** Deletes one probe of each informer, and leaves the other. */
  deleteSome(): Promise<void>;
  deleteAll(): Promise<void>;
}

const POD = { containers: [{ name: 'probe', image: 'probe' }] };
const LABELS = { 'stampede-probe': 'true' };
const WORKLOAD = { selector: { matchLabels: LABELS }, template: { metadata: { labels: LABELS }, spec: POD } };

/** The least that the server accepts, for the kinds that need more than a name. */
const SPECS = new Map<string, object>([
  ['Pod', POD],
  ['Service', { clusterIP: 'None' }],
  ...['Deployment', 'ReplicaSet', 'StatefulSet', 'DaemonSet'].map((kind) => [kind, WORKLOAD] as const),
]);
/** These cannot be deleted without a controller manager, or would change how the server behaves. */
const NEVER_PROBED =
  /^(namespaces$|leases\.|.*\.(flowcontrol\.apiserver|admissionregistration|apiextensions|apiregistration)\.k8s\.io$)/;

/** Makes two for each informer, so that a list has two pages. Each is a copy of an applied object, if any fits. */
export async function createProbes(
  admin: ApiClient,
  informers: readonly Informer[],
  applied: readonly KubeObject[],
  serial: number,
): Promise<Probes> {
  const made = await Promise.all(
    informers.map(async (informer, index) => {
      const names = ['a', 'b'].map((letter) => `stampede-probe-${serial}-${index}${letter}`);
      return { subject: informer.asked.subject, urls: await create(admin, informer, applied, names) };
    }),
  );
  const probed = made.filter(({ urls }) => urls.length > 0);
  const all = probed.flatMap(({ urls }) => urls);
  const patch = (url: string, metadata: object): Promise<unknown> =>
    admin.request(url, { method: 'PATCH', body: { metadata } });
  const remove = async (url: string): Promise<void> => {
    await admin.request(`${url}?gracePeriodSeconds=0`, { method: 'DELETE' });
    await patch(url, { finalizers: null });
  };
  let changes = 0;
  return {
    reach: new Set(probed.map(({ subject }) => subject)),
    async change() {
      const annotations = { 'stampede-change': String(++changes) };
      await Promise.all(all.map((url) => patch(url, { annotations })));
    },
    deleteSome: async () => void (await Promise.all(probed.map(({ urls }) => remove(urls[0])))),
    deleteAll: async () => void (await Promise.all(all.map(remove))),
  };
}

async function create(
  admin: ApiClient,
  { asked }: Informer,
  applied: readonly KubeObject[],
  names: readonly string[],
): Promise<string[]> {
  if (NEVER_PROBED.test(asked.resource) || asked.fieldSelector.includes('metadata.name=')) return [];
  const plural = asked.resource.split('.')[0];
  const resource = (await resourcesOf(admin, asked.apiVersion)).find(({ name }) => name === plural);
  if (resource === undefined) return [];
  const { apiVersion } = asked;
  const { kind } = resource;
  const model = applied.find((object) => object.kind === kind && object.apiVersion === apiVersion);
  const namespace = asked.namespace || model?.metadata.namespace || 'default';
  const collection = collectionPath(apiVersion, plural, resource.namespaced ? namespace : '');
  const labels = {
    ...(model?.metadata.labels as object | undefined),
    ...labelsMatching(asked.labelSelector),
  };
  const bare = { apiVersion, kind, spec: SPECS.get(kind) };
  const urls: string[] = [];
  for (const name of names) {
    for (const base of model === undefined ? [bare] : [model, bare]) {
      const body = { ...base, metadata: { name, labels, annotations: model?.metadata.annotations } };
      if (!isSuccess(await admin.request(collection, { method: 'POST', body }))) continue;
      urls.push(`${collection}/${name}`);
      break;
    }
  }
  return urls;
}

/** For the terms `key`, `key=value` and `key in (value, …)`. The negative ones match as it is. */
export function labelsMatching(selector: string): Record<string, string> {
  const terms = selector.split(/,(?![^(]*\))/).flatMap((term) => {
    const parts = /^\s*([\w./-]+)\s*(?:$|==?\s*([\w.-]*)|\sin\s*\(\s*([\w.-]*))/.exec(term);
    return parts === null ? [] : [[parts[1], parts[2] ?? parts[3] ?? 'true'] as const];
  });
  return Object.fromEntries(terms);
}
