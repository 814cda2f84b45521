import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { runCli, scratchFolder } from '../cli/testing/run-cli.ts';
import { withLab } from '../lab/servers/lab.ts';
import { assetsOf, LIVE_RELEASES } from '../lab/servers/testing/servers.ts';
import { packageFile } from '../io/package-root.ts';
import { search } from './search.ts';
import { herd, HERD } from './testing/clusters.ts';

const job = parse(readFileSync(packageFile('examples/ci/job.yaml'), 'utf8'));
const [container] = job.spec.template.spec.containers;

test.each(LIVE_RELEASES)('an apiserver of %s accepts the Job, with every field', async (release) => {
  await withLab({ assets: assetsOf(release) }, async (lab) => {
    const url = '/apis/batch/v1/namespaces/default/jobs?fieldValidation=Strict';
    const created = await lab.admin.json(url, { method: 'POST', body: job });
    expect(created).toMatchObject({ spec: job.spec });
  });
});

test("the Job's command for each index, collected and merged, gives the verdicts of one search", async () => {
  const inFolder = scratchFolder({ 'cluster.json': HERD });
  const install = (name, script) => writeFileSync(inFolder(name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  install(
    'kube-stampede',
    `exec '${packageFile('node_modules/.bin/tsx')}' '${packageFile('harness/cli/main.ts')}' "$@"`,
  );
  // Stands for kubectl: each pod is a folder, with its log in it.
  install('kubectl', 'if [ "$1" = get ]; then ls -d pod/*; else cat "$2/log"; fi');
  const env = {
    ...Object.fromEntries(container.env.map(({ name, value }) => [name, value])),
    ...{
      PATH: `${inFolder()}:${process.env.PATH}`,
      CLUSTER: inFolder('cluster.json'),
      RUNS: '40',
      WORKERS: '1',
    },
  };
  for (let index = 0; index < job.spec.completions; index++) {
    const cwd = inFolder('pod', `stampede-${index}`);
    mkdirSync(cwd, { recursive: true });
    const [program, ...args] = container.command;
    const pod = spawnSync(program, args, { cwd, env: { ...env, JOB_COMPLETION_INDEX: String(index) } });
    expect(pod.status).toBe(0);
    writeFileSync(`${cwd}/log`, Buffer.concat([pod.stdout, pod.stderr]));
  }
  execFileSync(packageFile('examples/ci/collect.sh'), { cwd: inFolder(), env });

  const shards = Array.from({ length: job.spec.completions }, (_, index) =>
    inFolder('shards', `stampede-${index}`),
  );
  const { status, stdout } = await runCli('report', ...shards, '-o', 'json', '--output-dir', inFolder('out'));
  expect(status).toBe(1);
  const { verdicts, stats } = await search(herd(), { runs: 40 });
  expect(JSON.parse(stdout)).toMatchObject({ complete: true, stats: { runs: stats.runs }, verdicts });
});
