import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

const TESTS = ['**/*.test.ts', '**/testing/**'];
const COMPONENTS = ['etcd', 'cache', 'apf', 'clients'];

const noIo = { regex: '^node:', message: 'All I/O belongs in harness/.' };
const noFolder = (...folders) => ({
  regex: `^(\\.\\./)+(${folders.join('|')})/`,
  message: 'This import goes against the layering in docs/architecture.md.',
});
const onlyObservations = {
  regex: '/model/(?!(observations|protocol|kernel/units)\\.ts$)',
  message: 'A monitor judges observations only.',
};

/** Code that must give the same answer on every machine, with the imports that it may not have. */
const pure = (files, ...patterns) => ({
  files,
  ignores: TESTS,
  rules: {
    'no-restricted-imports': ['error', { patterns: [noIo, ...patterns] }],
    'no-restricted-globals': [
      'error',
      ...['Date', 'performance', 'process', 'fetch', 'setTimeout', 'setInterval', 'setImmediate'],
    ],
    'no-restricted-properties': ['error', { object: 'Math', property: 'random' }],
  },
});

export default defineConfig(
  { ignores: ['dist', 'coverage', 'stampede-out', '.servers', '.stryker-tmp'] },
  js.configs.recommended,
  tseslint.configs.strict,
  {
    files: ['**/*.ts'],
    ignores: TESTS,
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/consistent-type-imports': 'error',
    },
  },
  { files: TESTS, rules: { '@typescript-eslint/no-non-null-assertion': 'off' } },
  pure(['model/**/*.ts'], noFolder('harness', 'properties')),
  ...COMPONENTS.map((component) =>
    pure(
      [`model/${component}/**/*.ts`],
      noFolder('harness', 'properties', 'apiserver', ...COMPONENTS.filter((other) => other !== component)),
    ),
  ),
  pure(['properties/**/*.ts'], noFolder('harness'), onlyObservations),
  pure(['properties/scenarios/**/*.ts'], noFolder('harness')),
);
