import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** The tests of the model and the monitors. A mutant's run ends at its first failure, so the quick ones come first. */
const FOLDERS = [
  'properties',
  'harness/config/flow-control',
  'harness/inspect/explain',
  'harness/config/profiles',
  'harness/config/cluster',
  'model',
  'harness/fidelity/conformance',
  'incidents',
  'counterexamples',
];

const placeOf = ({ moduleId }: TestSpecification): number =>
  FOLDERS.findIndex((folder) => moduleId.startsWith(`${import.meta.dirname}/${folder}/`));

export default defineConfig({
  test: {
    include: FOLDERS.map((folder) => `${folder}/**/*.test.ts`),
    exclude: ['**/*.live.test.ts'],
    isolate: false,
    testTimeout: 120_000,
    sequence: {
      sequencer: class extends BaseSequencer {
        override sort(files: TestSpecification[]): Promise<TestSpecification[]> {
          return Promise.resolve(files.toSorted((first, second) => placeOf(first) - placeOf(second)));
        }
      },
    },
  },
});
