/** A server answers 400 to a field selector that the resource lacks, where the model would match everything. */
import { z } from 'zod';
import { parseFieldSelector } from '../../../model/apf/selectors.ts';
import { quote, suggestion } from '../../io/suggest.ts';
import type { InputDocument } from '../../io/yaml.ts';
import { BUILT_IN_RESOURCES } from './built-in-resources.ts';

/** By a resource's full name, the fields that it can be selected by beyond its name and namespace. */
export type SelectableFields = ReadonlyMap<string, readonly string[]>;

const REFERENCE = ['kind', 'name', 'namespace', 'uid', 'apiVersion', 'resourceVersion', 'fieldPath'];

/** What real servers of 1.30 or 1.34 took, in any API version. `spec.pool.name` is from later source. */
const BUILT_IN_FIELDS: SelectableFields = new Map(
  Object.entries({
    pods: [
      ...['nodeName', 'host', 'restartPolicy', 'schedulerName', 'serviceAccountName', 'hostNetwork'].map(
        (field) => `spec.${field}`,
      ),
      ...['phase', 'podIP', 'podIPs', 'nominatedNodeName'].map((field) => `status.${field}`),
    ],
    events: [
      ...['type', 'reason', 'source', 'reportingComponent', 'reportingController'],
      ...REFERENCE.flatMap((field) => [`involvedObject.${field}`, `regarding.${field}`]),
    ],
    namespaces: ['status.phase'],
    nodes: ['spec.unschedulable'],
    replicationcontrollers: ['status.replicas'],
    secrets: ['type'],
    services: ['spec.type', 'spec.clusterIP'],
    'jobs.batch': ['status.successful'],
    'certificatesigningrequests.certificates.k8s.io': ['spec.signerName'],
    'clustertrustbundles.certificates.k8s.io': ['spec.signerName'],
    'podcertificaterequests.certificates.k8s.io': ['spec.nodeName', 'spec.signerName', 'spec.podName'],
    'resourceslices.resource.k8s.io': [
      'spec.nodeName',
      'spec.driver',
      'spec.pool.name',
      'nodeName',
      'driverName',
    ],
  }),
);

const WITHOUT_NAMESPACE = /^(namespaces|nodes)$|\.certificates\.k8s\.io$|^resourceslices\./;

const crdWithVersions = z.object({
  spec: z.object({
    group: z.string(),
    names: z.object({ plural: z.string() }),
    versions: z.array(z.object({ selectableFields: z.array(z.object({ jsonPath: z.string() })).nullish() })),
  }),
});

/** Of the CRDs among `manifests` that list their versions. One that is cut down to less says nothing. */
export function declaredFields(manifests: readonly InputDocument[]): SelectableFields {
  const specs = manifests.flatMap(({ value }) => crdWithVersions.safeParse(value).data?.spec ?? []);
  return new Map(
    specs.map(({ group, names, versions }) => [
      `${names.plural}.${group}`,
      versions
        .flatMap(({ selectableFields }) => selectableFields ?? [])
        .map(({ jsonPath }) => jsonPath.replace(/^\./, '')),
    ]),
  );
}

/** Why a server would refuse the selector. A resource whose fields are not known may have any outside `metadata`. */
export function selectorRefusal(
  selector: string,
  resource: string,
  declared: SelectableFields,
): string | undefined {
  const terms = parseFieldSelector(selector);
  if (!terms)
    return `expected terms such as spec.nodeName=a or status.phase!=Failed, found ${quote(selector)}`;
  const own = BUILT_IN_RESOURCES.has(resource)
    ? (BUILT_IN_FIELDS.get(resource) ?? [])
    : declared.get(resource);
  const metadata = WITHOUT_NAMESPACE.test(resource)
    ? ['metadata.name']
    : ['metadata.name', 'metadata.namespace'];
  const known = [...metadata, ...(own ?? [])];
  const unknown = terms
    .map(({ field }) => field.trim())
    .find((field) => !known.includes(field) && (own !== undefined || /^metadata\./i.test(field)));
  if (unknown === undefined) return undefined;
  return `${resource} cannot be selected by ${quote(unknown)}${suggestion(unknown, known)}`;
}
