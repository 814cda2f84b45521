/** The Kubernetes objects of a cluster file, cut down to what bears on the model. */
import { isDeepStrictEqual } from 'node:util';
import { match } from 'ts-pattern';
import { z } from 'zod';
import type { FlowSchema, PriorityLevel } from '../../../model/apf/config.ts';
import type { Release } from '../../../model/versions.ts';
import { pathOfField } from '../flow-control/decode.ts';
import { readFlowControlObject } from '../flow-control/manifests.ts';
import type { Problem } from '../../io/input-error.ts';
import { closest, quote, suggestion } from '../../io/suggest.ts';
import { problemsIn, validate } from '../../io/validate.ts';
import { isRecord, partOf, type InputDocument, type Path } from '../../io/yaml.ts';
import type { Cluster } from './cluster.ts';
import { LIMITS } from './limits.ts';
import { RESOURCE_NAME } from './built-in-resources.ts';
import { WEBHOOK_KINDS, webhookConfigurationSchema, type WebhookConfiguration } from './webhook-manifests.ts';

const named = { apiVersion: z.string().optional(), metadata: z.object({ name: z.string() }) };
const dnsName = z.string().regex(RESOURCE_NAME, 'expected a DNS name in lower case');

const apiServiceSchema = z.object({
  kind: z.literal('APIService'),
  ...named,
  spec: z.object({
    group: dnsName,
    version: z.string().optional(),
    service: z.object({ namespace: z.string().optional(), name: z.string().optional() }),
  }),
});

const crdSchema = z.object({
  kind: z.literal('CustomResourceDefinition'),
  ...named,
  spec: z.object({
    group: dnsName,
    names: z.object({ plural: dnsName }),
    scope: z.enum(['Namespaced', 'Cluster']).optional(),
    conversion: z.object({ strategy: z.enum(['None', 'Webhook']).optional() }).optional(),
  }),
});

export type Manifest =
  | FlowSchema
  | PriorityLevel
  | z.output<typeof apiServiceSchema>
  | z.output<typeof crdSchema>
  | WebhookConfiguration;

/** The kinds by which a cluster adds to what its apiservers do. */
export const EXTENSION_KINDS = ['APIService', 'CustomResourceDefinition', ...WEBHOOK_KINDS];
const KINDS = ['FlowSchema', 'PriorityLevelConfiguration', ...EXTENSION_KINDS];

export function isOfAnotherKind(object: InputDocument): boolean {
  const { value: kind } = partOf(object, ['kind']);
  return typeof kind === 'string' && ![...KINDS, 'Profile'].includes(kind);
}

export function manifestsOfKind<Kind extends Manifest['kind']>(
  cluster: Cluster,
  kind: Kind,
): Extract<Manifest, { kind: Kind }>[] {
  return (cluster.manifests ?? []).filter(
    (manifest): manifest is Extract<Manifest, { kind: Kind }> => manifest.kind === kind,
  );
}

/** Why these objects are too many to be read. */
export function countRefusal(objects: readonly InputDocument[]): string | undefined {
  return kindsRefusal(objects.map((object) => partOf(object, ['kind']).value));
}

