import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packageFile } from '../../io/package-root.ts';
import { isRunning } from './testing/processes.ts';
import { describeExit, Workspace } from './workspace.ts';

const HOLDER = packageFile('harness/lab/servers/testing/hold-workspace.ts');
const PATIENT = { timeout: 60_000 };

test.each([
  ['SIGINT', 2],
  ['SIGKILL', null],
  ['an error', 1],
])('nothing is left after %s', async (ending, status) => {
  const holder = spawn(process.execPath, ['--import', 'tsx', HOLDER, ending]);
  const exited = once(holder, 'exit');
  const { folder, pids } = JSON.parse(String(await once(holder.stdout, 'data')));
  if (ending !== 'an error') {
    expect(pids.map(isRunning)).toEqual([true, true]);
    holder.kill(ending as NodeJS.Signals);
  }
  expect((await exited)[0]).toBe(status);
  await expect.poll(() => existsSync(folder), PATIENT).toBe(false);
  await expect.poll(() => pids.filter(isRunning), PATIENT).toEqual([]);
});

test('a server gets none of our environment, and its failure is told with its output', async () => {
  const workspace = new Workspace();
  process.env.ETCD_DATA_DIR = '/elsewhere';
  const child = workspace.spawn('etcd', '/bin/sh', ['-c', 'echo "data: [$ETCD_DATA_DIR]" >&2; exit 3']);
  delete process.env.ETCD_DATA_DIR;
  await expect(child.awaitStart(async () => false)).rejects.toThrow(
    'etcd exited with status 3. Its last output:\ndata: []',
  );
  expect(describeExit(await workspace.spawn('absent', './absent', []).exited)).toBe(
    'could not be started (not found)',
  );
  await workspace.close();
  expect(existsSync(workspace.folder)).toBe(false);
});
