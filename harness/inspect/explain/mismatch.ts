/** Why a FlowSchema passed a request over. */
import type { SchemaConfig } from '../../../model/apf/config.ts';
import type { User } from '../../../model/apf/identity.ts';
import {
  nonResourceMismatch,
  resourceMismatch,
  resourcePath,
  subjectMatches,
  type RequestAttributes,
} from '../../../model/apf/matching.ts';
import type { Rule, Subject } from '../../../model/apf/objects.ts';
import { quote } from '../../io/suggest.ts';
import { listed } from '../../../text/words.ts';

/** An entry that is stopped by a later field came nearer to matching. */
const NEARNESS = ['apiGroups', 'nonResourceURLs', 'resources', 'verbs', 'clusterScope', 'namespaces'];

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
  const list = 'path' in request ? 'nonResourceRules' : 'resourceRules';
  const misses = rules.flatMap((rule, ruleIndex) =>
    (isForUser(rule) ? mismatches(rule, request) : []).flatMap((field, index) =>
      field ? [{ entry: `rules[${ruleIndex}].${list}[${index}]`, field }] : [],
    ),
  );
  const [nearest] = misses.sort((a, b) => NEARNESS.indexOf(b.field) - NEARNESS.indexOf(a.field));
  if (!nearest) return `it has no ${list} for this user`;
  const { entry, field } = nearest;
  if (field === 'clusterScope') return `${entry}.${field} is not set, and the request has no namespace`;
  return `${entry}.${field} lacks ${quote(valueOf(field, request))}`;
}

/** For each entry of the rule, the field that stops the request. */
function mismatches(rule: Rule, request: RequestAttributes): (string | null | undefined)[] {
  if ('path' in request)
    return rule.nonResourceRules?.map((entry) => nonResourceMismatch(entry, request)) ?? [];
  return rule.resourceRules?.map((entry) => resourceMismatch(entry, request)) ?? [];
}

function valueOf(field: string, request: RequestAttributes): string {
  if (field === 'verbs') return request.verb;
  if ('path' in request) return request.path;
  if (field === 'resources') return resourcePath(request);
  return field === 'apiGroups' ? request.apiGroup : request.namespace;
}

function describeSubject(subject: Subject): string {
  if (subject.kind === 'User') return `user ${subject.user.name}`;
  if (subject.kind === 'Group') return `group ${subject.group.name}`;
  return `service account ${subject.serviceAccount.namespace}/${subject.serviceAccount.name}`;
}
