import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { packageFile } from '../../../io/package-root.ts';
import { importCluster } from '../import.ts';

export type Files = Record<string, string | Uint8Array>;

/** Written by real 1.34.3 programs. */
export const captured = (name: string) => packageFile('harness/ingest/import/testing/captured', name);

/** Writes the files to a folder that goes when the test ends, and returns their paths. */
export function written(files: Files) {
  const folder = mkdtempSync(path.join(tmpdir(), 'stampede-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const paths = Object.entries(files).map(([name, content]) => {
    const file = path.join(folder, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, content);
    return file;
  });
  return { folder, paths };
}

/** Imports the files, with the folder taken out of the text and the warnings. */
export async function imported(files: Files | string, version?: string) {
  const { folder, paths } = written(typeof files === 'string' ? { input: files } : files);
  const { cluster, text, warnings } = await importCluster(paths, version);
  const short = (words: string) => words.replaceAll(folder + path.sep, '');
  return {
    cluster,
    text: short(text),
    warnings: warnings.map(({ file, line, message }) => short([file, line, ` ${message}`].join(':'))),
  };
}
