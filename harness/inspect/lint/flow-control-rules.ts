/** Values in a FlowSchema's rules that the server accepts and that no request has. */
import { bypassesFlowControl } from '../../../model/apf/classify.ts';
import type { FlowSchema, NonResourceRule, ResourceRule, Subject } from '../../../model/apf/objects.ts';
import { parseRequest } from '../../../model/apf/request-url.ts';
import {
  BUILT_IN_RESOURCES,
  fullName,
  isBuiltInGroup,
  splitName,
} from '../../config/cluster/built-in-resources.ts';
import type { FieldError } from '../../config/flow-control/decode.ts';
import { closest, quote } from '../../io/suggest.ts';

const WELL_KNOWN_GROUP = /^system:(masters|nodes|authenticated|unauthenticated|serviceaccounts(:[^:]+)?)$/;
const NON_RESOURCE_VERBS = ['*', 'get', 'patch', 'delete'];
const PLURALS = [...BUILT_IN_RESOURCES.keys()].map((name) => splitName(name).plural);

export function* deadValues({ spec }: FlowSchema): Generator<FieldError> {
  for (const [index, { subjects, resourceRules = [], nonResourceRules = [] }] of (
    spec.rules ?? []
  ).entries()) {
    const rule = `spec.rules[${index}]`;
    yield* flawsIn(`${rule}.subjects`, subjects, subjectFlaw);
    for (const [at, entry] of resourceRules.entries()) {
      yield* flawsIn(`${rule}.resourceRules[${at}].apiGroups`, entry.apiGroups, groupFlaw);
      yield* flawsIn(`${rule}.resourceRules[${at}].resources`, entry.resources, (resource) =>
        resourceFlaw(resource, entry),
      );
    }
    for (const [at, entry] of nonResourceRules.entries())
      yield* nonResourceFlaws(`${rule}.nonResourceRules[${at}]`, entry);
  }
}

function flawsIn<Value>(
  field: string,
  values: readonly Value[],
  flawOf: (value: Value) => string | undefined,
): FieldError[] {
  return values.flatMap((value, index) => {
    const message = flawOf(value);
    return message === undefined ? [] : [{ field: `${field}[${index}]`, message }];
  });
}

function never(value: string, why: string): string {
  return `${quote(value)} can never match: ${why}`;
}

function subjectFlaw(subject: Subject): string | undefined {
  if (subject.kind === 'ServiceAccount') return undefined;
  const { name } = subject.kind === 'User' ? subject.user : subject.group;
  if (name !== '*' && name.includes('*')) {
    return never(
      name,
      'only a lone "*" is a wildcard; name a group such as system:nodes, or use kind: ServiceAccount with the name "*"',
    );
  }
  if (subject.kind === 'User')
    return WELL_KNOWN_GROUP.test(name) ? never(name, 'it is a group; use kind: Group') : undefined;
  const isUser = /^system:(serviceaccount:[^:]+:|node:|kube-scheduler$|kube-controller-manager$)/.test(name);
  if (isUser) return never(name, 'it is a user; use kind: User');
  if (!/^system:(node$|serviceaccount(:|$))/.test(name)) return undefined;
  return never(name, `the group is ${quote(name.replace(/^system:\w+/, '$&s'))}`);
}

function groupFlaw(group: string): string | undefined {
  if (group === 'core' || group === 'v1') return never(group, 'write the core group as ""');
  if (group === '*' || /^[-a-z0-9.]*$/.test(group)) return undefined;
  return never(group, 'a group is written in lower case, with no version and no pattern, such as "apps"');
}

function resourceFlaw(path: string, entry: ResourceRule): string | undefined {
  if (path === '*') return undefined;
  if (path.includes('*'))
    return never(
      path,
      'only a lone "*" is a wildcard; list each resource and subresource, such as "pods/status"',
    );
  const [resource, subresource = ''] = path.split('/');
  if (!/^[-a-z0-9]+$/.test(resource))
    return never(path, 'write the plural in lower case, without its group, such as "deployments"');
  if (bypassesFlowControl({ verb: 'get', apiGroup: '', resource, subresource, namespace: '', name: '' })) {
    return never(path, 'these requests bypass flow control; remove it');
  }
  const builtIn = BUILT_IN_RESOURCES.get(fullName(resource));
  const onlyBuiltInGroups = entry.apiGroups.every(isBuiltInGroup);
  if (!builtIn) {
    const meant = onlyBuiltInGroups && closest(resource, PLURALS, 1);
    return meant ? never(path, `did you mean ${quote(meant)}?`) : undefined;
  }
  const { group } = splitName(fullName(resource));
  if (entry.apiGroups[0] !== '*' && !entry.apiGroups.includes(group)) {
    // A custom group may have a resource of the same name.
    return onlyBuiltInGroups
      ? never(path, `it is in the group ${quote(group)}; add that to apiGroups`)
      : undefined;
  }
  return scopeFlaw(path, resource, builtIn.clusterScoped, entry);
}

function scopeFlaw(
  path: string,
  resource: string,
  clusterScoped: boolean,
  entry: ResourceRule,
): string | undefined {
  // A request for one Namespace counts as being in that namespace.
  if (resource === 'namespaces') return undefined;
  if (clusterScoped)
    return entry.clusterScope ? undefined : never(path, 'it is cluster-scoped; add clusterScope: true');
  const onlyCollections = entry.verbs.every((verb) => verb === 'list' || verb === 'watch');
  if (entry.namespaces || (onlyCollections && path === resource)) return undefined;
  return `${quote(path)} is namespaced, so with clusterScope alone the rule misses all but lists and watches over all namespaces; add namespaces: ["*"]`;
}

function* nonResourceFlaws(
  field: string,
  { verbs, nonResourceURLs }: NonResourceRule,
): Generator<FieldError> {
  if (!verbs.some((verb) => NON_RESOURCE_VERBS.includes(verb))) {
    yield {
      field: `${field}.verbs`,
      message:
        'these verbs can never match: here the verb is the HTTP method; use "get", or "*" to take in POST and PUT',
    };
  }
  yield* flawsIn(`${field}.nonResourceURLs`, nonResourceURLs, (url) => {
    const { attributes } = parseRequest('GET', url);
    if (url.includes('?')) return never(url, 'the query is no part of the path; remove it');
    if (bypassesFlowControl(attributes)) return never(url, 'these requests bypass flow control; remove it');
    return 'path' in attributes ? undefined : never(url, 'it is the path of a resource; use resourceRules');
  });
}
