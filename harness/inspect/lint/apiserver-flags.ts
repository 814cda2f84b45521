/**
 * Every flag that kube-apiserver has. Up to 1.34 these are from the real programs: their `--help`, and a trial
 * of each hidden or deprecated flag in the source. From 1.35 they are from upstream source alone, and for
 * 1.38 from that of its libraries.
 */
import { RELEASE_NAMES, type Release, type ReleaseName } from '../../../model/versions.ts';
import { didYouMean } from '../../io/suggest.ts';

const IN_FIRST_RELEASE = `
  admission-control admission-control-config-file advertise-address aggregator-reject-forwarding-redirect
  allow-metric-labels allow-metric-labels-manifest allow-privileged anonymous-auth api-audiences
  apiserver-count audit-log-batch-buffer-size audit-log-batch-max-size audit-log-batch-max-wait
  audit-log-batch-throttle-burst audit-log-batch-throttle-enable audit-log-batch-throttle-qps
  audit-log-compress audit-log-format audit-log-maxage audit-log-maxbackup audit-log-maxsize audit-log-mode
  audit-log-path audit-log-truncate-enabled audit-log-truncate-max-batch-size
  audit-log-truncate-max-event-size audit-log-version audit-policy-file audit-webhook-batch-buffer-size
  audit-webhook-batch-initial-backoff audit-webhook-batch-max-size audit-webhook-batch-max-wait
  audit-webhook-batch-throttle-burst audit-webhook-batch-throttle-enable audit-webhook-batch-throttle-qps
  audit-webhook-config-file audit-webhook-initial-backoff audit-webhook-mode audit-webhook-truncate-enabled
  audit-webhook-truncate-max-batch-size audit-webhook-truncate-max-event-size audit-webhook-version
  authentication-config authentication-token-webhook-cache-ttl authentication-token-webhook-config-file
  authentication-token-webhook-version authorization-config authorization-mode authorization-policy-file
  authorization-webhook-cache-authorized-ttl authorization-webhook-cache-unauthorized-ttl
  authorization-webhook-config-file authorization-webhook-version bind-address cert-dir client-ca-file
  cloud-config cloud-provider cloud-provider-gce-l7lb-src-cidrs cloud-provider-gce-lb-src-cidrs
  contention-profiling cors-allowed-origins debug-socket-path default-not-ready-toleration-seconds
  default-unreachable-toleration-seconds default-watch-cache-size delete-collection-workers
  disable-admission-plugins disabled-metrics egress-selector-config-file enable-admission-plugins
  enable-aggregator-routing enable-bootstrap-token-auth enable-garbage-collector enable-logs-handler
  enable-priority-and-fairness encryption-provider-config encryption-provider-config-automatic-reload
  endpoint-reconciler-type etcd-cafile etcd-certfile etcd-compaction-interval etcd-count-metric-poll-period
  etcd-db-metric-poll-interval etcd-healthcheck-timeout etcd-keyfile etcd-prefix etcd-readycheck-timeout
  etcd-servers etcd-servers-overrides event-ttl external-hostname feature-gates goaway-chance help
  http2-max-streams-per-connection kubelet-certificate-authority kubelet-client-certificate
  kubelet-client-key kubelet-port kubelet-preferred-address-types kubelet-read-only-port kubelet-timeout
  kubernetes-service-node-port lease-reuse-duration-seconds livez-grace-period log-flush-frequency
  log-json-info-buffer-size log-json-split-stream log-text-info-buffer-size log-text-split-stream
  logging-format max-connection-bytes-per-sec max-mutating-requests-inflight max-requests-inflight
  min-request-timeout oidc-ca-file oidc-client-id oidc-groups-claim oidc-groups-prefix oidc-issuer-url
  oidc-required-claim oidc-signing-algs oidc-username-claim oidc-username-prefix peer-advertise-ip
  peer-advertise-port peer-ca-file permit-address-sharing permit-port-sharing profiling
  proxy-client-cert-file proxy-client-key-file request-timeout requestheader-allowed-names
  requestheader-client-ca-file requestheader-extra-headers-prefix requestheader-group-headers
  requestheader-username-headers runtime-config secure-port service-account-extend-token-expiration
  service-account-issuer service-account-jwks-uri service-account-key-file service-account-lookup
  service-account-max-token-expiration service-account-signing-key-file service-cluster-ip-range
  service-node-port-range show-hidden-metrics-for-version shutdown-delay-duration shutdown-send-retry-after
  shutdown-watch-termination-grace-period storage-backend storage-media-type
  strict-transport-security-directives tls-cert-file tls-cipher-suites tls-min-version tls-private-key-file
  tls-sni-cert-key token-auth-file tracing-config-file v version vmodule watch-cache watch-cache-sizes
`;

/** What each release adds and, after a minus, takes away. */
const CHANGES: Partial<Record<ReleaseName, string>> = {
  '1.31': `disable-http2-serving emulated-version storage-initialization-timeout
    -cloud-provider-gce-l7lb-src-cidrs -cloud-provider-gce-lb-src-cidrs`,
  '1.32': 'requestheader-uid-headers service-account-signing-endpoint',
  '1.33': `emulation-forward-compatible runtime-config-emulation-forward-compatible
    -cloud-config -cloud-provider`,
  '1.34': `coordinated-leadership-lease-duration coordinated-leadership-renew-deadline
    coordinated-leadership-retry-period`,
  '1.35': 'min-compatibility-version',
  '1.36': 'tls-curve-preferences',
  '1.38': 'enable-endpoint-load-metrics storage-compression-config watch-cache-max-events',
};

const wordsOf = (text = ''): string[] => text.match(/\S+/g) ?? [];

export function flagsOfRelease(name: ReleaseName): Set<string> {
  const flags = new Set(wordsOf(IN_FIRST_RELEASE));
  for (const passed of RELEASE_NAMES.slice(0, RELEASE_NAMES.indexOf(name) + 1)) {
    for (const change of wordsOf(CHANGES[passed])) {
      if (change.startsWith('-')) flags.delete(change.slice(1));
      else flags.add(change);
    }
  }
  return flags;
}

const FLAGS = new Map(RELEASE_NAMES.map((name) => [name, flagsOfRelease(name)]));

/** Undefined for a flag that the release has, or may have. */
export function whyUnknown(flag: string, { name, hasKnownFlags }: Release): string | undefined {
  const known = FLAGS.get(name) ?? new Set<string>();
  if (known.has(flag)) return undefined;
  const having = RELEASE_NAMES.filter((other) => FLAGS.get(other)?.has(flag));
  const span = [...new Set([having.at(0), having.at(-1)])].join(' to ');
  const hint = having.length > 0 ? `; it is in ${span}` : didYouMean(flag, known);
  if (!hasKnownFlags && hint === '') return undefined;
  return `kube-apiserver ${name} has no such flag, and would not start${hint}`;
}
