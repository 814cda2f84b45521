/** What the proxy records of one request. */
import { createHash } from 'node:crypto';
import { parseRequest } from '../../../../model/apf/request-url.ts';
import type { Micros } from '../../../../model/kernel/units.ts';
import { isWrite, VERBS, type Verb, type WatchEnd } from '../../../../model/protocol.ts';
import { parseDuration } from '../../../io/quantities.ts';
import { nameIn, namesVersion, type LeaseTerm } from './payload.ts';

export interface Asked {
  readonly url: string;
  /** Null for discovery, and whatever else is no plain request for a resource. */
  readonly verb: Verb | null;
  /** `pods`, or `plural.group`. */
  readonly resource: string;
  readonly subresource: string;
  readonly apiVersion: string;
  readonly namespace: string;
  readonly name: string;
  readonly labelSelector: string;
  readonly fieldSelector: string;
  /** The objects that it is about, in words. One informer's requests share it, as do a write's repeats. */
  readonly subject: string;
  /** A digest of the user agent and the body, without the digits of its times and versions. */
  readonly intent: string;
  /** An update or patch that names a version, and so can meet a conflict (`Store.Update`, 1.34). */
  readonly conditional: boolean;
  readonly resourceVersion: number;
  readonly limit: number;
  readonly continues: boolean;
  /** A watch with `sendInitialEvents`, which stands in for a list. */
  readonly watchList: boolean;
  readonly bookmarks: boolean;
  /** A watch's `timeoutSeconds`, or another request's `timeout`; 0 when not sent. */
  readonly timeout: Micros;
}

export interface Exchange {
  readonly at: Micros;
  /** When its connection came in, if it is the first request on it. */
  readonly dialedAt?: Micros;
  /** Which of the controller's processes sent it, counting from 0. */
  readonly process: number;
  readonly asked: Asked;
  /** A fault hit it. */
  injected?: boolean;
  /** The server has carried it out, and the reply is kept back. */
  withheld?: boolean;
  answer?: {
    readonly at: Micros;
    /** 0 when the connection went first. */
    readonly status: number;
    readonly retryAfter: number;
    /** 0 when the body has none, or cannot be read. */
    readonly revision: number;
    readonly lease?: LeaseTerm;
  };
  /** The events of a watch. `synced` marks the end of a watch-list's initial ones. */
  readonly events: { readonly revision: number; readonly synced: boolean }[];
  /** How a watch ended, or why a request got no answer. */
  end?: Pick<WatchEnd, 'at' | 'how' | 'status'>;
}

export function now(): Micros {
  return Math.round(performance.now() * 1000);
}

function digestOf(content: Buffer | string): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 8);
}

export function readAsked(
  method: string,
  url: string,
  accept = '',
  body: Buffer = Buffer.alloc(0),
  agent = '',
): Asked {
  const { attributes, options, query } = parseRequest(method, url);
  const verb = options.resource === '' ? null : (VERBS.find((known) => known === options.verb) ?? null);
  const { namespace = '', name: named = '' } = 'path' in attributes ? {} : attributes;
  const labelSelector = query.get('labelSelector') ?? '';
  const fieldSelector = query.get('fieldSelector') ?? '';
  // Creates share a URL, so only the body tells a repeat from another object.
  const name = verb === 'create' && named === '' ? nameIn(body) || digestOf(body) : named;
  const subject = [
    [options.resource, options.subresource].filter(Boolean).join('/'),
    fieldSelector === '' && name,
    namespace !== '' && `in ${namespace}`,
    (labelSelector || fieldSelector) && `with ${[labelSelector, fieldSelector].filter(Boolean).join(',')}`,
    accept.includes('as=PartialObjectMetadata') && '(metadata)',
  ];
  return {
    url,
    verb,
    resource: options.resource,
    subresource: options.subresource,
    apiVersion: /^\/+(?:api\/([^/]+)|apis\/([^/]+\/[^/]+))/.exec(url)?.slice(1).join('') ?? '',
    namespace,
    name,
    labelSelector,
    fieldSelector,
    subject: subject.filter(Boolean).join(' '),
    intent: digestOf(agent + body.toString('latin1').replace(/\d+/g, '')),
    conditional: (verb === 'update' || verb === 'patch') && namesVersion(body),
    resourceVersion: options.resourceVersion,
    limit: options.limit,
    continues: options.continues,
    watchList: verb === 'watch' && options.sendInitialEvents,
    bookmarks: /^(true|1)$/i.test(query.get('allowWatchBookmarks') ?? ''),
    timeout: parseDuration(verb === 'watch' ? `${query.get('timeoutSeconds')}s` : query.get('timeout')) ?? 0,
  };
}

export function isRead({ verb }: Asked): boolean {
  return verb === 'list' || verb === 'watch';
}

/** Leases, events and reviews are not a controller's work, and are not retried as its other writes are. */
export const BOOKKEEPING = /^(leases\.|events($|\.))|\.(authentication|authorization)\.k8s\.io$/;

export function isWork({ verb, resource }: Asked): boolean {
  return verb !== null && isWrite(verb) && !BOOKKEEPING.test(resource);
}

export function isListing({ verb, watchList }: Asked): boolean {
  return verb === 'list' || watchList;
}

export function isOpenWatch({ asked, answer, end }: Exchange): boolean {
  return asked.verb === 'watch' && answer?.status === 200 && end === undefined;
}

/** When nothing more was to come of it; undefined while it lasts. */
export function finishedAt({ asked, answer, end }: Exchange): Micros | undefined {
  return asked.verb === 'watch' && answer?.status === 200 ? end?.at : answer?.at;
}

/** The status that refused it, as an answer or as an `ERROR` event; else 0. */
export function refusal({ answer, end }: Exchange): number {
  return answer !== undefined && answer.status >= 400 ? answer.status : (end?.status ?? 0);
}
