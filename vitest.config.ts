import { defaultExclude, defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // Tests that need real servers or a browser have their own configurations.
    exclude: [
      ...defaultExclude,
      'dist/**',
      'examples/**',
      '.servers/**',
      '**/*.live.test.ts',
      '**/*.browser.test.ts',
    ],
    testTimeout: 120_000,
    coverage: {
      include: ['model/**/*.ts', 'properties/**/*.ts'],
      exclude: ['**/testing/**'],
      reporter: ['text-summary', 'html'],
      thresholds: { lines: 95, branches: 90 },
    },
  },
});
