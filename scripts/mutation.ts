/** `npm run mutation [-- SEED [LINES]]`: Stryker on a seeded sample of the lines of the model and the monitors. */
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { Stryker } from '@stryker-mutator/core';
import { fraction, randomStream } from '../model/kernel/random.ts';

const FOLDERS = ['model', 'properties'];
/** Tests, their helpers, and the generators of scenarios, which judge nothing. */
const LEFT_OUT = /\.test\.ts$|[\\/](testing|scenarios)[\\/]/;
const LEAST_KILLED_PERCENT = 85;

const [seed = 1, size = 400, ...others] = process.argv.slice(2).map(Number);
if (others.length > 0 || !Number.isInteger(seed) || !Number.isInteger(size) || size < 1) {
  console.error('Give a whole number as the seed, and then how many lines to sample.');
  process.exit(2);
}

// A line's rank follows from its text, so an edit elsewhere leaves it in or out of the sample.
const lines = FOLDERS.flatMap((folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => path.join(folder, name)),
)
  .filter((file) => file.endsWith('.ts') && !LEFT_OUT.test(file))
  .flatMap((file) =>
    readFileSync(file, 'utf8')
      .split('\n')
      .map((text, index) => ({
        range: `${file}:${index + 1}-${index + 1}`,
        rank: fraction(randomStream(seed, `${file} ${text}`)),
        hasWords: /\w/.test(text),
      })),
  );
const sample = lines
  .filter(({ hasWords }) => hasWords)
  .sort((first, second) => first.rank - second.rank)
  .slice(0, size);

await new Stryker({
  mutate: sample.map(({ range }) => range),
  testRunner: 'vitest',
  vitest: { configFile: 'vitest.mutation.config.ts', related: false },
  ignorePatterns: ['/dist', '/coverage', '/.servers', '/stampede-out'],
  reporters: ['clear-text', 'json', 'progress-append-only'],
  clearTextReporter: { reportTests: false, reportScoreTable: true, logTests: false, skipFull: true },
  jsonReporter: { fileName: 'coverage/mutation.json' },
  thresholds: { high: 95, low: LEAST_KILLED_PERCENT, break: LEAST_KILLED_PERCENT },
  disableTypeChecks: false,
  cleanTempDir: 'always',
  // A mutant that runs out of time counts as killed, so a slow run must not pass for an endless one.
  timeoutMS: 20_000,
}).runMutationTest();
