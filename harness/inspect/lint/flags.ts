/** What is wrong, or only unwise, in the flags of kube-apiserver and etcd. */
import { HOUR, MIB } from '../../../model/kernel/units.ts';
import { etcdIsCapable, type Release } from '../../../model/versions.ts';
import { BUILT_IN_RESOURCES, isBuiltInGroup, splitName } from '../../config/cluster/built-in-resources.ts';
import { resourceHint } from '../../config/cluster/check-resources.ts';
import { settingsOf } from '../../config/cluster/flags/apiserver.ts';
import { ADVISED_QUOTA, readEtcdFlags } from '../../config/cluster/flags/etcd.ts';
import { validateFlags } from '../../config/cluster/flags/index.ts';
import { FlagReader, type FlagProblem } from '../../config/cluster/flags/reader.ts';
import type { Versions } from '../../ingest/import/flag-entries.ts';
import {
  valuesOf,
  type FlagMap,
  type ProcessFlags,
  type SettledFlags,
} from '../../ingest/import/settle-flags.ts';
import type { Claim } from '../../ingest/import/facts.ts';
import type { Problem } from '../../io/input-error.ts';
import { quote } from '../../io/suggest.ts';
import { whyUnknown } from './apiserver-flags.ts';

/** The apiserver's own etcd client sends no larger message. */
const CLIENT_SEND_LIMIT = 2 * MIB;

function placed(flags: FlagMap, problems: readonly FlagProblem[]): Problem[] {
  return problems.flatMap(({ flag, message }) => {
    const place = flags.get(flag)?.place;
    return place ? { file: place.file, line: place.line, message: `--${flag}: ${message}` } : [];
  });
}

/** Each place is judged by itself, and one that gives only some of the flags together with the others. */
export function flagErrors(
  { component, sets, merged }: ProcessFlags,
  { release, etcd }: Versions,
): Problem[] {
  return sets.flatMap(({ flags, whole, nonstandard }) => {
    const together = whole ? flags : new Map([...merged, ...flags]);
    const problems = validateFlags(component, valuesOf(together), release, etcd);
    const isUpstream = component === 'kube-apiserver' && !nonstandard && !flags.has('openshift-config');
    return placed(flags, [
      ...problems,
      ...(release && isUpstream ? unknownFlags(flags, release, problems) : []),
    ]);
  });
}

function unknownFlags(flags: FlagMap, release: Release, known: readonly FlagProblem[]): FlagProblem[] {
  const refused = new Set(known.map(({ flag }) => flag));
  return [...flags.keys()].flatMap((flag) => {
    // Anything else is a placeholder or a patch's directive, and no name.
    const message = /^[a-z][\w.-]{0,99}$/i.test(flag) && !refused.has(flag) && whyUnknown(flag, release);
    return message ? { flag, message } : [];
  });
}

export function flagWarnings(
  { server, etcd, eventsEtcd }: SettledFlags,
  claims: ReadonlyMap<string, Claim>,
  release?: Release,
): Problem[] {
  const compactsItself = readEtcdFlags(new FlagReader(valuesOf(etcd.merged))).autoCompaction !== null;
  const probeSpared = claims.has('apiServers livenessProbe exclude');
  return [
    ...placed(
      server.merged,
      serverWarnings(server.merged, compactsItself, release?.probesOverrideStores === true && !probeSpared),
    ),
    ...[etcd, eventsEtcd].flatMap(({ merged }) => placed(merged, etcdWarnings(merged))),
    ...oldEtcdWarnings(claims.get('etcd version'), release),
  ];
}

