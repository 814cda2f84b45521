/** Whether a FlowSchema's rules cover a request (`matchesPolicyRule`, 1.30–1.37). */
import { serviceAccountOf, type User } from './identity.ts';
import type { NonResourceRule, ResourceRule, Rule, Subject } from './objects.ts';

/** What is absent is the empty string. */
export interface ResourceAttributes {
  readonly verb: string;
  readonly apiGroup: string;
  readonly resource: string;
  readonly subresource: string;
  readonly namespace: string;
  readonly name: string;
}

export interface NonResourceAttributes {
  readonly verb: string;
  readonly path: string;
}

export type RequestAttributes = ResourceAttributes | NonResourceAttributes;

export function ruleMatches(rule: Rule, request: RequestAttributes, user: User): boolean {
  if (!rule.subjects.some((subject) => subjectMatches(subject, user))) return false;
  return 'path' in request
    ? (rule.nonResourceRules ?? []).some((entry) => nonResourceMismatch(entry, request) === null)
    : (rule.resourceRules ?? []).some((entry) => resourceMismatch(entry, request) === null);
}

export function subjectMatches(subject: Subject, user: User): boolean {
  switch (subject.kind) {
    case 'User':
      return subject.user.name === '*' || subject.user.name === user.name;
    case 'Group':
      return subject.group.name === '*' || user.groups.includes(subject.group.name);
    case 'ServiceAccount': {
      const { namespace, name } = subject.serviceAccount;
      const account = serviceAccountOf(user.name);
      return account?.namespace === namespace && (name === '*' || name === account.name);
    }
  }
}

/** `pods`, or `pods/status`: how a rule spells what a request is for. */
export function resourcePath({ resource, subresource }: ResourceAttributes): string {
  return subresource === '' ? resource : `${resource}/${subresource}`;
}

/** The first field of the entry that leaves the request out; null when the entry covers it. */
export function resourceMismatch(
  entry: ResourceRule,
  request: ResourceAttributes,
): keyof ResourceRule | null {
  if (!lists(entry.apiGroups, request.apiGroup)) return 'apiGroups';
  if (!lists(entry.resources, resourcePath(request))) return 'resources';
  if (!lists(entry.verbs, request.verb)) return 'verbs';
  if (request.namespace === '') return entry.clusterScope ? null : 'clusterScope';
  return lists(entry.namespaces ?? [], request.namespace) ? null : 'namespaces';
}

export function nonResourceMismatch(
  entry: NonResourceRule,
  request: NonResourceAttributes,
): keyof NonResourceRule | null {
  if (!entry.nonResourceURLs.some((url) => urlCovers(url, request.path))) return 'nonResourceURLs';
  return lists(entry.verbs, request.verb) ? null : 'verbs';
}

function lists(values: readonly string[], value: string): boolean {
  return values[0] === '*' || values.includes(value);
}

function urlCovers(url: string, path: string): boolean {
  if (url === '*' || url === path) return true;
  const prefix = url.endsWith('*') ? url.slice(0, -1) : url;
  return path.startsWith(prefix.endsWith('/') ? prefix : `${prefix}/`);
}
