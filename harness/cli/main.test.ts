/** What only a process of its own can show: its streams, its signals and its default folder. */
import { spawn } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { quoteShell } from '../../text/escape.ts';
import { isRunning } from '../lab/servers/testing/processes.ts';
import { waitUntil } from '../lab/servers/waiting.ts';
import { held, resultOf, violated } from '../report/testing/results.ts';
import { HERD } from '../search/testing/clusters.ts';
import { MAIN, scratchFolder, textsIn } from './testing/run-cli.ts';

const COMMAND = [process.execPath, ...MAIN].map(quoteShell).join(' ');
const PATIENCE_MS = 60_000;

/** Runs a line of shell, in which `npx kube-stampede` is this checkout's source. */
function start(cwd: string, line: string, env = {}) {
  const script = line.replace('npx kube-stampede', `exec ${COMMAND}`);
  const child = spawn('sh', ['-c', script], { cwd, env: { ...process.env, ...env } });
  onTestFinished(() => void child.kill('SIGKILL'));
  const printed = { stdout: '', stderr: '' };
  child.stdout.on('data', (text) => (printed.stdout += text));
  child.stderr.on('data', (text) => (printed.stderr += text));
  const done = new Promise((resolve) => child.on('close', (status) => resolve({ status, ...printed })));
  return { child, done };
}

const AUDIT_EVENT = {
  kind: 'Event',
  apiVersion: 'audit.k8s.io/v1',
  level: 'Metadata',
  auditID: '1',
  stage: 'ResponseComplete',
  requestURI: '/api/v1/pods',
  verb: 'list',
  user: { username: 'operator' },
  objectRef: { resource: 'pods', apiVersion: 'v1' },
  responseStatus: { code: 200 },
  requestReceivedTimestamp: '2025-01-01T00:00:00.000000Z',
  stageTimestamp: '2025-01-01T00:00:00.100000Z',
};

test('the printed line that replays a counterexample leaves the search as it was', async () => {
  const at = scratchFolder({ 'cluster.json': HERD });
  const search = 'check cluster.json --property bounded-etcd-load --exhaustive 2 --no-advice --workers 1';
  const { stdout } = await start(at(), `npx kube-stampede ${search}`).done;
  const before = textsIn(at('stampede-out'));
  const { status, stderr } = await start(at(), /npx kube-stampede replay .*/.exec(stdout)![0]).done;
  expect(status).toBe(1);
  expect(stderr).toContain('stampede-out/replays/full-size-bounded-etcd-load/report.html');
  expect(textsIn(at('stampede-out'))).toMatchObject(before);
});

test('readers that have left change no exit status', async () => {
  const at = scratchFolder({ held: resultOf([held('a')]) });
  const { child, done } = start(at(), 'npx kube-stampede report held');
  child.stdout.destroy();
  child.stderr.destroy();
  expect(await done).toMatchObject({ status: 0 });
});

// The limit on a file's size, in blocks of 512 bytes, stands for a disk that fills up in the middle of a write.
test.each([
  ['npx kube-stampede report held > /dev/full', 'the disk is full'],
  ['ulimit -f 1; npx kube-stampede explain --example > cut.txt', 'it is larger than a file may be'],
])('%s gives 2 and says why', async (line, cause) => {
  const at = scratchFolder({ held: resultOf([held('a')]) });
  const { status, stderr } = await start(at(), line, { TSX_DISABLE_CACHE: '1' }).done;
  expect(status).toBe(2);
  expect(stderr).toContain(`error: standard output: cannot be written: ${cause}`);
  expect(stderr).not.toContain('    at ');
});

test('a write that fails leaves the earlier run whole, and still prints the answer', async () => {
  const at = scratchFolder({ held: resultOf([held('a')]), violated: resultOf([violated('a')]) });
  await start(at(), 'npx kube-stampede report held').done;
  const before = textsIn(at('stampede-out'));
  const limited = start(at(), 'ulimit -f 40; npx kube-stampede report violated', { TSX_DISABLE_CACHE: '1' });
  expect(await limited.done).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('VIOLATED'),
    stderr: expect.stringContaining('report.html: cannot be written'),
  });
  expect(textsIn(at('stampede-out'))).toEqual(before);
});

test('one worker is interrupted in the middle of a run', async () => {
  const at = scratchFolder({ 'cluster.json': { kubernetesVersion: '1.34', nodes: 5000 } });
  const { child, done } = start(at(), 'npx kube-stampede check cluster.json --workers 1 --exhaustive 0');
  await waitUntil(() => existsSync(at('stampede-out')), PATIENCE_MS);
  await sleep(300);
  child.kill('SIGINT');
  expect(await done).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('Interrupted after 0 runs'),
  });
});

test('one worker that runs out of memory gives 2 and says so', async () => {
  const at = scratchFolder({ 'cluster.json': { kubernetesVersion: '1.34', nodes: 50_000 } });
  const line = 'npx kube-stampede check cluster.json --workers 1 --exhaustive 0';
  const { status, stderr } = await start(at(), line, { NODE_OPTIONS: '--max-old-space-size=100' }).done;
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining('ran out of memory') });
});

test("audit's check and its output reach no file", async () => {
  const at = scratchFolder({ 'audit.log': AUDIT_EVENT });
  const line = "npx kube-stampede audit audit.log --converged 'echo SECRET; exit 3' -o json";
  const { status, stdout, stderr } = await start(at(), line).done;
  expect({ status, stderr }).toEqual({ status: 1, stderr: 'SECRET\n' });
  expect(stdout + JSON.stringify(textsIn(at('stampede-out')))).not.toContain('SECRET');
});

test("audit's check and its children end when we do", async () => {
  const at = scratchFolder({ 'audit.log': AUDIT_EVENT });
  writeFileSync(at('check.sh'), 'sleep 300 & echo $$ $! > pids.new; mv pids.new pids; wait');
  const { child, done } = start(at(), "npx kube-stampede audit audit.log --converged 'sh check.sh'");
  await waitUntil(() => existsSync(at('pids')), PATIENCE_MS);
  const pids = readFileSync(at('pids'), 'utf8').trim().split(' ');
  child.kill('SIGTERM');
  await done;
  expect(await waitUntil(() => !pids.some(isRunning), PATIENCE_MS)).toBe(true);
});
