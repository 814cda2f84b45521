import { InputError, type Problem } from '../../io/input-error.ts';
import { describeAnswer, isSuccess, type Answer, type ApiClient, type KubeObject } from './client.ts';
import { waitUntil } from './waiting.ts';

export interface ApiResource {
  readonly name: string;
  readonly kind: string;
  readonly namespaced: boolean;
}

type Place = Omit<Problem, 'message'>;

const SETTLE_MS = 30_000;
const FLOW_CONTROL = ['FlowSchema', 'PriorityLevelConfiguration'];

function apiPath(apiVersion: string): string {
  return apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
}

export function collectionPath(apiVersion: string, plural: string, namespace = ''): string {
  return `${apiPath(apiVersion)}${namespace && `/namespaces/${encodeURIComponent(namespace)}`}/${plural}`;
}

/** Empty when the version is not served. Subresources are left out. */
export async function resourcesOf(client: ApiClient, apiVersion: string): Promise<ApiResource[]> {
  if (!/^([a-z0-9][a-z0-9.-]*\/)?[a-z0-9]+$/.test(apiVersion)) return [];
  const answer = await client.request(apiPath(apiVersion));
  if (!isSuccess(answer)) return [];
  const { resources = [] } = JSON.parse(answer.body) as { resources?: ApiResource[] };
  return resources.filter(({ name }) => !name.includes('/'));
}

/** Creates or replaces an object, and waits until a CRD is served or a new FlowSchema is in force. */
export async function applyObject(client: ApiClient, object: KubeObject, place: Place = {}): Promise<void> {
  const { apiVersion, kind } = object;
  const { name = '', namespace } = object.metadata;
  const refuse = (why: string): InputError =>
    new InputError([{ ...place, message: `cannot apply ${kind} "${name}": ${why}` }]);
  const resource = (await resourcesOf(client, apiVersion)).find((served) => served.kind === kind);
  if (resource === undefined)
    throw refuse(`the server has no such kind in ${apiVersion}. Is its CRD applied?`);

  const collection = collectionPath(
    apiVersion,
    resource.name,
    resource.namespaced ? namespace || 'default' : '',
  );
  const url = `${collection}/${encodeURIComponent(name)}`;
  let answer: Answer = await client.request(collection, { method: 'POST', body: toSend(object) });
  await waitUntil(async () => {
    if (answer.status !== 409) return true;
    const { resourceVersion } = (await client.json(url)).metadata;
    answer = await client.request(url, { method: 'PUT', body: toSend(object, resourceVersion) });
    return answer.status !== 409;
  }, SETTLE_MS);
  if (!isSuccess(answer)) throw refuse(describeAnswer(answer));
  if (!(await waitUntil(() => inEffect(client, kind, url), SETTLE_MS))) throw refuse('it never took effect');
}

function toSend(object: KubeObject, resourceVersion?: string): KubeObject {
  const metadata = { ...object.metadata, resourceVersion, uid: undefined, managedFields: undefined };
  if (FLOW_CONTROL.includes(object.kind)) {
    // Or the server would put a default object of the same name back within a minute.
    metadata.annotations = { 'apf.kubernetes.io/autoupdate-spec': 'false', ...metadata.annotations };
  }
  return { ...object, metadata };
}

interface Definition {
  spec: { group: string; names: { plural: string }; versions: { name: string; served: boolean }[] };
}

async function inEffect(client: ApiClient, kind: string, url: string): Promise<boolean> {
  if (kind === 'FlowSchema') {
    // Its condition is written by the controller that has just taken it in.
    return (await client.json<{ status?: { conditions?: unknown } }>(url)).status?.conditions !== undefined;
  }
  if (kind !== 'CustomResourceDefinition') return true;
  const { group, names, versions } = (await client.json<Definition>(url)).spec;
  const discovered = await Promise.all(
    versions.filter(({ served }) => served).map(({ name }) => resourcesOf(client, `${group}/${name}`)),
  );
  return discovered.every((resources) => resources.some(({ name }) => name === names.plural));
}
