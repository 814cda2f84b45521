import { mkdirSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { unwritable } from './write-file.ts';

/** Far longer than writing takes, so a lock of this age was left by a process that was killed. */
const ABANDONED_MS = 30_000;
const RETRY_MS = 20;

/** Runs `work` while no other process does so for this folder, even one on another machine. */
export async function withFolderLock<Value>(folder: string, work: () => Promise<Value>): Promise<Value> {
  const lock = path.join(folder, '.stampede-lock');
  const release = (): void => rmSync(lock, { recursive: true, force: true });
  while (!tryLock(lock)) {
    const takenAt = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Math.abs(Date.now() - takenAt) > ABANDONED_MS) release();
    else await sleep(RETRY_MS);
  }
  try {
    return await work();
  } finally {
    release();
  }
}

function tryLock(lock: string): boolean {
  try {
    mkdirSync(lock);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw unwritable(path.dirname(lock), error);
  }
}
