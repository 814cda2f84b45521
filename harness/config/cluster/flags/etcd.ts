import { GIB, HOUR, MIB, MILLISECOND, MINUTE, NEVER } from '../../../../model/kernel/units.ts';
import type { StoreSetup } from '../../../../model/setup.ts';
import { etcdIsAtLeast } from '../../../../model/versions.ts';
import { parseDuration } from '../../../io/quantities.ts';
import { quote } from '../../../io/suggest.ts';
import type { FlagReader } from './reader.ts';

const PROGRESS_FLAG = 'watch-progress-notify-interval';
const OLD_PROGRESS_FLAG = `experimental-${PROGRESS_FLAG}`;

export const ETCD_FLAGS = [
  'quota-backend-bytes',
  'max-request-bytes',
  'heartbeat-interval',
  'election-timeout',
  'wal-dir',
  'auto-compaction-mode',
  'auto-compaction-retention',
  PROGRESS_FLAG,
  OLD_PROGRESS_FLAG,
] as const;

/** The flags that each minor version of etcd 3 took away (`embed.Config.AddFlags` and `etcdmain`). */
const REMOVED_FLAGS = [
  { minor: 6, names: /^(enable-v2|experimental-enable-v2v3|proxy(-.+)?)$/ },
  { minor: 7, names: /^(discovery|discovery-proxy|experimental-.+)$/ },
];

const DEFAULT_QUOTA = 2 * GIB;
/** The largest quota that etcd recommends. */
export const ADVISED_QUOTA = 8 * GIB;
const LONGEST_ELECTION_MS = 50_000;
const NANOSECONDS_PER_MICROSECOND = 1000;

export type EtcdSettings = Omit<
  StoreSetup,
  'name' | 'role' | 'members' | 'cpu' | 'memoryBytes' | 'disk' | 'walDisk'
>;

/** Without a version, nothing that differs between versions of etcd is checked. */
export function readEtcdFlags(flags: FlagReader, version?: string): EtcdSettings {
  if (version !== undefined) refuseRemovedFlags(flags, version);
  const quota = flags.bytes('quota-backend-bytes', 0);
  const maxRequestBytes = flags.bytes('max-request-bytes', 1.5 * MIB);
  if (maxRequestBytes < 0) flags.refuse('max-request-bytes', 'must not be negative');
  return {
    quotaBytes: quota < 0 ? 0 : quota || DEFAULT_QUOTA,
    maxRequestBytes,
    ...readRaftTiming(flags),
    progressNotifyInterval: readProgressInterval(flags, version),
    autoCompaction: readAutoCompaction(flags),
  };
}

function refuseRemovedFlags(flags: FlagReader, version: string): void {
  for (const flag of flags.names()) {
    const removed = REMOVED_FLAGS.find(
      ({ minor, names }) => etcdIsAtLeast(version, minor) && names.test(flag),
    );
    const hint = flag === OLD_PROGRESS_FLAG ? `; write ${PROGRESS_FLAG}` : '';
    if (removed)
      flags.problems.push({
        flag,
        message: `etcd has no such flag from 3.${removed.minor}${hint}`,
        harmless: true,
      });
  }
}

function readRaftTiming(flags: FlagReader): Pick<EtcdSettings, 'heartbeatInterval' | 'electionTimeout'> {
  const before = flags.problems.length;
  const heartbeat = flags.unsigned('heartbeat-interval', 100, 'milliseconds');
  const election = flags.unsigned('election-timeout', 1000, 'milliseconds');
  if (heartbeat === 0) flags.refuse('heartbeat-interval', 'must be above 0');
  if (election > LONGEST_ELECTION_MS)
    flags.refuse('election-timeout', `must be at most ${LONGEST_ELECTION_MS}`);
  if (flags.problems.length === before && election < 5 * heartbeat) {
    flags.refuse(
      flags.text('election-timeout') === undefined ? 'heartbeat-interval' : 'election-timeout',
      `election-timeout (${election}) must be at least 5 times heartbeat-interval (${heartbeat})`,
    );
  }
  return { heartbeatInterval: heartbeat * MILLISECOND, electionTimeout: election * MILLISECOND };
}

function readProgressInterval(flags: FlagReader, version = ''): number {
  if (/^v?3\.[0-5](?!\d)/.test(version) && flags.text(PROGRESS_FLAG) !== undefined) {
    flags.refuse(PROGRESS_FLAG, `before etcd 3.6 this flag is named ${OLD_PROGRESS_FLAG}`);
  }
  const interval = flags.duration(PROGRESS_FLAG, flags.duration(OLD_PROGRESS_FLAG, 0));
  return interval > 0 ? Math.max(interval, 100 * MILLISECOND) : 10 * MINUTE;
}

function readAutoCompaction(flags: FlagReader): EtcdSettings['autoCompaction'] {
  const mode = flags.text('auto-compaction-mode') || 'periodic';
  const text = flags.text('auto-compaction-retention') || '0';
  const count = /^\+?\d+$/.test(text) ? Number(text) : undefined;
  const span = parseDuration(text);
  if (count === undefined && span === undefined) {
    flags.refuse(
      'auto-compaction-retention',
      `expected a whole number or a duration such as 5m, found ${quote(text)}`,
    );
  }
  if (mode !== 'periodic' && mode !== 'revision') {
    flags.refuse('auto-compaction-mode', `expected periodic or revision, found ${quote(mode)}`);
    return null;
  }
  // etcd takes a duration's nanoseconds for a count of revisions.
  const retention =
    mode === 'revision'
      ? (count ?? (span ?? 0) * NANOSECONDS_PER_MICROSECOND)
      : count === undefined
        ? (span ?? 0)
        : count * HOUR;
  return retention > 0 ? { mode, retention: Math.min(retention, NEVER) } : null;
}
