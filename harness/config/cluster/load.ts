import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError } from '../../io/input-error.ts';
import { documentOf, partOf, readDocument, readDocuments, type InputDocument } from '../../io/yaml.ts';
import { checkCluster, clusterOrThrow, isProfilePath, type Inspection } from './check.ts';
import type { Cluster } from './cluster.ts';

export type { Inspection };

/** Reads a cluster file, or standard input for `-`, with the manifests and profiles that it names. */
export async function loadCluster(source: string | URL): Promise<Cluster> {
  const file = source instanceof URL ? fileURLToPath(source) : source;
  return clusterOrThrow(await inspectCluster(await readDocument(file, 'cluster'), path.dirname(file)));
}

/** Checks a cluster that is already data. It cannot name other files. */
export function parseCluster(value: unknown): Cluster {
  return clusterOrThrow(checkCluster(documentOf(value)));
}

/** What is wrong with a cluster file, without throwing. Its paths are relative to `folder`. */
export async function inspectCluster(document: InputDocument, folder: string): Promise<Inspection> {
  const listAt = (field: string): unknown[] => [partOf(document, [field]).value].flat();
  const names = new Set([
    ...listAt('manifests').filter((entry) => typeof entry === 'string'),
    ...listAt('clients')
      .map((client) => partOf(documentOf(client), ['profile']).value)
      .filter(isProfilePath),
  ]);
  const included = new Map<string, InputDocument[] | InputError>();
  for (const name of names) {
    // A path written on Windows works everywhere.
    const portable = name.replaceAll('\\', '/');
    const file = path.isAbsolute(portable) ? portable : path.join(folder, portable);
    try {
      included.set(name, await readDocuments(file === '-' ? './-' : file));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      included.set(name, error);
    }
  }
  return checkCluster(document, included);
}
