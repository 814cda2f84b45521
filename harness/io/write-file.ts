import { mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { InputError } from './input-error.ts';

const CAUSES: Record<string, string> = {
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EEXIST: 'a file stands where a folder is needed',
  ENOTDIR: 'a file stands where a folder is needed',
  EISDIR: 'a folder has that name',
  ENOENT: 'nothing can be created there',
  ENAMETOOLONG: 'the name is too long',
};

export function unwritable(file: string, error: unknown): InputError {
  const { code = '', message } = error as NodeJS.ErrnoException;
  return new InputError([{ file, message: `cannot be written: ${CAUSES[code] ?? message}` }]);
}

/** Node's own recursive `mkdir` never returns on a file system such as /proc, which answers ENOENT. */
export function makeFolder(folder: string): void {
  const parent = path.dirname(folder);
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return;
  if (parent !== folder) makeFolder(parent);
  try {
    mkdirSync(folder);
  } catch (error) {
    // Another shard may have made it meanwhile.
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw error;
  }
}

/**
 * Leaves the whole new file or the old one. It is synchronous so that no signal handler can end the
 * process between the two steps.
 */
export function writeWhole(file: string, text: string): void {
  const draft = path.join(path.dirname(file), `.stampede-${process.pid}.tmp`);
  try {
    makeFolder(path.dirname(file));
    try {
      writeFileSync(draft, text);
      renameSync(draft, file);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch (error) {
    throw unwritable(file, error);
  }
}
