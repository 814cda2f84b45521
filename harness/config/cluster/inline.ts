/** Puts the manifests, profiles and add-ons that a cluster file names in the place of their names. */
import path from 'node:path';
import { InputError, type Problem } from '../../io/input-error.ts';
import { parseManifests } from '../../io/manifests.ts';
import { readText } from '../../io/text.ts';
import { quote, suggestion } from '../../io/suggest.ts';
import { problemsIn, validate } from '../../io/validate.ts';
import { objectsOf, partOf, type InputDocument, type Path } from '../../io/yaml.ts';
import { withAddons } from '../addons/expand.ts';
import { BUILT_IN_PROFILE_NAMES, profileSchema } from '../profiles/schema.ts';
import { withoutExtensions } from './check-fields.ts';
import type { ClientSpec, Cluster, ClusterFile } from './cluster.ts';
import { countRefusal, isOfAnotherKind, type ManifestReader } from './manifests.ts';

/** The documents of each file that a cluster names, by the path as it is written; or why there are none. */
export type Included = ReadonlyMap<string, InputDocument[] | InputError>;

function isProfilePath(profile: unknown): profile is string {
  return typeof profile === 'string' && /[/\\]|\.(ya?ml|json)$/i.test(profile);
}

export async function readIncluded(folder: string, file?: ClusterFile): Promise<Included> {
  const manifests = file?.manifests?.filter((entry) => typeof entry === 'string') ?? [];
  const profiles = file?.clients?.map(({ profile }) => profile).filter(isProfilePath) ?? [];
  const included = new Map<string, InputDocument[] | InputError>();
  for (const name of new Set([...manifests, ...profiles])) {
    // A path written on Windows works everywhere.
    const portable = name.replaceAll('\\', '/');
    const whole = path.isAbsolute(portable) ? portable : path.join(folder, portable);
    try {
      const text = await readText(whole === '-' ? './-' : whole);
      included.set(name, parseManifests(text, whole, isOfAnotherKind));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      included.set(name, error);
    }
  }
  return included;
}

/** `file` is what was sound in `document`. What is wrong with a manifest is left with `reader`. */
export function inlined(
  file: ClusterFile,
  document: InputDocument,
  included: Included,
  reader: ManifestReader,
): { cluster: Cluster; problems: Problem[] } {
  const at = (path: Path, message: string): Problem[] => problemsIn(document, [{ path, message }]);
  const open = (place: Path, name: string, problems: Problem[]): InputDocument[] | undefined => {
    const found = included.get(name);
    if (Array.isArray(found)) return found;
    if (!found)
      problems.push(
        ...at(place, `${quote(name)} is a path, which only a cluster file can have; put its contents here`),
      );
    for (const problem of found?.problems ?? []) {
      problems.push(...(problem.line ? [problem] : at(place, `${quote(problem.file)}: ${problem.message}`)));
    }
    return undefined;
  };

  const sources = (file.manifests ?? []).map((entry, index) => {
    const place = ['manifests', index];
    const source = partOf(document, place);
    const documents = typeof entry === 'string' ? open(place, entry, reader.problems) : [source];
    if (documents?.length === 0) reader.problems.push(...at(place, `${quote(entry)} is empty`));
    return { source, objects: documents?.flatMap(objectsOf) ?? [] };
  });
  const tooMany = countRefusal(sources.flatMap(({ objects }) => objects));
  if (tooMany) reader.problems.push(...at(['manifests'], tooMany));
  else for (const { source, objects } of sources) reader.read(objects, source);

  const problems: Problem[] = [];
  const profileOf = ({ profile }: ClientSpec, place: Path): ClientSpec['profile'] => {
    if (typeof profile !== 'string' || BUILT_IN_PROFILE_NAMES.some((name) => name === profile))
      return profile;
    if (!isProfilePath(profile)) {
      problems.push(
        ...at(place, `unknown profile ${quote(profile)}${suggestion(profile, BUILT_IN_PROFILE_NAMES)}`),
      );
      return undefined;
    }
    const documents = open(place, profile, problems);
    if (documents && documents.length !== 1)
      problems.push(...at(place, `${quote(profile)} must hold one profile`));
    if (documents?.length !== 1) return undefined;
    const { value, faults = [] } = validate(profileSchema, withoutExtensions(documents[0].value));
    problems.push(...problemsIn(documents[0], faults));
    return value;
  };

  const { addons = [], ...rest } = file;
  const cluster = rest as Cluster;
  if (file.manifests) cluster.manifests = reader.manifests;
  if (file.clients) {
    cluster.clients = file.clients.map((client, index) =>
      client.profile === undefined
        ? client
        : { ...client, profile: profileOf(client, ['clients', index, 'profile']) },
    );
  }
  return { cluster: withAddons(cluster, addons, document, reader), problems };
}
