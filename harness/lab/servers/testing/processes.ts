import { spawnSync } from 'node:child_process';

/** A zombie does not count: in a container, nothing may ever reap an orphan. */
export function isRunning(pid: string | number) {
  return /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout);
}
