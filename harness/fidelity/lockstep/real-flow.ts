/** Flow control on a real server: which objects it accepts, and where it puts a request. */
import type { IncomingHttpHeaders } from 'node:http2';
import { z } from 'zod';
import { UnsupportedRow } from '../conformance/row.ts';
import { InputError } from '../../io/input-error.ts';
import {
  ApiClient,
  describeAnswer,
  isSuccess,
  type KubeObject,
  type List,
} from '../../lab/servers/client.ts';
import type { Lab } from '../../lab/servers/lab.ts';
import { waitUntil } from '../../lab/servers/waiting.ts';

export const FLOW_CONTROL_API = 'flowcontrol.apiserver.k8s.io/v1';
const PATIENCE_MS = 60_000;

const flowObject = z.looseObject({
  apiVersion: z.string().regex(/^flowcontrol\.apiserver\.k8s\.io\/\w+$/),
  kind: z.enum(['FlowSchema', 'PriorityLevelConfiguration']),
  metadata: z.looseObject({ name: z.string().optional() }).optional(),
});
export const validationInput = z.object({ operation: z.enum(['create', 'update']), object: flowObject });
type FlowObject = z.infer<typeof flowObject>;

export interface FlowRequest {
  readonly method: string;
  readonly url: string;
  readonly user: string;
  readonly groups: readonly string[];
}

/** It sorts first, or a schema of the same precedence could take its request. */
const MARK = '0-0-stampede-mark';
const MARK_REQUEST = { method: 'GET', url: '/version', user: MARK, groups: ['system:authenticated'] };
/** Created after every change. Once a request lands in them, the server has taken in all that came before. */
const MARKS = [
  {
    kind: 'PriorityLevelConfiguration',
    spec: { type: 'Limited', limited: { nominalConcurrencyShares: 1, limitResponse: { type: 'Reject' } } },
  },
  {
    kind: 'FlowSchema',
    spec: {
      matchingPrecedence: 2,
      priorityLevelConfiguration: { name: MARK },
      rules: [
        {
          subjects: [{ kind: 'User', user: { name: MARK } }],
          nonResourceRules: [{ verbs: ['get'], nonResourceURLs: [MARK_REQUEST.url] }],
        },
      ],
    },
  },
].map((mark) => flowObject.parse({ apiVersion: FLOW_CONTROL_API, metadata: { name: MARK }, ...mark }));

export function flowObjectsOf(objects: readonly unknown[]): FlowObject[] {
  const { data } = z.array(flowObject).safeParse(objects);
  if (data === undefined) throw new UnsupportedRow('input.objects: each must be a FlowSchema or a level');
  return data;
}

function collectionOf({ apiVersion, kind }: Pick<KubeObject, 'apiVersion' | 'kind'>): string {
  return `/apis/${apiVersion}/${kind.toLowerCase()}s`;
}

function urlOf(object: FlowObject): string {
  return `${collectionOf(object)}/${encodeURIComponent(object.metadata?.name ?? '')}`;
}

/** The outcome of an `apf-validation` row. Nothing is stored. */
export async function validate(
  lab: Lab,
  { operation, object }: z.infer<typeof validationInput>,
): Promise<object> {
  if (lab.isReference) throw new UnsupportedRow('the reference server validates nothing');
  const [method, url] = operation === 'create' ? ['POST', collectionOf(object)] : ['PUT', urlOf(object)];
  const answer = await lab.admin.request(`${url}?dryRun=All`, { method, body: object });
  const { status } = answer;
  if (!isSuccess(answer) && status !== 422) return { accepted: false, status };
  const { spec, details } = JSON.parse(answer.body) as {
    spec?: object;
    details?: { causes?: { field: string }[] };
  };
  if (status !== 422) return { accepted: true, status, spec };
  return { accepted: false, status, fields: [...new Set(details?.causes?.map(({ field }) => field))].sort() };
}

