/** The folder that a run leaves behind. Its reports describe one run, and only our own files are replaced. */
import { rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { withFolderLock } from '../io/folder-lock.ts';
import { InputError } from '../io/input-error.ts';
import type { Result } from '../result/result.ts';
import { renderJson } from './json.ts';
import { renderJunit } from './junit.ts';
import {
  isForeign,
  keepEarlierReports,
  placeCounterexamples,
  supersede,
  type Files,
} from './output-files.ts';
import { renderHtml, renderMarkdown } from './report.ts';
import { draftIn, makeFolder, unwritable, writeTogether } from '../io/write-file.ts';

const REPORTS: Record<string, (result: Result) => string | Promise<string>> = {
  'result.json': renderJson,
  'report.html': renderHtml,
  'report.md': renderMarkdown,
  'junit.xml': renderJunit,
};

/** Makes the folder and proves that it can be written, so that no search is run in vain. */
export function prepareOutputFolder(dir: string, otherNames: readonly string[] = []): void {
  if (dir === '') throw new InputError('--output-dir needs the name of a folder');
  const probe = draftIn(dir);
  try {
    makeFolder(dir);
    try {
      writeFileSync(probe, 'stampede/v1');
    } finally {
      rmSync(probe, { force: true });
    }
  } catch (error) {
    throw unwritable(dir, error);
  }
  const foreign = [...Object.keys(REPORTS), ...otherNames].filter((name) => isForeign(path.join(dir, name)));
  if (statSync(path.join(dir, 'counterexamples'), { throwIfNoEntry: false })?.isDirectory() === false) {
    foreign.push('counterexamples');
  }
  if (foreign.length > 0) {
    const message =
      'kube-stampede did not write this, and will not replace it; move it or choose another --output-dir';
    throw new InputError(foreign.map((name) => ({ file: path.join(dir, name), message })));
  }
}

/**
 * Saves the counterexamples, the reports and the texts of `others` under their names: all of them, or none.
 * The result that it returns names the saved files.
 */
export async function writeOutputs(
  result: Result,
  dir: string,
  others: Readonly<Record<string, string>> = {},
): Promise<Result> {
  prepareOutputFolder(dir, Object.keys(others));
  return withFolderLock(dir, async () => {
    const files: Files = new Map();
    const placed = placeCounterexamples(result, path.join(dir, 'counterexamples'), files);
    for (const [name, text] of Object.entries(others)) supersede(files, path.join(dir, name), text);
    for (const [name, render] of Object.entries(REPORTS))
      files.set(path.join(dir, name), await render(placed));
    if (result.command === 'replay') keepEarlierReports(files, dir, Object.keys(REPORTS));
    writeTogether(files);
    return placed;
  });
}
