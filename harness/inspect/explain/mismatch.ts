/** Why a FlowSchema passed a request over. */
import type { SchemaConfig } from '../../../model/apf/config.ts';
import type { User } from '../../../model/apf/identity.ts';
import {
  nonResourceMismatch,
  resourceMismatch,
  resourcePath,
  subjectMatches,
  type NonResourceAttributes,
  type RequestAttributes,
  type ResourceAttributes,
} from '../../../model/apf/matching.ts';
import type { Rule, Subject } from '../../../model/apf/objects.ts';
import { quote } from '../../io/suggest.ts';
import { listed } from '../../../text/words.ts';

/** An entry that is stopped by a later field came nearer to matching. */
const NEARNESS = ['apiGroups', 'nonResourceURLs', 'resources', 'verbs', 'clusterScope', 'namespaces'];

interface Miss {
  readonly entry: string;
  readonly field: string;
  readonly lacks: string;
}

export function whyPassedOver(
  { object: { spec }, level }: SchemaConfig,
  request: RequestAttributes,
  user: User,
): string {
  const { rules = [], priorityLevelConfiguration } = spec;
  if (level < 0) return `its level ${quote(priorityLevelConfiguration.name)} does not exist`;
  if (rules.length === 0) return 'it has no rules';
  const isForUser = (rule: Rule): boolean => rule.subjects.some((subject) => subjectMatches(subject, user));
  if (!rules.some(isForUser)) {
    return `it is for ${listed([...new Set(rules.flatMap(({ subjects }) => subjects.map(describeSubject)))], 3)}`;
  }
  const misses = rules.flatMap((rule, index) => {
    if (!isForUser(rule)) return [];
    const found = 'path' in request ? nonResourceMisses(rule, request) : resourceMisses(rule, request);
    return found.map((miss) => ({ ...miss, entry: `rules[${index}].${miss.entry}` }));
  });
  const [nearest] = misses.sort((a, b) => NEARNESS.indexOf(b.field) - NEARNESS.indexOf(a.field));
  if (!nearest) return `it has no ${'path' in request ? 'nonResourceRules' : 'resourceRules'} for this user`;
  return `${nearest.entry}.${nearest.field} ${nearest.lacks}`;
}

function resourceMisses({ resourceRules = [] }: Rule, request: ResourceAttributes): Miss[] {
  const lacks = {
    apiGroups: `lacks ${quote(request.apiGroup)}`,
    resources: `lacks ${quote(resourcePath(request))}`,
    verbs: `lacks ${quote(request.verb)}`,
    namespaces: `lacks ${quote(request.namespace)}`,
    clusterScope: 'is not set, and the request has no namespace',
  };
  return resourceRules.flatMap((entry, index) => {
    const field = resourceMismatch(entry, request);
    return field ? [{ entry: `resourceRules[${index}]`, field, lacks: lacks[field] }] : [];
  });
}

function nonResourceMisses({ nonResourceRules = [] }: Rule, request: NonResourceAttributes): Miss[] {
  return nonResourceRules.flatMap((entry, index) => {
    const field = nonResourceMismatch(entry, request);
    const lacks = `lacks ${quote(field === 'verbs' ? request.verb : request.path)}`;
    return field ? [{ entry: `nonResourceRules[${index}]`, field, lacks }] : [];
  });
}

function describeSubject(subject: Subject): string {
  if (subject.kind === 'User') return `user ${subject.user.name}`;
  if (subject.kind === 'Group') return `group ${subject.group.name}`;
  return `service account ${subject.serviceAccount.namespace}/${subject.serviceAccount.name}`;
}
