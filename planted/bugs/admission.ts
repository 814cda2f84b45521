import type { Bug } from '../bug.ts';

const WITH_WEBHOOKS = { mechanism: 'admission', cluster: 'webhooks', tryFirst: 'webhook-outage' } as const;

export const ADMISSION_BUGS: readonly Bug[] = [
  {
    ...WITH_WEBHOOKS,
    name: 'every-webhook-fails-closed',
    property: 'heartbeats-survive',
    file: 'apiserver/webhook-services.ts',
    replace: "return outcome !== 'answered' && !failsOpen;",
    with: "return outcome !== 'answered';",
  },
  {
    ...WITH_WEBHOOKS,
    name: 'webhook-call-has-no-timeout',
    property: 'heartbeats-survive',
    file: 'apiserver/webhook-services.ts',
    replace: "if (down === 'hangs') return ['timed-out', timeout];",
    with: "if (down === 'hangs') return ['timed-out', 60_000_000];",
  },
  {
    ...WITH_WEBHOOKS,
    name: 'namespace-selector-is-ignored',
    property: 'webhooks-recover',
    file: 'apiserver/webhook-matching.ts',
    replace: 'outsideNamespaces ? [] : webhook.namespaceSelector.map(byNamespace)',
    with: '[]',
  },
];
