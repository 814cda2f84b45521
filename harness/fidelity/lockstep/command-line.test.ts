import { afterEach, expect, test, vi } from 'vitest';
import { runCli, scratchFolder } from '../../cli/testing/run-cli.ts';

afterEach(() => vi.unstubAllEnvs());

test.each([[[]], [['--recordings', 'recordings/herd.jsonl']]])(
  '--live %j says how to get the servers when there are none',
  async (rest: string[]) => {
    const inScratch = scratchFolder();
    vi.stubEnv('KUBEBUILDER_ASSETS', inScratch());
    vi.stubEnv('PATH', inScratch());
    const { status, stderr } = await runCli(
      'verify-model',
      '--live',
      '--output-dir',
      inScratch('out'),
      ...rest,
    );
    expect(status).toBe(2);
    expect(stderr).toMatch(/cannot find etcd and kube-apiserver.*setup-envtest/s);
  },
);

test.each([[[]], [['--live', '--recordings', 'recordings/herd.jsonl']]])(
  '--runs is refused with %j, where it would do nothing',
  async (rest: string[]) => {
    const { status, stderr } = await runCli('verify-model', '--runs', '3', ...rest);
    expect(status).toBe(2);
    expect(stderr).toContain('--runs counts generated sequences');
  },
);

test('--record is refused without a server to record', async () => {
  const { status, stderr } = await runCli('verify-model', '--record');
  expect(status).toBe(2);
  expect(stderr).toContain('--record needs --live');
});
