/** What bears on recovery and is not modeled. A result names it, and never shows its value. */
import { gateStateIn, type Release } from '../../../model/versions.ts';
import type { Cluster } from './cluster.ts';
import { MODELED_FLAGS, type Component, type Flags } from './flags/index.ts';
import type { Outline } from './outline.ts';
import { webhooksOf } from './webhooks.ts';

const wordsOf = (text: string): string[] => text.trim().split(/\s+/);

const FLAGS: Readonly<Record<Component, readonly string[]>> = {
  'kube-apiserver': wordsOf(`
    admission-control-config-file audit-log-mode audit-webhook-config-file audit-webhook-mode
    authentication-config authentication-token-webhook-config-file authorization-config
    authorization-webhook-config-file delete-collection-workers disable-http2-serving
    egress-selector-config-file encryption-provider-config etcd-count-metric-poll-period
    etcd-healthcheck-timeout etcd-readycheck-timeout http2-max-streams-per-connection
    lease-reuse-duration-seconds livez-grace-period max-connection-bytes-per-sec peer-ca-file
    service-account-signing-endpoint`),
  etcd: wordsOf(`
    backend-batch-interval backend-batch-limit bootstrap-defrag-threshold-megabytes compaction-batch-limit
    compaction-sleep-interval corrupt-check-time grpc-keepalive-interval grpc-keepalive-timeout
    max-concurrent-streams pre-vote snapshot-catchup-entries snapshot-count unsafe-no-fsync`),
};

/** Flags that matter only for some of their values. */
const FLAG_VALUES = new Map([
  ['enable-admission-plugins', /EventRateLimit|ImagePolicyWebhook/],
  ['storage-media-type', /json|yaml/],
]);
/** As a server's log prints the flags that were not given. */
const UNSET = /^(|0|0s|\[\])$/;

const GATES = wordsOf(`
  APIResponseCompression APIServingWithRoutine BtreeWatchCache CBORServingAndStorage CoordinatedLeaderElection
  KMSv1 MutatingAdmissionPolicy SeparateCacheWatchRPC StorageNamespaceIndex
  StorageVersionMigrator UnknownVersionInteroperabilityProxy`);

const KINDS = wordsOf(`
  AdmissionConfiguration AuthenticationConfiguration AuthorizationConfiguration EgressSelectorConfiguration
  EncryptionConfiguration KubeProxyConfiguration KubeSchedulerConfiguration KubeletConfiguration
  MutatingAdmissionPolicy ResourceQuota StorageVersionMigration ValidatingAdmissionPolicy`);

/** How a result names the flag, or nothing if it need not. */
export function unmodeledFlag(component: Component, name: string, value: string): string[] {
  const bears =
    FLAG_VALUES.get(name)?.test(value) ?? FLAGS[component].includes(name.replace(/^experimental-/, ''));
  return bears && !UNSET.test(value) && !MODELED_FLAGS[component].includes(name)
    ? [`${component} --${name}`]
    : [];
}

export function unmodeledKind(kind: string): string[] {
  return KINDS.includes(kind) ? [`${kind} objects`] : [];
}

/** Loading drops these flags and objects, so the cluster keeps their names. */
export function withUnmodeled(cluster: Cluster, kinds: Iterable<string>): Cluster {
  const of = (component: Component, flags: Flags = {}): string[] =>
    Object.entries(flags).flatMap(([name, value]) => unmodeledFlag(component, name, value));
  const { apiServers, etcd, unmodeled = [] } = cluster;
  const all = new Set([
    ...unmodeled,
    ...of('kube-apiserver', apiServers?.flags),
    ...[etcd, ...Object.values(etcd?.overrides ?? {})].flatMap((store) => of('etcd', store?.flags)),
    ...[...kinds].flatMap(unmodeledKind),
  ]);
  return all.size === 0 ? cluster : { ...cluster, unmodeled: [...all] };
}

export function unmodeledIn({ cluster, server }: Outline, release: Release): string[] {
  // A gate that is too new to be known may bear on anything.
  const gates = server.settings.gates.filter(
    ({ name }) => GATES.includes(name) || gateStateIn(release, name) === undefined,
  );
  const webhooks = webhooksOf(cluster);
  const served = new Set(cluster.clients?.map(({ serves }) => serves));
  const unserved = webhooks.filter(
    ({ service, clientConfig }) => clientConfig?.service && !served.has(service),
  );
  return [
    ...new Set([
      ...(cluster.unmodeled ?? []),
      ...gates.map(({ name }) => `the feature gate ${name}`),
      ...webhooks.flatMap(({ name, matchConditions = [] }) =>
        matchConditions.length > 0 ? `the matchConditions of ${name}` : [],
      ),
      ...unserved.map(({ service }) => `restarts of ${service}, which no client serves`),
    ]),
  ];
}