/** The same for a text that is not parsed yet, since finding the places of so many takes seconds. */
export function countRefusalIn(text: string): string | undefined {
  const written = text.replace(/(^|\s)#.*/gm, '').matchAll(/\bkind["']?: *["']?(\w+)/g);
  return kindsRefusal([...written].map(([, kind]) => kind));
}

function kindsRefusal(kinds: readonly unknown[]): string | undefined {
  for (const kind of ['FlowSchema', 'PriorityLevelConfiguration']) {
    const { length } = kinds.filter((other) => other === kind);
    if (length > LIMITS.flowControlObjects)
      return `${length} ${kind}s are past the limit of ${LIMITS.flowControlObjects}`;
  }
  return undefined;
}

/** Gathers the manifests of one cluster, and what is wrong with them. */
export class ManifestReader {
  readonly problems: Problem[] = [];
  /** Each object as it was written, of the kinds that are read. */
  readonly documents: InputDocument[] = [];
  /** The kinds of the others. */
  readonly passedOver = new Set<string>();
  private readonly byIdentity = new Map<string, Manifest>();
  private readonly release: Release;

  constructor(release: Release) {
    this.release = release;
  }

  get manifests(): Manifest[] {
    return [...this.byIdentity.values()];
  }

  /** Objects of other kinds are passed over, as long as something in `source` is of use. */
  read(objects: readonly InputDocument[], source: InputDocument): void {
    const before = this.documents.length + this.problems.length;
    for (const object of objects) {
      const kind = partOf(object, ['kind']).value;
      if (typeof kind !== 'string') this.refuse(object, [], 'is not a Kubernetes object: it has no kind');
      else if (KINDS.includes(kind)) this.readObject(object, kind);
      else if (closest(kind, KINDS, 1))
        this.refuse(object, ['kind'], `cannot be ${quote(kind)}${suggestion(kind, KINDS)}`);
      else this.passedOver.add(kind);
    }
    if (objects.length > 0 && this.documents.length + this.problems.length === before) {
      this.refuse(source, [], `this manifest holds none of the kinds that are read: ${KINDS.join(', ')}`);
    }
  }

  private readObject(document: InputDocument, kind: string): void {
    this.documents.push(document);
    const manifest = match<string, Manifest | undefined>(kind)
      .with('APIService', () => this.readApiService(document))
      .with('CustomResourceDefinition', () => this.readWith(crdSchema, document))
      .with(...WEBHOOK_KINDS, () => this.readWith(webhookConfigurationSchema, document))
      .otherwise(() => this.readFlowControl(document));
    if (!manifest) return;
    const identity = `${kind} ${quote(manifest.metadata.name)}`;
    const key = `${kind}/${manifest.metadata.name}`;
    if (!isDeepStrictEqual(this.byIdentity.get(key) ?? manifest, manifest)) {
      this.refuse(document, ['metadata', 'name'], `the ${identity} is defined twice, in different ways`);
    }
    this.byIdentity.set(key, manifest);
  }

  private readApiService(document: InputDocument): Manifest | undefined {
    const { value: spec } = partOf(document, ['spec']);
    // Without a service, an APIService stands for a group that kube-apiserver serves by itself.
    if (!isRecord(spec) || spec.service) return this.readWith(apiServiceSchema, document);
    const slip = Object.keys(spec).find((key) => key !== 'service' && closest(key, ['service']));
    if (slip !== undefined) this.refuse(document, ['spec', slip], 'unknown field; did you mean "service"?');
    return undefined;
  }

  private readWith<Value>(schema: z.ZodType<Value>, document: InputDocument): Value | undefined {
    const { value, faults = [] } = validate(schema, document.value);
    this.problems.push(...problemsIn(document, faults));
    return value;
  }

  private readFlowControl(document: InputDocument): Manifest | undefined {
    if (isKeptUpToDate(document)) return undefined;
    const { object, errors, doubts } = readFlowControlObject(document.value, this.release);
    // kubectl refuses an unknown field too, and passing over it would check another object than was meant.
    const unknownFields = doubts.filter(({ refused, field }) => !refused && field !== 'apiVersion');
    const { value: name } = partOf(document, ['metadata', 'name']);
    const owner =
      typeof name === 'string' ? `${String(partOf(document, ['kind']).value)} ${quote(name)}: ` : '';
    for (const { field, message } of [...errors, ...unknownFields]) {
      const place = document.locate(pathOfField(field));
      this.problems.push({ ...place, message: `${owner}${field === '' ? '' : `${field}: `}${message}` });
    }
    return object;
  }

  private refuse(document: InputDocument, path: Path, message: string): void {
    this.problems.push(...problemsIn(document, [{ path, message }]));
  }
}

/** The server rewrites or deletes such an object at every start. It spares the exempt level's shares. */
export function isKeptUpToDate(document: InputDocument): boolean {
  const at = (...path: string[]): unknown => partOf(document, path).value;
  if (at('spec', 'exempt') && at('metadata', 'name') === 'exempt') {
    if (Number(at('spec', 'exempt', 'nominalConcurrencyShares')) > 0) return false;
  }
  return String(at('metadata', 'annotations', 'apf.kubernetes.io/autoupdate-spec')) === 'true';
}
