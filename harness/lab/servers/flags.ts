/**
 * Which of a cluster file's flags reach the real servers. Only those named here do, and none of them takes
 * an address or a path, so no file can make the lab listen, connect or write anywhere else.
 */
export type Flags = Readonly<Record<string, string>>;

const PASSED = {
  'kube-apiserver': new Set([
    'default-watch-cache-size',
    'delete-collection-workers',
    'emulated-version',
    'enable-priority-and-fairness',
    'etcd-compaction-interval',
    'etcd-count-metric-poll-period',
    'etcd-healthcheck-timeout',
    'etcd-readycheck-timeout',
    'event-ttl',
    'feature-gates',
    'goaway-chance',
    'http2-max-streams-per-connection',
    'lease-reuse-duration-seconds',
    'livez-grace-period',
    'max-mutating-requests-inflight',
    'max-requests-inflight',
    'min-request-timeout',
    'request-timeout',
    'runtime-config',
    'shutdown-delay-duration',
    'shutdown-send-retry-after',
    'shutdown-watch-termination-grace-period',
    'storage-initialization-timeout',
    'watch-cache',
    'watch-cache-sizes',
  ]),
  etcd: new Set([
    'auto-compaction-mode',
    'auto-compaction-retention',
    'election-timeout',
    'experimental-watch-progress-notify-interval',
    'heartbeat-interval',
    'max-request-bytes',
    'quota-backend-bytes',
    'snapshot-count',
  ]),
};

/** The lab follows their meaning, with its own address or folder in place of the value. */
const REPLACED = { 'kube-apiserver': 'etcd-servers-overrides', etcd: 'wal-dir' };

/** Adds a note on those that it leaves out. */
export function safeArguments(component: keyof typeof PASSED, flags: Flags, notes: string[]): string[] {
  const names = Object.keys(flags).filter((name) => name !== REPLACED[component]);
  const passes = (name: string): boolean => PASSED[component].has(name) && !flags[name].includes('\0');
  const leftOut = names.filter((name) => !passes(name)).map((name) => `--${name}`);
  if (leftOut.length > 0) notes.push(`The lab ran ${component} without ${leftOut.join(', ')}.`);
  return names.filter(passes).map((name) => `--${name}=${flags[name]}`);
}

/** The `group/resource` names in `--etcd-servers-overrides`, without their servers. */
export function overriddenResources(flags: Flags): string[] {
  return (flags['etcd-servers-overrides'] ?? '')
    .split(',')
    .flatMap((override) => /^([a-z0-9.-]*\/[a-z0-9.-]+)#/.exec(override.trim())?.[1] ?? []);
}
