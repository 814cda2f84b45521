import { expect, test } from 'vitest';
import { runCli, scratchFolder, textsIn } from '../cli/testing/run-cli.ts';
import { counterexampleOf, resultOf, violated } from './testing/results.ts';

const failed = (fields) =>
  violated('eventual-convergence', { counterexample: undefined, offenders: ['op'], ...fields });
const controller = (options: string) =>
  failed({
    details: {
      lines: ['   1.00 s  the fault ends', 'It last printed:', '  token SEKRET'],
      retry: `npx stampede test-controller --fault watch-410 --apply 'a -- b' ${options} -- op --token SEKRET`,
    },
  });
const REQUESTS = ['op:', '2026-01-05T10:00:01.000Z  list pods at 0: 429, Retry-After: 1'];

async function reported(result) {
  const at = scratchFolder({ stored: result });
  const { stdout, stderr } = await runCli('report', at('stored'), '-o', 'json', '--output-dir', at('out'));
  expect(stdout + stderr + JSON.stringify(textsIn(at('out')))).not.toContain('SEKRET');
  return JSON.parse(stdout);
}

test.each([
  '--converged SEKRET',
  String.raw`--converged 'curl -- '\''a b'\'' SEKRET'`,
  String.raw`--converged $'a\x0a \' -- SEKRET'`,
  `'--converged=-x SEKRET'`,
])("a stored controller's command and output are not published again, nor %s", async (options) => {
  const notes = ['When it did not start, it last printed: SEKRET'];
  const part = resultOf([controller(options)], { command: 'test-controller', notes });
  const parts = [part, { ...part, name: 'other' }];
  expect((await reported({ ...part, command: 'report', parts })).verdicts[0].details).toEqual({
    lines: ['   1.00 s  the fault ends'],
    retry:
      "npx kube-stampede test-controller --fault watch-410 --apply 'a -- b' --converged YOUR_CHECK --output-dir stampede-out/retries/watch-410 -- YOUR_COMMAND",
  });
});

test("a stored audit keeps its evidence, and loses its check's command and output", async () => {
  const reason = 'the check `echo `cat SEKRET`\nfalse` exited with status 3, and op gave up';
  const stored = resultOf([failed({ reason, details: { lines: ['SEKRET', ...REQUESTS] } })]);
  expect((await reported(stored)).verdicts[0]).toMatchObject({
    reason: 'the --converged check exited with status 3, and op gave up',
    details: { lines: REQUESTS },
  });
});

test('the scenario of a broken run loses its secrets', async () => {
  const cluster = { apiServers: { flags: { 'oidc-client-secret': 'SEKRET' } } };
  const brokenRun = { scenario: { ...counterexampleOf(1).scenario, cluster } } as never;
  expect((await reported(resultOf([failed({})], { brokenRun }))).brokenRun.file).toMatch(/broken-invariant/);
});
