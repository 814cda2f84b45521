import { HOUR, MINUTE, SECOND, type Micros } from '../../../../model/kernel/units.ts';
import { RELEASE_NAMES, emulating, type Release } from '../../../../model/versions.ts';
import { quote } from '../../../io/suggest.ts';
import { changesNothing, gateRefusal, parseGates, type GateSetting } from './gates.ts';
import type { Flags } from './normalize.ts';
import { FlagReader } from './reader.ts';

export const APISERVER_FLAGS = [
  'max-requests-inflight',
  'max-mutating-requests-inflight',
  'enable-priority-and-fairness',
  'feature-gates',
  'emulated-version',
  'request-timeout',
  'min-request-timeout',
  'etcd-compaction-interval',
  'etcd-servers-overrides',
  'event-ttl',
  'watch-cache',
  'watch-cache-sizes',
  'storage-initialization-timeout',
  'goaway-chance',
  'shutdown-delay-duration',
  'shutdown-send-retry-after',
  'shutdown-watch-termination-grace-period',
] as const;

const MOST_GOAWAY_CHANCE = 0.02;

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
  readonly goawayChance: number;
  readonly shutdownDelay: Micros;
  readonly shutdownWatchGracePeriod: Micros;
  readonly shutdownSendRetryAfter: boolean;
  readonly watchCache: boolean;
  /** The resources given a size of 0. */
  readonly uncached: readonly string[];
  readonly overrides: readonly StoreOverride[];
  /** `--etcd-servers`, in the form of an override's servers. */
  readonly coreServers: string;
  readonly gates: readonly GateSetting[];
  /** The release as `--emulated-version` leaves it. */
  readonly release: Release | undefined;
}

/** Without a release, nothing that differs between releases is checked. */
export function readApiServerFlags(flags: FlagReader, release?: Release): ApiServerSettings {
  const checksSigns = release?.refusesNegativeFlags ?? true;
  const amount = (flag: string, value: number, checked = checksSigns): number => {
    if (value < 0 && checked) flags.refuse(flag, 'must not be negative');
    return value;
  };
  const span = (flag: string, byDefault: Micros, checked?: boolean): Micros =>
    Math.max(0, amount(flag, flags.duration(flag, byDefault), checked));
  const priorityAndFairness = flags.boolean('enable-priority-and-fairness', true);
  // Without APF a limit is the length of a channel, which cannot be negative on any release.
  const limit = (flag: string, byDefault: number): number =>
    amount(flag, flags.integer(flag, byDefault, 'requests'), checksSigns || !priorityAndFairness);
  const watchSeconds = amount('min-request-timeout', flags.integer('min-request-timeout', 1800, 'seconds'));
  const watchCache = flags.boolean('watch-cache', true);
  const settings = {
    maxRequestsInflight: limit('max-requests-inflight', 400),
    maxMutatingRequestsInflight: limit('max-mutating-requests-inflight', 200),
    priorityAndFairness,
    // A server that does not check this one never turns ready.
    requestTimeout: span('request-timeout', MINUTE, true),
    minRequestTimeout: Math.max(0, watchSeconds) * SECOND,
    compactionInterval: span('etcd-compaction-interval', 5 * MINUTE, false),
    eventTtl: span('event-ttl', HOUR, false),
    storageInitializationTimeout: span('storage-initialization-timeout', MINUTE),
    goawayChance: flags.fraction('goaway-chance', MOST_GOAWAY_CHANCE),
    shutdownDelay: span('shutdown-delay-duration', 0),
    shutdownWatchGracePeriod: span('shutdown-watch-termination-grace-period', 0),
    shutdownSendRetryAfter: flags.boolean('shutdown-send-retry-after', false),
    watchCache,
    uncached: watchCache ? readUncached(flags) : [],
    overrides: readOverrides(flags, release?.refusesEmptyServers ?? false),
    coreServers: serverSet(flags.list('etcd-servers')),
    gates: parseGates(flags.text('feature-gates')),
    release: release && readEmulation(flags, release),
  };
  if (priorityAndFairness && settings.maxRequestsInflight + settings.maxMutatingRequestsInflight <= 0) {
    const message = 'with max-mutating-requests-inflight it must add up to more than 0 while APF is on';
    flags.refuse('max-requests-inflight', message);
  }
  // The flag came with the hook whose wait it bounds.
  const lacksHook = release?.gates.WatchCacheInitializationPostStartHook === '-';
  if (lacksHook && flags.text('storage-initialization-timeout') !== undefined) {
    flags.refuse('storage-initialization-timeout', `${release.name} has no such flag`);
  }
  for (const setting of settings.gates) {
    const message = gateRefusal(setting, settings.release);
    if (message === undefined) continue;
    flags.problems.push({
      flag: 'feature-gates',
      message,
      harmless: changesNothing(setting, settings.release),
    });
  }
  return settings;
}

function readEmulation(flags: FlagReader, program: Release): Release {
  const text = flags.text('emulated-version');
  if (!text) return program;
  const { name, oldestEmulated: oldest } = program;
  const choices = oldest
    ? RELEASE_NAMES.slice(RELEASE_NAMES.indexOf(oldest), RELEASE_NAMES.indexOf(name) + 1)
    : [];
  const [, minor] = /^(?:kube *= *)?v?(1\.\d+)(?:\.0)?$/.exec(text) ?? [];
  const emulated = choices.find((choice) => choice === minor);
  if (emulated) return emulating(program, emulated);
  const expected = `${name} can emulate ${choices.join(', ')}, with no patch number; found ${quote(text)}`;
  flags.refuse('emulated-version', oldest ? expected : `${name} has no such flag`);
  return program;
}

function serverSet(urls: readonly string[]): string {
  return urls.filter(Boolean).sort().join(';');
}

function readOverrides(flags: FlagReader, refusesEmpty: boolean): StoreOverride[] {
  const byResource = new Map<string, string>();
  for (const [index, entry] of flags.list('etcd-servers-overrides').entries()) {
    const [, group, plural, urls] = /^([^/#]*)\/([^/#]*)#([^#]+)$/.exec(entry) ?? [];
    if (urls !== undefined && !(refusesEmpty && urls.split(';').includes(''))) {
      byResource.set(group ? `${plural}.${group}` : plural, serverSet(urls.split(';')));
    } else {
      // An address may hold a password, so it is not quoted.
      const form = 'group/resource#url;url, such as /events#https://etcd-events:2379';
      flags.refuse(
        'etcd-servers-overrides',
        `expected ${form}, which entry ${index + 1} is not; semicolons part servers, and commas part overrides`,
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
