export const SERVICE = 'policy/policy';

export const rule = (resources: string[], operations = ['*']) => ({
  operations,
  apiGroups: ['*'],
  resources,
});

export const sparing = (...values: string[]) => ({
  matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values }],
});

/** One webhook of SERVICE, which by default fails closed on every write of a pod. */
export function guard(fields: object = {}, namespace = 'policy') {
  const clientConfig = { service: { namespace, name: 'policy' } };
  return {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: namespace },
    webhooks: [{ name: `${namespace}.example.com`, clientConfig, rules: [rule(['pods'])], ...fields }],
  };
}
