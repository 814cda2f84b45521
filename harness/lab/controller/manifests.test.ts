import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readManifests } from './manifests.ts';
import { labelsMatching } from './probes.ts';

const root = mkdtempSync(path.join(tmpdir(), 'manifests-'));
afterAll(() => rmSync(root, { recursive: true }));

function folderWith(files) {
  const folder = mkdtempSync(path.join(root, 'case-'));
  for (const [name, text] of Object.entries(files)) writeFileSync(path.join(folder, name), text);
  return folder;
}

const object = (name) => `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: ${name} }\n`;

test('a folder gives its YAML and JSON files in order, however they were saved', async () => {
  const folder = folderWith({
    'b.yml': Buffer.from(`\uFEFF${object('b')}---\n${object('c')}`.replaceAll('\n', '\r\n'), 'utf16le'),
    'a.json': '{"kind":"List","items":[{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"}}]}',
    'README.md': '# not a manifest',
    '._b.yml': '\0',
  });
  expect((await readManifests([folder])).map(({ object }) => object.metadata.name)).toEqual(['a', 'b', 'c']);
});

test.each([
  ['# nothing\n', /holds no objects/],
  [`${object('a')}---\nreplicas: 3\n`, /in\.yaml:5:1: is not a Kubernetes object/],
  ['apiVersion: v1\nkind: Pod\n', /in\.yaml:1:1: this Pod needs a metadata\.name/],
  ['apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n', /kubectl kustomize/],
])('%j is refused', async (text, message) => {
  await expect(readManifests([path.join(folderWith({ 'in.yaml': text }), 'in.yaml')])).rejects.toThrow(
    message,
  );
});

test('a probe gets the labels that the selector asks for', () => {
  expect(labelsMatching('app==web,tier in (a, b),owned,!skip,zone!=x,env notin (c,d)')).toEqual({
    app: 'web',
    tier: 'a',
    owned: 'true',
  });
});
