/** Changes to admission webhooks, written under `webhooks`, since their manifests may be in other files. */
import {
  leaseRenewal,
  NAMESPACE_NAME_LABEL,
  podCreation,
  reachOf,
} from '../../../model/apiserver/webhook-matching.ts';
import type { WebhookSetup } from '../../../model/setup.ts';
import { listed } from '../../../text/words.ts';
import type { WebhookSpec } from '../../config/cluster/cluster.ts';
import type { Candidate, Case, Proposer } from './remedy.ts';

const SYSTEM_NAMESPACES = ['kube-node-lease', 'kube-system'];

function forWebhooks(
  { setup }: Case,
  applies: (webhook: WebhookSetup) => boolean,
  title: (names: string) => string,
  change: (webhook: WebhookSetup) => WebhookSpec,
): Candidate[] {
  const chosen = setup.webhooks.filter(applies);
  const apply: Candidate['apply'] = (cluster) => {
    for (const webhook of chosen)
      Object.assign(((cluster.webhooks ??= {})[webhook.name] ??= {}), change(webhook));
  };
  const names = [...new Set(chosen.map(({ name }) => name))];
  return chosen.length === 0 ? [] : [{ title: title(listed(names)), apply }];
}

function homeOf({ setup }: Case, { service }: WebhookSetup): string {
  return setup.webhookServices[service].namespace;
}

function sparing(webhook: WebhookSetup, namespaces: readonly string[]): WebhookSpec {
  const added = { key: NAMESPACE_NAME_LABEL, operator: 'NotIn' as const, values: namespaces.filter(Boolean) };
  const matchExpressions = [...webhook.namespaceSelector, added].map((requirement) => ({
    ...requirement,
    values: [...new Set(requirement.values)],
  }));
  return { namespaceSelector: { matchExpressions } };
}

export const spareSystemLeases: Proposer = (given) =>
  forWebhooks(
    given,
    (webhook) => SYSTEM_NAMESPACES.some((namespace) => reachOf(webhook, leaseRenewal(namespace)) !== 'none'),
    (names) => `Have ${names} spare kube-node-lease, kube-system and its own namespace`,
    (webhook) => sparing(webhook, [...SYSTEM_NAMESPACES, homeOf(given, webhook)]),
  );

export const spareOwnNamespace: Proposer = (given) =>
  forWebhooks(
    given,
    (webhook) => {
      const home = homeOf(given, webhook);
      const needs = [podCreation(home), leaseRenewal(home)];
      return home !== '' && !webhook.failsOpen && needs.some((write) => reachOf(webhook, write) === 'all');
    },
    (names) => `Have ${names} spare its own namespace`,
    (webhook) => sparing(webhook, [homeOf(given, webhook)]),
  );

export const failOpen: Proposer = (given) =>
  forWebhooks(
    given,
    ({ failsOpen }) => !failsOpen,
    (names) => `Have ${names} fail open, which lets writes through unchecked while it is down`,
    () => ({ failurePolicy: 'Ignore' }),
  );
