/** The least that shows the lab at work on a real server. `npm run test:live:short` runs this file alone. */
import { expect, test } from 'vitest';
import { MINUTE } from '../../model/kernel/units.ts';
import { scratchFolder } from '../cli/testing/run-cli.ts';
import { testController } from '../lab/controller/test-controller.ts';
import { SOUND } from '../lab/controller/testing/mutants.ts';
import { assetsOf } from '../lab/servers/testing/servers.ts';
import { runLockstep } from './lockstep/lockstep.ts';

const assets = assetsOf('1.34');

test('the model and a server behind the tap take generated steps alike', async () => {
  const result = await runLockstep({ assets, outputDir: scratchFolder()(), runs: 2, seed: 1 });
  expect(result).toMatchObject({ differed: [], unsupported: [], matched: result.rows });
  expect(result.kubernetes).toMatch('1.34.');
  expect(result.kinds).toMatchObject([
    { kind: 'cache-episode' },
    { kind: 'apf-classify' },
    { kind: 'apf-episode' },
  ]);
  expect(result.kinds[0].rows).toBeGreaterThanOrEqual(2 * 20);
});

test('the example controller recovers from an expired watch', async () => {
  const command = ['env', `VIEW=${scratchFolder()('view')}`, process.execPath, SOUND];
  const { result } = await testController(
    { command, fault: ['watch-410'], startTimeout: 2 * MINUTE },
    { assets },
  );
  const statuses = Object.fromEntries(result.verdicts.map(({ property, status }) => [property, status]));
  expect(statuses).toMatchObject({ 'eventual-convergence': 'held' });
  expect(Object.values(statuses)).not.toContain('violated');
});
