/** From a document to a `Cluster`, finding all that is wrong with it in one pass. */
import { RELEASE_NAMES, parseRelease, releaseOf, type Release } from '../../../model/versions.ts';
import { PROPERTIES } from '../../../properties/catalog.ts';
import { InputError, type Problem } from '../../io/input-error.ts';
import { quote, suggestion } from '../../io/suggest.ts';
import { problemsIn, validate, type Fault } from '../../io/validate.ts';
import { objectsOf, partOf, type InputDocument } from '../../io/yaml.ts';
import { BUILT_IN_PROFILE_NAMES, profileSchema } from '../profiles/schema.ts';
import { RESERVED_NAMES, clientFaults } from './check-clients.ts';
import { flagFaults } from './check-flags.ts';
import { resourceFaults, typeCountFaults } from './check-resources.ts';
import type { ClientSpec, Cluster } from './cluster.ts';
import { checkFields } from './check-fields.ts';
import { settingsOf } from './flags/apiserver.ts';
import { ManifestReader } from './manifests.ts';
import { releaseFaults, rememberOrigin } from './release.ts';
import { declarationsOf } from './resources.ts';
import { planStores } from './stores.ts';

/** The documents of each file that a cluster names, by the path as it is written; or why there are none. */
export type Included = ReadonlyMap<string, InputDocument[] | InputError>;

export interface Inspection {
  /** Present exactly when there are no problems. */
  readonly cluster?: Cluster;
  readonly problems: Problem[];
  /** A release that is not modeled. Such a cluster loads, but runs only on another release. */
  readonly warnings: Problem[];
  /** Each FlowSchema, priority level, APIService and CRD as it was written, inline or in another file. */
  readonly manifests: InputDocument[];
}

const LATEST = releaseOf(RELEASE_NAMES[RELEASE_NAMES.length - 1]);

export function isProfilePath(profile: unknown): profile is string {
  return typeof profile === 'string' && /[/\\]|\.(ya?ml|json)$/i.test(profile);
}

export function checkCluster(document: InputDocument, included: Included = new Map()): Inspection {
  const { file, faults } = checkFields(document.value);
  if (!file) return { problems: problemsIn(document, faults), warnings: [], manifests: [] };

  const elsewhere: Problem[] = [];
  const open = (path: PropertyKey[], name: string): InputDocument[] | undefined => {
    const found = included.get(name);
    if (Array.isArray(found)) return found;
    if (!found)
      faults.push({
        path,
        message: `${quote(name)} is a path, which only a cluster file can have; put its contents here`,
      });
    for (const problem of found?.problems ?? []) {
      if (problem.line === undefined)
        faults.push({ path, message: `${quote(problem.file)}: ${problem.message}` });
      else elsewhere.push(problem);
    }
    return undefined;
  };

  const reader = new ManifestReader(releaseFor(file.kubernetesVersion));
  let complete = true;
  file.manifests?.forEach((entry, index) => {
    const source = partOf(document, ['manifests', index]);
    const documents = typeof entry === 'string' ? open(['manifests', index], entry) : [source];
    if (documents?.length === 0)
      faults.push({ path: ['manifests', index], message: `${quote(entry)} is empty` });
    complete &&= documents !== undefined;
    reader.read(documents?.flatMap(objectsOf) ?? [], source);
  });

  const inlineProfile = (client: ClientSpec, index: number): ClientSpec => {
    const { profile } = client;
    const path = ['clients', index, 'profile'];
    if (typeof profile !== 'string' || BUILT_IN_PROFILE_NAMES.some((name) => name === profile)) return client;
    if (!isProfilePath(profile)) {
      faults.push({
        path,
        message: `unknown profile ${quote(profile)}${suggestion(profile, BUILT_IN_PROFILE_NAMES)}`,
      });
      return client;
    }
    const documents = open(path, profile);
    if (documents && documents.length !== 1)
      faults.push({ path, message: `${quote(profile)} must hold one profile` });
    if (documents?.length !== 1) return client;
    const read = validate(profileSchema, documents[0].value);
    elsewhere.push(...problemsIn(documents[0], read.faults ?? []));
    return { ...client, profile: read.value };
  };

  const cluster = { ...file } as Cluster;
  if (file.manifests) cluster.manifests = reader.manifests;
  if (file.clients) cluster.clients = file.clients.map(inlineProfile);
  // A resource may be declared in the part that could not be read.
  const unread = !complete || reader.problems.length > 0;
  faults.push(
    ...flagFaults(cluster, document.value),
    ...referenceFaults(cluster).filter(({ path }) => !(unread && path.at(-1) === 'resource')),
  );

  const problems = [...problemsIn(document, faults), ...elsewhere, ...reader.problems];
  const warnings = problemsIn(document, file.kubernetesVersion === '' ? [] : releaseFaults(cluster));
  rememberOrigin(cluster, document);
  return { ...(problems.length === 0 && { cluster }), problems, warnings, manifests: reader.documents };
}

/** The cluster, or all its problems together. */
export function clusterOrThrow({ cluster, problems, warnings }: Inspection): Cluster {
  if (!cluster) throw new InputError([...warnings, ...problems]);
  return cluster;
}

function releaseFor(version: string): Release {
  return parseRelease(version) ?? LATEST;
}

function referenceFaults(cluster: Cluster): Fault[] {
  const tooMany = typeCountFaults(cluster);
  if (tooMany.length > 0) return tooMany;
  const settings = settingsOf(cluster.apiServers?.flags);
  const declarations = declarationsOf(cluster, settings);
  const faults = [...resourceFaults(cluster, declarations), ...clientFaults(cluster, declarations)];
  const among = (
    path: PropertyKey[],
    what: string,
    name: string | undefined,
    known: string[],
    otherwise = '',
  ): void => {
    if (name === undefined || known.includes(name)) return;
    faults.push({
      path,
      message: `there is no ${what} ${quote(name)}${suggestion(name, known) || otherwise}`,
    });
  };

  const overrides = planStores(declarations, settings).flatMap(({ name, role }) =>
    role === 'override' ? [name] : [],
  );
  for (const name of Object.keys(cluster.etcd?.overrides ?? {})) {
    among(
      ['etcd', 'overrides', name],
      'store',
      name,
      overrides,
      '; the flag etcd-servers-overrides makes one',
    );
  }
  const properties = PROPERTIES.map(({ name }) => name);
  const offenders = [...(cluster.clients ?? []).map(({ name }) => name), ...RESERVED_NAMES];
  cluster.accepted?.forEach(({ property, client }, index) => {
    among(['accepted', index, 'property'], 'property', property, properties);
    among(['accepted', index, 'client'], 'client', client, offenders);
  });
  const { only, except } = cluster.commands ?? {};
  if (only && except) faults.push({ path: ['commands'], message: 'give only or except, not both' });
  if (except?.includes('wait'))
    faults.push({ path: ['commands', 'except', except.indexOf('wait')], message: 'wait is always allowed' });
  return faults;
}
