/** Defaults and validates a FlowSchema's spec. What is returned is sound only if nothing was refused. */
import type { FlowSchema, NonResourceRule, ResourceRule, Rule, Subject } from '../../../model/apf/objects.ts';
import { quote, suggestion } from '../../io/suggest.ts';
import type { DecodedRule, DecodedSchemaSpec, DecodedSubject } from './decode.ts';
import { checkNamespace, checkSubdomain, type Refuse } from './names.ts';

const VERBS = ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete', 'deletecollection', 'proxy'];
const MEMBERS = { User: 'user', Group: 'group', ServiceAccount: 'serviceAccount' } as const;

/** Whether `value` is one of `choices`. If not, it is refused. */
export function oneOf<Choice extends string>(
  value: string,
  choices: readonly Choice[],
  field: string,
  refuse: Refuse,
): value is Choice {
  if (choices.some((choice) => choice === value)) return true;
  refuse(
    field,
    `${value === '' ? 'is required' : `${quote(value)} is not supported`}${suggestion(value, choices)}`,
  );
  return false;
}

export function schemaSpec(name: string, spec: DecodedSchemaSpec, refuse: Refuse): FlowSchema['spec'] {
  const matchingPrecedence = spec.matchingPrecedence || 1000;
  if (matchingPrecedence < (name === 'exempt' ? 1 : 2) || matchingPrecedence > 10_000) {
    refuse(
      'spec.matchingPrecedence',
      `must be from 2 to 10000, not ${matchingPrecedence}; only the schema "exempt" has 1`,
    );
  }
  const type = spec.distinguisherMethod?.type;
  const distinguishes =
    type !== undefined && oneOf(type, ['ByUser', 'ByNamespace'], 'spec.distinguisherMethod.type', refuse);
  checkSubdomain(spec.priorityLevelConfiguration.name, 'spec.priorityLevelConfiguration.name', refuse);
  const rules = spec.rules.map((rule, index) => ruleOf(rule, `spec.rules[${index}]`, refuse));
  return {
    priorityLevelConfiguration: spec.priorityLevelConfiguration,
    matchingPrecedence,
    ...(distinguishes && { distinguisherMethod: { type } }),
    ...(rules.length > 0 && { rules }),
  };
}

function ruleOf(rule: DecodedRule, field: string, refuse: Refuse): Rule {
  if (rule.subjects.length === 0)
    refuse(`${field}.subjects`, 'needs at least one user, group or service account');
  if (rule.resourceRules.length + rule.nonResourceRules.length === 0) {
    refuse(field, 'needs resourceRules or nonResourceRules');
  }
  const subjects = rule.subjects.flatMap(
    (subject, index) => subjectOf(subject, `${field}.subjects[${index}]`, refuse) ?? [],
  );
  const resourceRules = rule.resourceRules.map((entry, index) =>
    resourceRuleOf(entry, `${field}.resourceRules[${index}]`, refuse),
  );
  rule.nonResourceRules.forEach((entry, index) =>
    checkNonResourceRule(entry, `${field}.nonResourceRules[${index}]`, refuse),
  );
  return {
    subjects,
    ...(resourceRules.length > 0 && { resourceRules }),
    ...(rule.nonResourceRules.length > 0 && { nonResourceRules: rule.nonResourceRules }),
  };
}

function subjectOf(subject: DecodedSubject, field: string, refuse: Refuse): Subject | undefined {
  const { kind, user, group, serviceAccount } = subject;
  if (!oneOf(kind, ['User', 'Group', 'ServiceAccount'], `${field}.kind`, refuse)) return undefined;
  for (const member of Object.values(MEMBERS)) {
    if (member !== MEMBERS[kind]) {
      if (subject[member]) refuse(`${field}.${member}`, `must be left out when kind is ${kind}`);
    } else if (!subject[member]) refuse(`${field}.${member}`, `is required when kind is ${kind}`);
    else if (subject[member].name === '') refuse(`${field}.${member}.name`, 'is required');
  }
  if (kind === 'User') return user && { kind, user };
  if (kind === 'Group') return group && { kind, group };
  if (!serviceAccount) return undefined;
  const { name, namespace } = serviceAccount;
  if (name !== '' && name !== '*') checkSubdomain(name, `${field}.serviceAccount.name`, refuse);
  const namespaceField = `${field}.serviceAccount.namespace`;
  if (namespace === '') refuse(namespaceField, 'is required');
  else if (namespace === '*')
    refuse(namespaceField, 'cannot be "*"; use the group system:serviceaccounts instead');
  else checkNamespace(namespace, namespaceField, refuse);
  return { kind, serviceAccount };
}

function resourceRuleOf(entry: Required<ResourceRule>, field: string, refuse: Refuse): ResourceRule {
  const { verbs, apiGroups, resources, clusterScope, namespaces } = entry;
  checkVerbs(verbs, `${field}.verbs`, refuse);
  listsByName(apiGroups, `${field}.apiGroups`, refuse);
  listsByName(resources, `${field}.resources`, refuse);
  if (namespaces.length === 0) {
    const mend = 'add namespaces: ["*"] for namespaced resources, clusterScope: true for the others, or both';
    if (!clusterScope) refuse(`${field}.namespaces`, `is required unless clusterScope is true; ${mend}`);
  } else if (listsByName(namespaces, `${field}.namespaces`, refuse)) {
    namespaces.forEach((namespace, index) =>
      checkNamespace(namespace, `${field}.namespaces[${index}]`, refuse),
    );
  }
  return {
    verbs,
    apiGroups,
    resources,
    ...(clusterScope && { clusterScope }),
    ...(namespaces.length > 0 && { namespaces }),
  };
}

function checkNonResourceRule(
  { verbs, nonResourceURLs }: NonResourceRule,
  field: string,
  refuse: Refuse,
): void {
  checkVerbs(verbs, `${field}.verbs`, refuse);
  if (!listsByName(nonResourceURLs, `${field}.nonResourceURLs`, refuse)) return;
  nonResourceURLs.forEach((url, index) => {
    if (url.startsWith('/') && !/ |\/\/|\*/.test(url.replace(/\/\*$/, '/'))) return;
    const rule = 'must start with "/", have no space or "//", and have "*" only as a final "/*"';
    refuse(`${field}.nonResourceURLs[${index}]`, `${quote(url)} ${rule}`);
  });
}

function checkVerbs(verbs: readonly string[], field: string, refuse: Refuse): void {
  const unknown = listsByName(verbs, field, refuse) ? verbs.find((verb) => !VERBS.includes(verb)) : undefined;
  if (unknown !== undefined) oneOf(unknown, VERBS, field, refuse);
}

/** Refuses an empty list, and a `*` that does not stand alone. True when the list has names to check. */
function listsByName(values: readonly string[], field: string, refuse: Refuse): boolean {
  if (values.length === 0) refuse(field, 'needs at least one value, or "*"');
  else if (!values.includes('*')) return true;
  else if (values.length > 1) refuse(field, '"*" must stand alone; remove it or the other values');
  return false;
}
