import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import { importX } from 'eslint-plugin-import-x';
import tseslint from 'typescript-eslint';

const TESTS = ['**/*.test.ts', '**/testing/**'];
const COMPONENTS = ['etcd', 'cache', 'apf', 'clients'];
/** A folder of harness/ may import those before it. */
const STAGES = 'io config result ingest search inspect lab fidelity report library cli'.split(' ');
const STUDIES = ['bench', 'compliance', 'counterexamples', 'incidents', 'planted', 'scripts'];

const noIo = { regex: '^node:', message: 'All I/O belongs in harness/.' };
const onlyObservations = {
  regex: '/model/(?!(observations|protocol|kernel/units)\\.ts$)',
  message: 'A monitor judges observations only.',
};

const against = (target, from) => ({
  target,
  from,
  message: 'This goes against the order in docs/architecture.md.',
});
const LAYERS = ['text', 'model', 'properties', ...STAGES.map((stage) => `harness/${stage}`)];
const zones = [
  ...LAYERS.map((layer, place) => against(layer, [...LAYERS.slice(place + 1), ...STUDIES])),
  ...COMPONENTS.map((own) =>
    against(
      `model/${own}`,
      ['apiserver', ...COMPONENTS].filter((other) => other !== own).map((other) => `model/${other}`),
    ),
  ),
];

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
  pure(['model/**/*.ts', 'properties/scenarios/**/*.ts']),
  { ...pure(['properties/**/*.ts'], onlyObservations), ignores: [...TESTS, 'properties/scenarios/**'] },
  {
    files: ['**/*.ts'],
    ignores: TESTS,
    plugins: { 'import-x': importX },
    settings: {
      'import-x/parsers': { '@typescript-eslint/parser': ['.ts'] },
      'import-x/extensions': ['.ts'],
    },
    rules: { 'import-x/no-restricted-paths': ['error', { zones }] },
  },
  // The model's transitions call one another, as the requests and answers of a real cluster do.
  {
    files: ['**/*.ts'],
    ignores: [...TESTS, 'model/**'],
    rules: { 'import-x/no-cycle': ['error', { ignoreExternal: true }] },
  },
);
