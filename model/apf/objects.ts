/** The two flowcontrol.apiserver.k8s.io/v1 kinds, as the server holds them after defaulting. */

export const FLOW_CONTROL_API_VERSION = 'flowcontrol.apiserver.k8s.io/v1';

export type Subject =
  | { readonly kind: 'User'; readonly user: { readonly name: string } }
  | { readonly kind: 'Group'; readonly group: { readonly name: string } }
  | {
      readonly kind: 'ServiceAccount';
      readonly serviceAccount: { readonly namespace: string; readonly name: string };
    };

export interface ResourceRule {
  readonly verbs: readonly string[];
  readonly apiGroups: readonly string[];
  readonly resources: readonly string[];
  readonly clusterScope?: boolean;
  readonly namespaces?: readonly string[];
}

export interface NonResourceRule {
  readonly verbs: readonly string[];
  readonly nonResourceURLs: readonly string[];
}

export interface Rule {
  readonly subjects: readonly Subject[];
  readonly resourceRules?: readonly ResourceRule[];
  readonly nonResourceRules?: readonly NonResourceRule[];
}

export interface FlowSchema {
  readonly apiVersion: typeof FLOW_CONTROL_API_VERSION;
  readonly kind: 'FlowSchema';
  readonly metadata: { readonly name: string };
  readonly spec: {
    readonly priorityLevelConfiguration: { readonly name: string };
    readonly matchingPrecedence: number;
    readonly distinguisherMethod?: { readonly type: 'ByUser' | 'ByNamespace' };
    readonly rules?: readonly Rule[];
  };
}

export interface Queuing {
  readonly queues: number;
  readonly handSize: number;
  readonly queueLengthLimit: number;
}

export interface Shares {
  readonly nominalConcurrencyShares: number;
  readonly lendablePercent: number;
  readonly borrowingLimitPercent?: number;
}

export interface Limited extends Shares {
  readonly limitResponse: { readonly type: 'Reject' } | { readonly type: 'Queue'; readonly queuing: Queuing };
}

export interface PriorityLevel {
  readonly apiVersion: typeof FLOW_CONTROL_API_VERSION;
  readonly kind: 'PriorityLevelConfiguration';
  readonly metadata: { readonly name: string };
  readonly spec:
    | { readonly type: 'Exempt'; readonly exempt?: Shares }
    | { readonly type: 'Limited'; readonly limited: Limited };
}
