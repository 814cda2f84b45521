import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratchFolder } from '../cli/testing/run-cli.ts';
import { withPool } from './runner.ts';
import { herd } from './testing/clusters.ts';

/** What becomes of four runs, given at once to two workers with this source. */
async function fatesUnder(source: string): Promise<string[]> {
  const filename = scratchFolder()('worker.mjs');
  writeFileSync(filename, source);
  const jobs = [0, 1, 2, 3].map((seed) => ({ cluster: herd(), seed, commands: [] }));
  return withPool(
    2,
    (runner) => Promise.all(jobs.map((job) => runner.simulate(job, []).then(({ ended }) => ended, String))),
    { filename },
  );
}

test('a worker that dies loses only its own run', async () => {
  expect(
    await fatesUnder("export default ({ job }) => (job.seed < 2 ? process.exit(3) : { ended: 'settled' })"),
  ).toEqual([
    'InputError: a worker exited with code: 3',
    'InputError: a worker exited with code: 3',
    'settled',
    'settled',
  ]);
});

test('no run waits for ever when workers cannot start', async () => {
  const fates = await fatesUnder("throw new Error('broken install')");
  expect(fates).toEqual(Array(4).fill(expect.stringContaining('broken install')));
  expect(fates[3]).toBe('InputError: no worker could start: broken install');
});

test('what a simulation throws is not taken for a death', async () => {
  expect(await fatesUnder("export default () => { throw new TypeError('bug'); }")).toEqual(
    Array(4).fill('TypeError: bug'),
  );
});
