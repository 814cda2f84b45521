import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { InputError, type Problem } from '../../io/input-error.ts';
import { unreadable } from '../../io/text.ts';

const MOST_FILES = 10_000;

export interface InputFile {
  readonly file: string;
  /** Given on the command line, and not found in a folder. */
  readonly named: boolean;
}

/** The files behind some arguments, each once. Folders are read in order of name, without hidden entries. */
export async function filesOf(inputs: readonly string[]): Promise<InputFile[]> {
  const files: InputFile[] = [];
  const problems: Problem[] = [];
  const seen = new Set<string>();
  const isNew = (identity: string): boolean => !seen.has(identity) && seen.add(identity).size > 0;

  const visit = async (file: string, named: boolean): Promise<void> => {
    const entry = await stat(file, { bigint: true });
    if (!isNew(entry.ino === 0n ? file : `${entry.dev}:${entry.ino}`)) return;
    if (!entry.isDirectory()) {
      // A pipe is read only when it is named, as `<(kubectl …)` is.
      if (named || entry.isFile()) files.push({ file, named });
      return;
    }
    for (const name of (await readdir(file)).sort()) {
      if (name.startsWith('.') || name === 'node_modules' || files.length > MOST_FILES) continue;
      await visitOrNote(path.join(file, name), false);
    }
  };
  const visitOrNote = (file: string, named: boolean): Promise<void> =>
    visit(file, named).catch((error: NodeJS.ErrnoException) => {
      const isBrokenLink = !named && error.code === 'ENOENT';
      if (!isBrokenLink) problems.push(...unreadable(file, error).problems);
    });

  for (const input of inputs) {
    if (input !== '-') await visitOrNote(input, true);
    else if (isNew('-')) files.push({ file: '-', named: true });
  }
  if (files.length > MOST_FILES)
    problems.push({ message: `there are more files than the limit of ${MOST_FILES}` });
  if (problems.length > 0) throw new InputError(problems);
  return files;
}
