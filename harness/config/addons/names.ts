/** Each has a file in addons/. */
export const ADDON_NAMES = [
  'argo-cd',
  'calico',
  'cert-manager',
  'cilium',
  'coredns',
  'fluent-bit',
  'flux',
  'gatekeeper',
  'istio',
  'karpenter',
  'kube-state-metrics',
  'kyverno',
  'metrics-server',
  'prometheus',
  'vector',
] as const;

export type AddonName = (typeof ADDON_NAMES)[number];
