import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { findPrograms } from './programs.ts';

const root = mkdtempSync(path.join(tmpdir(), 'programs-'));
const [assets, bin] = ['assets', 'bin'].map((name) => path.join(root, name));
for (const file of [`${assets}/kube-apiserver`, `${bin}/kube-apiserver`, `${bin}/etcd`]) {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, '', { mode: 0o755 });
}
afterAll(() => rmSync(root, { recursive: true }));

test('KUBEBUILDER_ASSETS comes before PATH', () => {
  expect(
    findPrograms(['etcd', 'kube-apiserver'], undefined, { KUBEBUILDER_ASSETS: assets, PATH: bin }),
  ).toEqual({
    etcd: `${bin}/etcd`,
    'kube-apiserver': `${assets}/kube-apiserver`,
  });
});

test('missing programs are named, with how to get them', () => {
  expect(() => findPrograms(['etcd', 'kube-apiserver'], undefined, { PATH: root })).toThrow(
    /cannot find etcd and kube-apiserver in KUBEBUILDER_ASSETS \(not set\) or on PATH[^]*npm run servers/,
  );
  expect(() => findPrograms(['etcd'], assets, { PATH: bin })).toThrow(`cannot find etcd in ${assets}`);
});
