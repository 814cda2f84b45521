import { writeFileSync } from 'node:fs';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { runCli, scratchFolder } from '../../cli/testing/run-cli.ts';
import { recorded } from '../conformance/testing/recorded.ts';
import { assetsOf, LOCKSTEP_RELEASES } from '../../lab/servers/testing/servers.ts';

afterEach(() => vi.unstubAllEnvs());

describe.each(LOCKSTEP_RELEASES)('verify-model --live on %s', (release) => {
  async function verify(rows: object[] | null, ...args: string[]) {
    const inScratch = scratchFolder();
    if (rows) {
      writeFileSync(inScratch('rows.jsonl'), rows.map((row) => JSON.stringify(row)).join('\n'));
      args.push('--recordings', inScratch('rows.jsonl'));
    }
    vi.stubEnv('KUBEBUILDER_ASSETS', assetsOf(release));
    const { status, stdout, stderr } = await runCli(
      'verify-model',
      '--live',
      '-o',
      'json',
      '--output-dir',
      inScratch('out'),
      ...args,
    );
    // A long check logs its progress.
    expect(stderr.replace(/^ *\d+% .*\n/gm, '')).toBe('');
    return { status, ...JSON.parse(stdout) };
  }

  test('generated steps match', async () => {
    const result = await verify(null, '--runs', '3');
    expect(result).toMatchObject({ differed: [], unsupported: [], matched: result.rows, status: 0 });
    expect(result.kubernetes).toMatch(`${release}.`);
    expect(result.kinds).toMatchObject([
      { kind: 'cache-episode' },
      { kind: 'apf-classify' },
      { kind: 'apf-episode' },
    ]);
    expect(result.kinds[0].rows).toBeGreaterThanOrEqual(3 * 20);
  });

  test("recorded rows match, this release's and another's, and one that was tampered with does not", async () => {
    const usual = ({ kubernetes, input }) =>
      kubernetes.startsWith(release) &&
      input.etcdCapable !== false &&
      Object.keys(input.featureGates ?? {}).length === 0;
    const every = (name: string, step: number) =>
      recorded(release === '1.37' ? `reference/${name}` : name)
        .filter(usual)
        .filter((_, index) => index % step === 0);
    const [own] = every('apf-classify', 1);
    const { input } = recorded<object>('herd')[0];
    const rows = [
      { ...own, observed: { bypass: false, flowSchema: 'tampered', priorityLevel: 'tampered' } },
      recorded('apf-hands')[0],
      { kind: 'herd', kubernetes: '1.33.4', input: { ...input, objects: 100, nodes: 10 }, observed: {} },
      ...every('cache-routing', 6),
      ...every('apf-classify', 5),
      ...recorded('apf-validation').filter(usual),
    ];
    const result = await verify(rows);
    expect(result).toMatchObject({
      differed: [
        { line: 1, differences: [{ field: 'recorded.flowSchema' }, { field: 'recorded.priorityLevel' }] },
      ],
      unsupported: [{ line: 2, reason: expect.stringContaining('the lab runs only') }],
      matched: rows.length - 2,
      status: 1,
    });
  });
});
