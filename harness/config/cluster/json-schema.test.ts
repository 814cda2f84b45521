import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { readDocument } from '../../io/yaml.ts';
import { packageFile } from '../../io/package-root.ts';
import { clusterJsonSchema } from './json-schema.ts';
import { fixture } from './testing/files.ts';

const published = JSON.parse(readFileSync(packageFile('schema', 'cluster.schema.json'), 'utf8'));

test('the published JSON Schema is current (npm run schema)', () => {
  expect(published).toEqual(clusterJsonSchema());
});

test('it accepts a file with every field, and refuses slips', async () => {
  const accepts = (value: unknown) => z.fromJSONSchema(published).safeParse(value).success;
  expect(accepts((await readDocument(fixture('cluster-v1.yaml'), 'cluster')).value)).toBe(true);
  expect(accepts({ kubernetesVersion: 1.3 })).toBe(true);
  expect(accepts({ kubernetesVersion: '1.34', nodez: 1 })).toBe(false);
  expect(accepts({ kubernetesVersion: '1.34', apiServers: { memory: 'lots' } })).toBe(false);
  expect(published.required).toEqual(['kubernetesVersion']);
});
