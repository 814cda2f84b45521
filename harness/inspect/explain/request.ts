/** One request's way through a server, by the functions that the simulator calls. */
import { flowOf } from '../../../model/apf/classify.ts';
import { groupsOf } from '../../../model/apf/identity.ts';
import type { RequestAttributes, ResourceAttributes } from '../../../model/apf/matching.ts';
import { parseRequest, type ParsedRequest } from '../../../model/apf/request-url.ts';
import { canKnowSize, estimateWork, UNCOUNTED } from '../../../model/apf/work.ts';
import { routeRead, type Route } from '../../../model/cache/routing.ts';
import { MILLISECOND } from '../../../model/kernel/units.ts';
import type { ResourceSetup, Setup } from '../../../model/setup.ts';
import { BUILT_IN_RESOURCES, fullName } from '../../config/cluster/built-in-resources.ts';
import type { Cluster } from '../../config/cluster/cluster.ts';
import { outlineOf } from '../../config/cluster/outline.ts';
import { manifestsOfKind } from '../../config/cluster/manifests.ts';
import { watchersOf } from './client-requests.ts';
import { whyPassedOver } from './mismatch.ts';

export interface Question {
  readonly method: string;
  /** A path with its query. */
  readonly url: string;
  readonly user: string;
  readonly groups: readonly string[];
}

/** `backend` is an aggregated API server. */
export type ServedBy = Route | 'backend';

export interface Admission {
  /** The schemas that are tried before the one that matches. */
  readonly passedOver: readonly { flowSchema: string; matchingPrecedence: number; reason: string }[];
  /** Null with APF off. */
  readonly flowSchema: string | null;
  readonly priorityLevel: string;
  readonly distinguisher: string;
  readonly hand: readonly number[];
  readonly initialSeats: number;
  readonly finalSeats: number;
  readonly additionalLatencyMs: number;
  /** What the estimate rests on. `objects` is null for a resource that the cluster's servers do not count. */
  readonly objects: number | null;
  readonly objectBytes: number;
  readonly watchers: number;
}

interface Routed extends Question {
  readonly attributes: RequestAttributes;
  /** Absent for a request that reads and writes no stored object. */
  readonly servedBy?: { readonly warm: ServedBy; readonly warming: ServedBy };
}

export type RequestExplanation = Routed &
  ({ readonly bypass: true } | ({ readonly bypass: false } & Admission));

type Storage = Pick<ResourceSetup, 'cached' | 'objects' | 'objectBytes'> & {
  readonly aggregated: boolean;
  readonly clusterScoped: boolean;
};

const WRITE_VERBS = ['create', 'update', 'patch', 'delete', 'deletecollection'];
/** Their objects are questions, answered and never stored. */
const REVIEW_GROUPS = ['authentication.k8s.io', 'authorization.k8s.io'];

export function explainRequest(cluster: Cluster, setup: Setup, question: Question): RequestExplanation {
  const { behavior, flowControl } = setup.server;
  const parsed = parseRequest(question.method, question.url);
  const { attributes, options } = parsed;
  const user = { name: question.user, groups: groupsOf(question.user, question.groups) };
  const flow = flowOf(flowControl, attributes, user);
  const resource = 'path' in attributes ? undefined : attributes;
  const storage = resource && storageOf(resource, options.resource, cluster, setup);
  const isProxied = flow === null && attributes.verb !== 'watch';
  const servedBy = storage && !isProxied ? routesOf(parsed, resource, storage, setup) : undefined;
  const routed = { ...question, groups: user.groups, attributes, servedBy };
  if (flow === null) return { ...routed, bypass: true };

  const objects = storage?.objects ?? UNCOUNTED;
  const objectBytes = storage && canKnowSize(behavior, storage.cached) ? storage.objectBytes : 0;
  const watchers = resource && WRITE_VERBS.includes(resource.verb) ? watchersOf(resource, setup) : 0;
  const level = flowControl.levels[flow.level];
  const work = estimateWork(behavior, level, { ...options, objects, objectBytes, watchers });
  const place = flowControl.schemas.findIndex(({ object }) => object.metadata.name === flow.schema);
  return {
    ...routed,
    bypass: false,
    passedOver: flowControl.schemas.slice(0, place).map((schema) => ({
      flowSchema: schema.object.metadata.name,
      matchingPrecedence: schema.object.spec.matchingPrecedence,
      reason: whyPassedOver(schema, attributes, user),
    })),
    flowSchema: flow.schema || null,
    priorityLevel: level.name,
    distinguisher: flow.distinguisher,
    hand: flow.hand,
    initialSeats: work.initialSeats,
    finalSeats: work.finalSeats,
    additionalLatencyMs: work.additionalLatency / MILLISECOND,
    objects: objects === UNCOUNTED ? null : objects,
    objectBytes,
    watchers,
  };
}

function storageOf(
  { apiGroup }: ResourceAttributes,
  resource: string,
  cluster: Cluster,
  setup: Setup,
): Storage | undefined {
  if (REVIEW_GROUPS.includes(apiGroup)) return undefined;
  const name = apiGroup === '' ? resource : fullName(resource);
  const declared = setup.resources.find((known) => known.name === name);
  const aggregated =
    setup.resources.some(({ group, servedBy }) => group === apiGroup && servedBy === 'aggregated') ||
    manifestsOfKind(cluster, 'APIService').some(({ spec }) => spec.group === apiGroup);
  if (declared && !aggregated) return { ...declared, aggregated, clusterScoped: declared.namespaces === 0 };
  const clusterScoped = BUILT_IN_RESOURCES.get(name)?.clusterScoped ?? false;
  const { watchCache, uncached } = outlineOf(cluster).server.settings;
  const cached = watchCache && !uncached.includes(name);
  return { cached, objects: UNCOUNTED, objectBytes: 0, aggregated, clusterScoped };
}

function routesOf(
  { options }: ParsedRequest,
  { verb, namespace }: ResourceAttributes,
  { cached, aggregated, clusterScoped }: Storage,
  { server }: Setup,
): Routed['servedBy'] {
  const always = (route: ServedBy): Routed['servedBy'] => ({ warm: route, warming: route });
  if (aggregated) return always('backend');
  if (verb !== 'get' && verb !== 'list' && verb !== 'watch')
    return WRITE_VERBS.includes(verb) ? always('etcd') : undefined;
  if (verb !== 'get' && options.malformed) return always('bad-request');
  const match = verb === 'get' ? '' : options.match;
  if (match !== '' && match !== 'Exact' && match !== 'NotOlderThan') return always('invalid');
  const read = {
    ...options,
    verb,
    match,
    continueAt: options.continues ? 1 : 0,
    singleObject: options.namePinned && (namespace !== '' || clusterScoped),
  } as const;
  // Any version that the request names is taken to be a recent one.
  const revision = Math.max(1, options.resourceVersion);
  return {
    warm: routeRead(server.behavior, read, { cached, ready: true, revision, hasSnapshot: true }),
    warming: routeRead(server.behavior, read, { cached, ready: false, revision: 0, hasSnapshot: false }),
  };
}