export class RealFlow {
  /** The objects put on the server, by URL, each with any default object that it stands in for. */
  private readonly applied = new Map<string, { text: string; replaced?: KubeObject }>();
  private readonly names = new Map<unknown, string>();

  constructor(private readonly lab: Lab) {}

  /** On a server that has `objects` over its defaults, and no others. */
  async classify(objects: readonly unknown[], request: FlowRequest): Promise<object> {
    await this.configure(flowObjectsOf(objects));
    const headers = await this.headersOf(request);
    const flowSchema = await this.nameOf('FlowSchema', headers['x-kubernetes-pf-flowschema-uid']);
    const priorityLevel = await this.nameOf(
      'PriorityLevelConfiguration',
      headers['x-kubernetes-pf-prioritylevel-uid'],
    );
    return { bypass: flowSchema === null, flowSchema, priorityLevel };
  }

  async configure(objects: readonly FlowObject[]): Promise<void> {
    const wanted = new Map(objects.map((object) => [urlOf(object), JSON.stringify(object)]));
    const stale = [...this.applied].filter(([url, { text }]) => wanted.get(url) !== text);
    if (stale.length === 0 && wanted.size === this.applied.size) return;
    for (const [url, { replaced }] of stale) {
      await (replaced ? this.lab.apply([replaced]) : this.lab.admin.json(url, { method: 'DELETE' }));
      this.applied.delete(url);
    }
    for (const object of objects) if (!this.applied.has(urlOf(object))) await this.add(object);
    await this.awaitMarks();
  }

  private async awaitMarks(): Promise<void> {
    const uids: unknown[] = [];
    for (const mark of MARKS) {
      await this.lab.admin.request(urlOf(mark), { method: 'DELETE' });
      uids.push((await this.lab.admin.json(collectionOf(mark), { method: 'POST', body: mark })).metadata.uid);
    }
    const inForce = async (): Promise<boolean> => {
      const seen: unknown[] = Object.values(await this.headersOf(MARK_REQUEST));
      return uids.every((uid) => seen.includes(uid));
    };
    if (!(await waitUntil(inForce, PATIENCE_MS)))
      throw new InputError('the server never took in a new FlowSchema');
  }

  private async add(object: FlowObject): Promise<void> {
    const url = urlOf(object);
    const answer = await this.lab.admin.request(collectionOf(object), { method: 'POST', body: object });
    if (!isSuccess(answer) && answer.status !== 409) {
      throw new UnsupportedRow(
        `the server refuses ${object.kind} "${object.metadata?.name}": ${describeAnswer(answer)}`,
      );
    }
    const replaced = answer.status === 409 ? await this.lab.admin.json(url) : undefined;
    if (replaced) await this.lab.apply([object as KubeObject]);
    this.applied.set(url, { text: JSON.stringify(object), replaced });
  }

  /** Hangs up as soon as it has them, since the request may be a watch. */
  private async headersOf({ method, url, user, groups }: FlowRequest): Promise<IncomingHttpHeaders> {
    const client = new ApiClient(this.lab.endpoint({ name: user, groups }));
    try {
      return await new Promise((resolve, reject) => {
        const stream = client.open({ ':method': method, ':path': url });
        stream.on('response', resolve).on('error', reject);
        stream.on('close', () => reject(new Error('no answer')));
        stream.end().setTimeout(PATIENCE_MS, () => client.close());
      });
    } catch (error) {
      throw new UnsupportedRow(`the request failed: ${(error as Error).message}`);
    } finally {
      client.close();
    }
  }

  private async nameOf(kind: FlowObject['kind'], uid: unknown): Promise<string | null> {
    if (uid === undefined) return null;
    if (!this.names.has(uid)) {
      const url = collectionOf({ apiVersion: FLOW_CONTROL_API, kind });
      const { items } = await this.lab.admin.json<List>(url);
      for (const { metadata } of items) this.names.set(metadata.uid, metadata.name ?? '');
    }
    return this.names.get(uid) ?? `an object that is gone (${String(uid)})`;
  }
}
