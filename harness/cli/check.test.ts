import { existsSync, readFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { loadScenario } from '../config/cluster/scenario-file.ts';
import { replay } from '../search/replay.ts';
import { HERD } from '../search/testing/clusters.ts';
import { runCli, scratchFolder } from './testing/run-cli.ts';

const SPIKE_ONLY = ['--property', 'bounded-etcd-load', '--exhaustive', '2'];

async function check(cluster, ...args: string[]) {
  const inFolder = scratchFolder({ 'cluster.json': cluster });
  const common = [inFolder('cluster.json'), '--workers', '1', '--no-advice', '--output-dir', inFolder('out')];
  return { inFolder, ...(await runCli('check', ...common, ...args)) };
}

test('a violation gives 1, and counterexamples of both sizes that replay until the cluster is mended', async () => {
  const { status, stdout, inFolder } = await check(HERD, ...SPIKE_ONLY, '-o', 'json');
  expect(status).toBe(1);
  expect(stdout).toBe(readFileSync(inFolder('out', 'result.json'), 'utf8'));
  const { counterexample, fullSize } = JSON.parse(stdout).verdicts[0];
  const { file } = counterexample;
  const [small, whole] = await Promise.all([file, fullSize.file].map((saved) => loadScenario(saved)));
  expect(small.cluster.nodes).toBeLessThan(HERD.nodes);
  expect(whole.cluster.nodes).toBe(HERD.nodes);
  expect(replay(whole).verdicts[0]).toMatchObject({
    status: 'violated',
    reason: JSON.parse(stdout).verdicts[0].reason,
  });
  const replayed = await runCli(
    'replay',
    file,
    '--against',
    '1.37',
    '-o',
    'json',
    '--output-dir',
    inFolder('out'),
  );
  const result = JSON.parse(replayed.stdout);
  expect(replayed.status).toBe(1);
  expect([result, result.baseline].map(({ verdicts }) => verdicts[0].status)).toEqual(['violated', 'held']);
  expect(existsSync(file)).toBe(true);
});

test('a baseline is told, and has no effect on the exit status', async () => {
  const { status, stdout } = await check(
    HERD,
    ...SPIKE_ONLY,
    '--kubernetes-version',
    '1.37',
    '--against',
    '1.30',
    '--verbose',
  );
  expect(stdout).toMatch(/\d+ kubelets.* listed pods from etcd, \d+ copies/);
  expect(stdout).toContain('Better: bounded-etcd-load');
  expect(status).toBe(0);
});

test('the answer is one page: the decision, the restart, the findings and the actions', async () => {
  const inFolder = scratchFolder({ 'cluster.json': { ...HERD, nodes: 12 } });
  const options = ['--workers', '1', '--runs', '1', '--output-dir', inFolder('out')];
  const { status, stdout } = await runCli('check', inFolder('cluster.json'), ...options);
  expect(status).toBe(1);
  expect(stdout.split('\n').length).toBeLessThanOrEqual(40);
  expect(stdout).toMatch(/No-go[^]*The API is away[^]*- bounded-etcd-load \(must[^]*Actions[^]*- Upgrade to/);
  expect(readFileSync(inFolder('out', 'report.md'), 'utf8')).toMatch(/Actions[^]*```diff[^]*\| Property/);

  const saved = JSON.parse(readFileSync(inFolder('out', 'result.json'), 'utf8'));
  const drill = await runCli(
    'drill',
    inFolder('cluster.json'),
    '-o',
    'json',
    '--output-dir',
    inFolder('drill'),
  );
  expect(saved.outcomes).toEqual(JSON.parse(drill.stdout).outcomes);
  expect(
    (await runCli('report', inFolder('out'), '--output-dir', inFolder('again'))).stdout.split('Replay')[0],
  ).toBe(stdout.split('Replay')[0]);
}, 60_000);

test('an upgrade is searched on its last release, and names both ends', async () => {
  const { stdout } = await check(
    HERD,
    '--property',
    'bounded-etcd-load',
    '--runs',
    '1',
    '--upgrade-to',
    '1.33',
  );
  expect(stdout).toMatch(
    /^HOLDS: cluster from Kubernetes 1.30 to 1.33 [^]*Go for the upgrade from 1.30 to 1.33, on bounded-etcd-load alone/,
  );
});

test('a named property that was not exercised gives 1', async () => {
  const { status } = await check(HERD, '--property', 'aggregated-isolated', '--runs', '1');
  expect(status).toBe(1);
});

test('an interruption during advice leaves the violation, and marks the result', async () => {
  const inFolder = scratchFolder({ 'cluster.json': HERD });
  // Only a terminal is shown the progress, which tells when the remedies are being tried.
  const { isTTY } = process.stderr;
  process.stderr.isTTY = true;
  onTestFinished(() => void (process.stderr.isTTY = isTTY));
  const interrupt = setInterval(() => {
    const { calls } = vi.mocked(process.stderr.write).mock;
    if (calls.some(([text]) => String(text).includes('trying remedies'))) process.emit('SIGHUP');
  }, 5);
  const args = [inFolder('cluster.json'), ...SPIKE_ONLY, '-o', 'json', '--output-dir', inFolder('out')];
  const { status, stdout } = await runCli('check', ...args).finally(() => clearInterval(interrupt));
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    complete: false,
    notes: expect.arrayContaining(['Interrupted before every remedy was tried.']),
  });
});

test.each(['check', 'drill', 'explain'])('%s takes the example only when it is asked to', async (command) => {
  for (const args of [[], [''], ['cluster.yaml', '--example']]) {
    expect(await runCli(command, ...args)).toEqual({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('--example'),
    });
  }
});

test.each([
  [['--runs', '0'], 'Expected a whole number from 1'],
  [['--runs', '1e3'], 'Expected a whole number from 1'],
  [['--shard', '0/4'], 'i from 1 to n'],
  [['--shard', '5/4'], 'i from 1 to n'],
  [['--time', '30'], 'a duration with a unit'],
  [['--exhaustive', '2', '--runs', '5'], 'cannot be used with'],
  [['--property', 'no-retry-strom'], 'did you mean "no-retry-storm"?'],
  [['--upgrade-to', '1.30'], 'a release after 1.30'],
  [['--kubernetes-version', '1.29'], '1.30 to 1.38'],
  [['--against', '1.3'], '1.30 to 1.38'],
  [['--against', 'absent.yaml'], 'absent.yaml'],
  [['--output-dir', 'package.json/out', '--time', '1h'], 'package.json/out'],
])('%j gives 2 and says why', async (args, cause) => {
  const { status, stdout, stderr } = await check(HERD, ...args);
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toContain(cause);
  expect(stderr).not.toContain('    at ');
});
