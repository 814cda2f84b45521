/** A cluster's admission webhooks: those of its manifests, with what `webhooks` says of each. */
import { SECOND } from '../../../model/kernel/units.ts';
import { NONE } from '../../../model/protocol.ts';
import type { ClientSetup, LabelRequirement, Setup, WebhookSetup } from '../../../model/setup.ts';
import { microsOf, shareOf } from '../../io/quantities.ts';
import type { Cluster, WebhookSpec } from './cluster.ts';
import { DEFAULTS, type Assumptions } from './sizing.ts';
import {
  isWebhookConfiguration,
  type WebhookConfiguration,
  type WebhookManifest,
} from './webhook-manifests.ts';

export interface Webhook extends WebhookManifest, WebhookSpec {
  readonly failurePolicy: 'Fail' | 'Ignore';
  readonly timeoutSeconds: number;
  readonly mutating: boolean;
  /** `namespace/name`, or for one at a URL the name of its configuration. */
  readonly service: string;
}

const V1_DEFAULTS = { failurePolicy: 'Fail', timeoutSeconds: 10 } as const;
const V1BETA1_DEFAULTS = { failurePolicy: 'Ignore', timeoutSeconds: 30 } as const;

export function webhooksIn(
  { apiVersion, kind, metadata, webhooks }: WebhookConfiguration,
  overrides: Cluster['webhooks'] = {},
): Webhook[] {
  return webhooks.map((webhook) => {
    const service = webhook.clientConfig?.service;
    return {
      ...(apiVersion?.endsWith('v1beta1') ? V1BETA1_DEFAULTS : V1_DEFAULTS),
      ...webhook,
      ...(Object.hasOwn(overrides, webhook.name) && overrides[webhook.name]),
      mutating: kind === 'MutatingWebhookConfiguration',
      service: service ? `${service.namespace}/${service.name}` : metadata.name,
    };
  });
}

/** In the order in which a server calls them. */
export function webhooksOf({ manifests = [], webhooks }: Cluster): Webhook[] {
  const order = ({ kind, metadata }: WebhookConfiguration): string => `${kind} ${metadata.name}`;
  return manifests
    .filter(isWebhookConfiguration)
    .sort((one, other) => (order(one) < order(other) ? -1 : 1))
    .flatMap((configuration) => webhooksIn(configuration, webhooks));
}

export function resolveWebhooks(
  cluster: Cluster,
  clients: readonly ClientSetup[],
  assume: Assumptions,
): Pick<Setup, 'webhooks' | 'webhookServices'> {
  const webhooks = webhooksOf(cluster);
  const services = [...new Set(webhooks.map(({ service }) => service))];
  return {
    webhooks: webhooks.map((webhook) => resolveWebhook(webhook, services.indexOf(webhook.service), assume)),
    webhookServices: services.map((name) => {
      const server = cluster.clients?.find(({ serves }) => serves === name);
      return {
        name,
        namespace: name.includes('/') ? name.split('/')[0] : '',
        client: server ? clients.findIndex((client) => client.name === server.name) : NONE,
        readyOnce: server?.readyOnce ?? 'synced',
      };
    }),
  };
}

export function resolveWebhook(webhook: Webhook, service: number, assume: Assumptions): WebhookSetup {
  const { name, mutating, failurePolicy, timeoutSeconds, rules = [], matchConditions = [] } = webhook;
  const [namespaceSelector, objectSelector] = [webhook.namespaceSelector, webhook.objectSelector].map(
    requirementsOf,
  );
  const selects = namespaceSelector.length + objectSelector.length + matchConditions.length > 0;
  return {
    name,
    service,
    mutating,
    failsOpen: failurePolicy === 'Ignore',
    timeout: timeoutSeconds * SECOND,
    callTime: microsOf(assume.or(webhook.callTime, 'webhooks.*.callTime', DEFAULTS.webhookCallTime)),
    rules: rules.map(({ operations, apiGroups, resources, scope = '*' }) => ({
      operations,
      apiGroups,
      resources,
      scope,
    })),
    namespaceSelector,
    objectSelector,
    conditional: matchConditions.length > 0,
    matches: selects ? shareOf(assume.or(webhook.matches, `webhooks.${name}.matches`, '100%')) : 1,
  };
}

function requirementsOf({
  matchLabels = {},
  matchExpressions = [],
}: Webhook['objectSelector'] = {}): LabelRequirement[] {
  return [
    ...Object.entries(matchLabels).map(([key, value]) => ({ key, operator: 'In' as const, values: [value] })),
    ...matchExpressions.map(({ key, operator, values = [] }) => ({ key, operator, values })),
  ];
}
