/** What real components would refuse in some files, and what they would accept to no good. */
import { DEFAULT_LEVELS, defaultSchemas } from '../../../model/apf/defaults.ts';
import { RELEASE_NAMES, parseRelease, releaseOf } from '../../../model/versions.ts';
import { outOfRange, releaseNamed } from '../../config/cluster/release.ts';
import { textAt } from '../../ingest/import/fields.ts';
import { gather } from '../../ingest/import/gather.ts';
import { problemAt, readObjects } from '../../ingest/import/objects.ts';
import { ASSUMED_RELEASE, nearestRelease, settleClaims } from '../../ingest/import/settle-claims.ts';
import { settleFlags } from '../../ingest/import/settle-flags.ts';
import { sizeOf, warnAt, type Facts } from '../../ingest/import/facts.ts';
import type { Problem } from '../../io/input-error.ts';
import type { InputDocument } from '../../io/yaml.ts';
import { partsOfCluster, type ClusterFileParts } from './cluster-file.ts';
import { findingsOf, type Finding } from './finding.ts';
import { flagErrors, flagWarnings } from './flags.ts';
import { riskyFlowControl } from './objects.ts';
import { riskyWebhooks } from './webhooks.ts';

export interface LintReport {
  /** In the order of the files and their lines. */
  readonly findings: Finding[];
  /** By whose rules they were found. */
  readonly releases: string[];
}

export async function lint(inputs: readonly string[], kubernetesVersion?: string): Promise<LintReport> {
  if (kubernetesVersion !== undefined) releaseNamed(kubernetesVersion);
  const loose = await gather(inputs);
  const subjects: ClusterFileParts[] = [];
  for (const { file, document } of loose.clusterFiles)
    subjects.push(await partsOfCluster(file, document, kubernetesVersion));
  // Beside one cluster file, the other files are a change to that cluster.
  if (subjects.length === 1) addTo(subjects[0].facts, loose);
  else if (subjects.length === 0 || sizeOf(loose) + loose.warnings.length > 0)
    subjects.push({ facts: loose, clients: [], problems: [] });

  const reports = subjects.map((subject) => lintSubject(subject, kubernetesVersion));
  const distinct = new Map(
    reports.flatMap(({ findings }) => findings).map((finding) => [JSON.stringify(finding), finding]),
  );
  return {
    findings: [...distinct.values()].sort(
      (a, b) => Number(a.file > b.file) - Number(a.file < b.file) || a.line - b.line,
    ),
    releases: [...new Set(reports.flatMap(({ releases }) => releases))],
  };
}

function addTo(facts: Facts, { flagSets, claims, objects, warnings, variables }: Facts): void {
  for (const set of flagSets) facts.flagSets.push(set);
  for (const claim of claims) facts.claims.push(claim);
  for (const object of objects) facts.objects.push(object);
  for (const warning of warnings) facts.warnings.push(warning);
  for (const [file, own] of variables) facts.variables.set(file, own);
}

function lintSubject({ facts, clients, webhooks, problems }: ClusterFileParts, given?: string): LintReport {
  const flags = settleFlags(facts);
  const claims = settleClaims(facts);
  const stated = claims.get('kubernetesVersion');
  const version = given ?? String(stated?.value ?? ASSUMED_RELEASE);
  const release = nearestRelease(version);
  const versions = {
    release: parseRelease(version),
    etcd: claims.get('etcd version')?.value as string | undefined,
  };
  if (stated && !versions.release) {
    warnAt(
      facts,
      stated.place,
      `${outOfRange(version)}, so feature gates are not checked; give --kubernetes-version`,
    );
  }

  const { objects, keptUpToDate, unread, invalid, refused, doubts } = readObjects(facts.objects, release);
  const errors = [
    ...invalid,
    ...refused,
    ...Object.values(flags).flatMap((process) => flagErrors(process, versions)),
  ];
  const warnings = [
    ...facts.warnings,
    ...doubts,
    ...flagWarnings(flags, claims, versions.release),
    ...keptUpToDate.flatMap(deletionWarnings),
    ...riskyWebhooks(objects, webhooks),
    ...riskyFlowControl({
      objects,
      clients,
      release,
      flags: flags.server.merged,
      unread,
    }),
  ];
  // What stops a cluster file from loading has been said once already.
  const isNew = ({ file, line, message }: Problem): boolean =>
    !problems.some(
      (said) =>
        said.file === file &&
        said.line === line &&
        said.message.endsWith(message.slice(message.indexOf(': ') + 1)),
    );
  return {
    findings: [
      ...findingsOf('error', [...problems, ...errors.filter(isNew)]),
      ...findingsOf('warning', warnings.filter(isNew)),
    ],
    releases: [given ?? (stated ? release.name : `${release.name}, since no file names a release`)],
  };
}

/** People copy an exported default, rename it, and keep its annotation. */
function deletionWarnings(document: InputDocument): Problem[] {
  const defaults = [...DEFAULT_LEVELS, ...RELEASE_NAMES.flatMap((name) => defaultSchemas(releaseOf(name)))];
  const isDefault = defaults.some(
    ({ kind, metadata }) =>
      kind === textAt(document, 'kind') && metadata.name === textAt(document, 'metadata.name'),
  );
  const message =
    'the server deletes an object with apf.kubernetes.io/autoupdate-spec: "true" that is not one of its defaults; remove the annotation';
  return isDefault ? [] : [problemAt(document, 'metadata.annotations', message)];
}
