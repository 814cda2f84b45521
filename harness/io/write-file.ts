import { randomUUID } from 'node:crypto';
import { lstatSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { InputError } from './input-error.ts';

const CAUSES: Record<string, string> = {
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'it is larger than a file may be',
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

/** A name for a file of a moment. A process id would not do: containers that share a folder have the same. */
export function draftIn(folder: string): string {
  return path.join(folder, `.stampede-${randomUUID()}.tmp`);
}

export function writeWhole(file: string, text: string): void {
  writeTogether(new Map([[file, text]]));
}

/**
 * Leaves all the new files or all the old ones. Every old one is out of the way before a new one comes, so
 * even a process that is killed leaves no mix. It is synchronous so that no signal handler runs in between.
 */
export function writeTogether(files: ReadonlyMap<string, string>): void {
  const writes = [...files].map(([file, text]) => {
    const folder = path.dirname(file);
    return { file, text, folder, draft: draftIn(folder), old: draftIn(folder) };
  });
  const forEachFile = (step: (write: (typeof writes)[number]) => void): void => {
    for (const write of writes) {
      try {
        step(write);
      } catch (error) {
        throw unwritable(write.file, error);
      }
    }
  };
  const drafts: string[] = [];
  const moves: [from: string, to: string][] = [];
  const move = (from: string, to: string): void => {
    renameSync(from, to);
    moves.push([from, to]);
  };
  try {
    forEachFile(({ folder, draft, text }) => {
      makeFolder(folder);
      drafts.push(draft);
      writeFileSync(draft, text);
    });
    forEachFile(({ file, old }) => {
      if (lstatSync(file, { throwIfNoEntry: false })?.isDirectory() === false) move(file, old);
    });
    forEachFile(({ draft, file }) => move(draft, file));
  } catch (error) {
    for (const [from, to] of moves.reverse()) renameSync(to, from);
    for (const draft of drafts) rmSync(draft, { force: true });
    throw error;
  }
  for (const { old } of writes) rmSync(old, { force: true });
}
