/** From a method and a URL to what flow control sees (`NewRequestInfo`, 1.30–1.37). */
import { UNSET } from '../protocol.ts';
import type { RequestAttributes, ResourceAttributes } from './matching.ts';
import { parseFieldSelector, parsesAsLabelSelector, pinnedValue } from './selectors.ts';
import type { WorkRequest } from './work.ts';

export interface ParsedRequest {
  readonly attributes: RequestAttributes;
  /** What the estimator learns from the URL. The rest it has from the server. */
  readonly options: Omit<WorkRequest, 'objects' | 'objectBytes' | 'watchers'>;
  /** The value to which a field selector pins `spec.nodeName`; empty if there is none. */
  readonly pinnedNode: string;
  readonly query: URLSearchParams;
}

const VERBS = new Map([
  ['GET', 'get'],
  ['HEAD', 'get'],
  ['POST', 'create'],
  ['PUT', 'update'],
  ['PATCH', 'patch'],
  ['DELETE', 'delete'],
]);

/** `url` is a path with its query, as in a request line. */
export function parseRequest(method: string, url: string): ParsedRequest {
  const mark = url.includes('?') ? url.indexOf('?') : url.length;
  const path = decodePath(url.slice(0, mark));
  const query = decodeQuery(url.slice(mark + 1));
  const text = (name: string): string => query.get(name) ?? '';

  const malformed = ['limit', 'timeoutSeconds'].some((name) => query.has(name) && !isInt64(text(name)));
  // When any option fails to decode, all but `watch` are dropped.
  const decodes = !malformed && parsesAsLabelSelector(text('labelSelector'));
  const terms = (decodes && parseFieldSelector(text('fieldSelector'))) || [];

  const fromPath = resourceAttributes(method, path);
  const resource =
    fromPath && withCollectionVerb(fromPath, isSet(query, 'watch'), pinnedValue(terms, 'metadata.name'));
  const attributes = resource ?? { verb: method.toLowerCase(), path };
  const version = text('resourceVersion');
  return {
    attributes,
    options: {
      verb: attributes.verb,
      resource: [resource?.resource, resource?.apiGroup].filter(Boolean).join('.'),
      subresource: resource?.subresource ?? '',
      // Only "" and "0" are special: any other text counts as some revision.
      resourceVersion: version === '' ? UNSET : version === '0' ? 0 : Math.max(1, Number(version) || 1),
      match: text('resourceVersionMatch'),
      limit: malformed ? 0 : Math.max(0, Number(text('limit'))),
      continues: text('continue') !== '',
      filtered: text('fieldSelector') !== '' || text('labelSelector') !== '',
      namePinned: Boolean(resource?.name),
      sendInitialEvents: isSet(query, 'sendInitialEvents'),
      malformed,
    },
    pinnedNode: pinnedValue(terms, 'spec.nodeName'),
    query,
  };
}

function resourceAttributes(method: string, path: string): ResourceAttributes | null {
  const [prefix, ...parts] = path.replace(/^\/+/, '').split('/');
  while (parts.at(-1) === '') parts.pop();
  if (prefix !== 'api' && prefix !== 'apis') return null;
  const apiGroup = prefix === 'apis' ? parts[0] : '';
  parts.splice(0, prefix === 'apis' ? 2 : 1);
  if (parts.length === 0) return null;

  const verbInPath = parts[0] === 'watch' || parts[0] === 'proxy' ? parts.shift() : undefined;
  const verb = verbInPath ?? VERBS.get(method) ?? '';
  const namespace = parts[0] === 'namespaces' ? (parts[1] ?? '') : '';
  if (parts[0] === 'namespaces' && parts.length > 2 && !['status', 'finalize'].includes(parts[2]))
    parts.splice(0, 2);
  const [resource = '', name = '', subresource = ''] = parts;
  return { verb, apiGroup, resource, subresource: verb === 'proxy' ? '' : subresource, namespace, name };
}

function withCollectionVerb(
  attributes: ResourceAttributes,
  watch: boolean,
  pinnedName: string,
): ResourceAttributes {
  if (attributes.name !== '') return attributes;
  if (attributes.verb === 'delete') return { ...attributes, verb: 'deletecollection' };
  if (attributes.verb !== 'get') return attributes;
  const isPathSegment = !/^\.\.?$|[/%]/.test(pinnedName);
  return { ...attributes, verb: watch ? 'watch' : 'list', name: isPathSegment ? pinnedName : '' };
}

function isSet(query: URLSearchParams, name: string): boolean {
  return !/^(0|false)$/i.test(query.get(name) ?? 'false');
}

function isInt64(text: string): boolean {
  return /^[-+]?\d+$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text);
}

/** As a query is decoded, which never throws, except that `+` and `&` stand for themselves. */
function decodePath(path: string): string {
  return new URLSearchParams(`path=${path.replace(/[+&]/g, encodeURIComponent)}`).get('path') ?? '';
}

/** Go drops a parameter that has a semicolon or a broken escape. */
function decodeQuery(query: string): URLSearchParams {
  const kept = query.split('&').filter((parameter) => !/;|%(?![\da-f]{2})/i.test(parameter));
  return new URLSearchParams(`?${kept.join('&')}`);
}
