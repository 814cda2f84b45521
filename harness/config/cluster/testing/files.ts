import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { loadCluster, parseCluster } from '../load.ts';
import { resolveCluster } from '../resolve.ts';

export const fixture = (name: string) => path.join(import.meta.dirname, name);

/** Loads `cluster.yaml` from a folder of these files. Errors name the files without the folder. */
export async function loadFiles(files: Record<string, string | Uint8Array>) {
  const folder = mkdtempSync(path.join(tmpdir(), 'stampede-cluster-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), contents);
  }
  return loadCluster(path.join(folder, 'cluster.yaml')).catch((error: Error) => {
    error.message = error.message.replaceAll(folder + path.sep, '');
    throw error;
  });
}

export const clusterOf = (fields: object) => parseCluster({ kubernetesVersion: '1.34', ...fields });
export const setupOf = (fields: object) => resolveCluster(clusterOf(fields)).setup;
export const resourceOf = (fields: object, name: string) =>
  setupOf(fields).resources.find((resource) => resource.name === name);