function serverWarnings(flags: FlagMap, etcdCompacts: boolean, probesOverrides: boolean): FlagProblem[] {
  const settings = settingsOf(valuesOf(flags));
  const warnings: FlagProblem[] = [];
  const warn = (flag: string, message: string): void => void warnings.push({ flag, message });

  for (const { resource } of settings.overrides) {
    const why = whyIgnored(resource);
    if (why) warn('etcd-servers-overrides', `the override is accepted and ignored: ${why}`);
  }
  if (probesOverrides && settings.overrides.some(({ resource }) => BUILT_IN_RESOURCES.has(resource))) {
    warn(
      'etcd-servers-overrides',
      'this release fails /livez while that etcd is down, which restarts every apiserver; see that the liveness probe asks for /livez?exclude=etcd',
    );
  }
  for (const [, resource, size] of flags.get('watch-cache-sizes')?.value.matchAll(/([^,#]+)#(\d+)/g) ?? []) {
    if (Number(size) > 0)
      warn(
        'watch-cache-sizes',
        `the size of ${quote(resource)} has no effect, since caches size themselves; remove it, or write 0 for no cache`,
      );
    else if (!BUILT_IN_RESOURCES.has(resource))
      warn(
        'watch-cache-sizes',
        `${quote(resource)} is no built-in resource, so it stays cached; remove it, or write plural.group`,
      );
  }
  if (!settings.watchCache)
    warn(
      'watch-cache',
      'every list and watch goes to etcd; remove the flag, and turn off single caches with --watch-cache-sizes',
    );
  if (!settings.priorityAndFairness) {
    warn(
      'enable-priority-and-fairness',
      'under load, heartbeats and leases are refused like any other request; remove the flag',
    );
  }
  if (settings.compactionInterval === 0 && !etcdCompacts) {
    warn(
      'etcd-compaction-interval',
      "unless etcd compacts itself, its history grows until the quota stops all writes; remove the flag, or set etcd's --auto-compaction-retention",
    );
  }
  return warnings;
}

function whyIgnored(resource: string): string | undefined {
  if (BUILT_IN_RESOURCES.has(resource)) return undefined;
  if (resource === 'events.events.k8s.io') return 'write /events, which moves both groups of events';
  if (isBuiltInGroup(splitName(resource).group)) {
    return `there is no resource ${quote(resource)}${resourceHint(resource, [...BUILT_IN_RESOURCES.keys()]) || '; correct or remove it'}`;
  }
  return `${quote(resource)} is a custom resource, and stays in the core etcd; remove the override, or serve it from an aggregated API server`;
}

function etcdWarnings(flags: FlagMap): FlagProblem[] {
  const reader = new FlagReader(valuesOf(flags));
  const { quotaBytes, maxRequestBytes, autoCompaction } = readEtcdFlags(reader);
  const retention = reader.text('auto-compaction-retention') ?? '';
  const isCount = /^\d+$/.test(retention);
  const warnings: FlagProblem[] = [];
  const warn = (flag: string, message: string): void => void warnings.push({ flag, message });

  if (autoCompaction?.mode === 'revision' && !isCount) {
    warn(
      'auto-compaction-retention',
      `in revision mode the duration ${quote(retention)} is read as a huge count, so etcd never compacts; give a number of revisions, or use --auto-compaction-mode=periodic`,
    );
  }
  if (autoCompaction?.mode === 'periodic' && isCount && autoCompaction.retention > 72 * HOUR) {
    warn(
      'auto-compaction-retention',
      `in periodic mode ${retention} means hours; add a unit, or use --auto-compaction-mode=revision`,
    );
  }
  if (quotaBytes === 0)
    warn(
      'quota-backend-bytes',
      'a negative value removes the quota, so etcd can fill its disk; give a number of bytes',
    );
  if (quotaBytes > ADVISED_QUOTA) {
    warn(
      'quota-backend-bytes',
      'etcd advises at most 8 GiB, since a larger file stalls a member longer when it is defragmented; lower it, or move events to their own etcd',
    );
  }
  if (maxRequestBytes > CLIENT_SEND_LIMIT) {
    warn(
      'max-request-bytes',
      `kube-apiserver sends at most 2 MiB and lists are not bound by this flag, so more gains nothing; use at most ${CLIENT_SEND_LIMIT}`,
    );
  }
  return warnings;
}

function oldEtcdWarnings(version: Claim | undefined, release?: Release): Problem[] {
  if (!version || !release?.checksEtcdSupport || etcdIsCapable(String(version.value))) return [];
  const message = `etcd ${version.value} cannot back consistent reads from the cache, so every list without a resourceVersion reads etcd; upgrade to 3.4.31, 3.5.13 or later`;
  return [{ file: version.place.file, line: version.place.line, message }];
}
