import { HOUR, MINUTE, SECOND, type Micros } from '../../../model/kernel/units.ts';
import type { Release } from '../../../model/versions.ts';
import { quote } from '../../input/suggest.ts';
import { gateRefusal, parseGates } from './gates.ts';
import type { Flags } from './normalize.ts';
import { FlagReader } from './reader.ts';

export const APISERVER_FLAGS = [
  'max-requests-inflight',
  'max-mutating-requests-inflight',
  'enable-priority-and-fairness',
  'feature-gates',
  'request-timeout',
  'min-request-timeout',
  'etcd-compaction-interval',
  'etcd-servers-overrides',
  'event-ttl',
  'watch-cache',
  'watch-cache-sizes',
  'storage-initialization-timeout',
  'shutdown-delay-duration',
  'shutdown-watch-termination-grace-period',
] as const;

export interface StoreOverride {
  /** `events`, or `plural.group`. */
  readonly resource: string;
  /** Equal for overrides that name the same servers. */
  readonly servers: string;
}

export interface ApiServerSettings {
  readonly maxRequestsInflight: number;
  readonly maxMutatingRequestsInflight: number;
  readonly priorityAndFairness: boolean;
  readonly requestTimeout: Micros;
  readonly minRequestTimeout: Micros;
  readonly compactionInterval: Micros;
  readonly eventTtl: Micros;
  readonly storageInitializationTimeout: Micros;
  readonly shutdownDelay: Micros;
  readonly shutdownWatchGracePeriod: Micros;
  readonly watchCache: boolean;
  /** The resources given a size of 0. */
  readonly uncached: readonly string[];
  readonly overrides: readonly StoreOverride[];
  /** `--etcd-servers`, in the form of an override's servers. */
  readonly coreServers: string;
}

/** Without a release, nothing that differs between releases is checked. */
export function readApiServerFlags(flags: FlagReader, release?: Release): ApiServerSettings {
  const watchCache = flags.boolean('watch-cache', true);
  const settings = {
    maxRequestsInflight: flags.count('max-requests-inflight', 400, 'requests'),
    maxMutatingRequestsInflight: flags.count('max-mutating-requests-inflight', 200, 'requests'),
    priorityAndFairness: flags.boolean('enable-priority-and-fairness', true),
    requestTimeout: flags.span('request-timeout', MINUTE),
    minRequestTimeout: flags.count('min-request-timeout', 1800, 'seconds') * SECOND,
    compactionInterval: Math.max(0, flags.duration('etcd-compaction-interval', 5 * MINUTE)),
    eventTtl: Math.max(0, flags.duration('event-ttl', HOUR)),
    storageInitializationTimeout: flags.span('storage-initialization-timeout', MINUTE),
    shutdownDelay: flags.span('shutdown-delay-duration', 0),
    shutdownWatchGracePeriod: flags.span('shutdown-watch-termination-grace-period', 0),
    watchCache,
    uncached: watchCache ? readUncached(flags) : [],
    overrides: readOverrides(flags),
    coreServers: serverSet(flags.list('etcd-servers')),
  };
  if (
    settings.priorityAndFairness &&
    settings.maxRequestsInflight + settings.maxMutatingRequestsInflight === 0
  ) {
    const message =
      'with max-mutating-requests-inflight it must add up to more than 0 while priority and fairness is on';
    flags.refuse('max-requests-inflight', message);
  }
  // The flag came with the hook whose wait it bounds.
  const lacksHook = release?.gates.WatchCacheInitializationPostStartHook === '-';
  if (lacksHook && flags.text('storage-initialization-timeout') !== undefined) {
    flags.refuse('storage-initialization-timeout', `${release.name} has no such flag`);
  }
  for (const setting of parseGates(flags.text('feature-gates'))) {
    const refusal = gateRefusal(setting, release);
    if (refusal !== undefined) flags.refuse('feature-gates', refusal);
  }
  return settings;
}

function serverSet(urls: readonly string[]): string {
  return urls.toSorted().join(';');
}

function readOverrides(flags: FlagReader): StoreOverride[] {
  const byResource = new Map<string, string>();
  for (const entry of flags.list('etcd-servers-overrides')) {
    const [, group, plural, urls] = /^([^/#]*)\/([^/#]*)#([^#]*)$/.exec(entry) ?? [];
    if (urls !== undefined) byResource.set(group ? `${plural}.${group}` : plural, serverSet(urls.split(';')));
    else {
      // An address may hold a password, so it is not quoted.
      const found = quote(entry.replace(/[a-z]+:\/\/.*/, '…'));
      const form = 'group/resource#url;url, such as /events#https://etcd-events:2379';
      flags.refuse(
        'etcd-servers-overrides',
        `expected ${form}, found ${found}; semicolons part servers, and commas part overrides`,
      );
    }
  }
  return [...byResource].map(([resource, servers]) => ({ resource, servers }));
}

function readUncached(flags: FlagReader): string[] {
  const sizes = new Map<string, number>();
  for (const entry of flags.list('watch-cache-sizes')) {
    const [, resource, size] = /^([^#]*)#\+?(\d+)$/.exec(entry) ?? [];
    if (size !== undefined) sizes.set(resource, Number(size));
    else
      flags.refuse(
        'watch-cache-sizes',
        `expected resource.group#size, such as secrets#0, found ${quote(entry)}`,
      );
  }
  return [...sizes].filter(([, size]) => size === 0).map(([resource]) => resource);
}

/** For flags that have been checked already. */
export function settingsOf(flags: Flags = {}): ApiServerSettings {
  return readApiServerFlags(new FlagReader(flags));
}
