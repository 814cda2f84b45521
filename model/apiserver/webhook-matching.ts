/** Which writes an admission webhook is called for (`Webhook.ShouldCallHook`, 1.30–1.37). */
import type { WriteVerb } from '../protocol.ts';
import type { LabelRequirement, WebhookRule, WebhookSetup } from '../setup.ts';

export interface Write {
  readonly verb: WriteVerb;
  readonly group: string;
  readonly plural: string;
  readonly subresource: string;
  /** Empty for a cluster-scoped object, and null when it may be in any namespace. */
  readonly namespace: string | null;
}

/** `some` depends on labels or on match conditions, and the model's objects have neither. */
export type Reach = 'none' | 'some' | 'all';

export const NAMESPACE_NAME_LABEL = 'kubernetes.io/metadata.name';

export function reachOf(webhook: WebhookSetup, write: Write): Reach {
  if (!webhook.rules.some((rule) => ruleMatches(rule, write))) return 'none';
  const { namespace, plural } = write;
  // Kubernetes' own components make these, with no label by which a webhook could pick or spare them.
  const unlabeled = plural === 'leases' || plural === 'nodes';
  const byLabel = (requirement: LabelRequirement): boolean | undefined =>
    unlabeled ? isMet(requirement, undefined) : undefined;
  const byNamespace = (requirement: LabelRequirement): boolean | undefined => {
    if (requirement.key !== NAMESPACE_NAME_LABEL) return byLabel(requirement);
    return namespace ? isMet(requirement, namespace) : undefined;
  };
  const outsideNamespaces = namespace === '' && plural !== 'namespaces';
  const answers = [
    ...(outsideNamespaces ? [] : webhook.namespaceSelector.map(byNamespace)),
    ...webhook.objectSelector.map(byLabel),
  ];
  if (answers.includes(false)) return 'none';
  return answers.includes(undefined) || webhook.conditional ? 'some' : 'all';
}

export function podCreation(namespace: string): Write {
  return { verb: 'create', group: '', plural: 'pods', subresource: '', namespace };
}

export function leaseRenewal(namespace: string): Write {
  return { verb: 'update', group: 'coordination.k8s.io', plural: 'leases', subresource: '', namespace };
}

function ruleMatches({ operations, apiGroups, resources, scope }: WebhookRule, write: Write): boolean {
  const takes = (pattern: string, value: string): boolean => pattern === '*' || pattern === value;
  const operation = write.verb === 'patch' ? 'UPDATE' : write.verb.toUpperCase();
  return (
    takes(scope, write.namespace === '' ? 'Cluster' : 'Namespaced') &&
    operations.some((pattern) => takes(pattern, operation)) &&
    apiGroups.some((pattern) => takes(pattern, write.group)) &&
    resources.some((pattern) => {
      const [plural, subresource = ''] = pattern.split('/');
      return takes(plural, write.plural) && takes(subresource, write.subresource);
    })
  );
}

function isMet({ operator, values }: LabelRequirement, value: string | undefined): boolean {
  const isThere = value !== undefined;
  if (operator === 'Exists' || operator === 'DoesNotExist') return isThere === (operator === 'Exists');
  return (isThere && values.includes(value)) === (operator === 'In');
}
