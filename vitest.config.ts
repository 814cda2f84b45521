import { defaultExclude, defineConfig } from 'vitest/config';

// Tests that need real servers or a browser have their own configurations.
const ELSEWHERE = [
  'dist/**',
  'examples/**',
  '.servers/**',
  '.stryker-tmp/**',
  '**/*.live.test.ts',
  '**/*.browser.test.ts',
];

export default defineConfig({
  test: {
    testTimeout: 120_000,
    // Loading and warming up the model again for each file would take most of the time.
    isolate: false,
    exclude: [...defaultExclude, ...ELSEWHERE],
    // By default one core is left idle, which on a small machine is half of it.
    maxWorkers: '100%',
    coverage: {
      include: ['model/**/*.ts', 'properties/**/*.ts'],
      exclude: ['**/testing/**'],
      reporter: ['text-summary', 'html'],
      thresholds: { lines: 95, branches: 90 },
    },
  },
});
