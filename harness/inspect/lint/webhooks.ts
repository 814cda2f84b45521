/** Admission webhooks whose own failure takes down more than they guard. */
import {
  leaseRenewal,
  NAMESPACE_NAME_LABEL,
  podCreation,
  reachOf,
  type Write,
} from '../../../model/apiserver/webhook-matching.ts';
import { SECOND } from '../../../model/kernel/units.ts';
import { NONE } from '../../../model/protocol.ts';
import type { WebhookSetup } from '../../../model/setup.ts';
import { duration, listed } from '../../../text/words.ts';
import type { Cluster } from '../../config/cluster/cluster.ts';
import { Assumptions } from '../../config/cluster/sizing.ts';
import { isWebhookConfiguration } from '../../config/cluster/webhook-manifests.ts';
import { resolveWebhook, webhooksIn, type Webhook } from '../../config/cluster/webhooks.ts';
import { problemAt, type FoundObject } from '../../ingest/import/objects.ts';
import type { Problem } from '../../io/input-error.ts';

const NODE_WRITES = ['', 'status'].map((subresource): Write => ({
  verb: 'patch',
  group: '',
  plural: 'nodes',
  subresource,
  namespace: '',
}));

export function riskyWebhooks(objects: readonly FoundObject[], overrides: Cluster['webhooks']): Problem[] {
  return objects.flatMap(({ manifest, document }) =>
    (isWebhookConfiguration(manifest) ? webhooksIn(manifest, overrides) : []).flatMap((webhook, index) =>
      risksOf(webhook).map((risk) => problemAt(document, `webhooks[${index}]`, `${webhook.name} ${risk}`)),
    ),
  );
}

function risksOf(written: Webhook): string[] {
  const webhook = resolveWebhook(written, NONE, new Assumptions());
  const home = written.clientConfig?.service?.namespace;
  const matches = (write: Write): boolean => reachOf(webhook, write) !== 'none';
  const leases = [...new Set(['kube-node-lease', 'kube-system', home ?? 'kube-system'])].filter((namespace) =>
    matches(leaseRenewal(namespace)),
  );
  const unless = webhook.conditional ? ', unless its matchConditions spare them' : '';
  const risks: string[] = [];
  if (leases.length > 0) {
    risks.push(
      `matches leases in ${listed(leases)}${unless}. ${costOf(webhook)}, and a leader waits 5 s for a renewal ` +
        'and a kubelet 10 s; leave leases out of its rules',
    );
  }
  if (NODE_WRITES.some(matches)) {
    risks.push(
      `matches nodes${unless}, which no namespaceSelector spares. ${costOf(webhook)}, and a node that cannot be ` +
        'written is not marked ready or lost; leave nodes out of its rules',
    );
  }
  if (home !== undefined && !webhook.failsOpen && reachOf(webhook, podCreation(home)) === 'all') {
    risks.push(
      `matches its own pods and fails closed, so once they are all gone none can be created; give it a ` +
        `namespaceSelector with ${NAMESPACE_NAME_LABEL} NotIn [${home}]`,
    );
  }
  return risks;
}

function costOf({ failsOpen, timeout }: WebhookSetup): string {
  return failsOpen
    ? `While it hangs each such write is held for ${duration(timeout / SECOND)}, even with failurePolicy Ignore`
    : 'While it is down each such write fails';
}
