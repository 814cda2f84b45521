import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { loadCluster } from '../../config/cluster/load.ts';
import { lint } from '../../inspect/lint/lint.ts';
import { InputError } from '../../io/input-error.ts';
import { importCluster } from './import.ts';
import { captured, written } from './testing/files.ts';

const read = (name: string) => readFileSync(captured(name), 'utf8');
const pod = read('kubeadm-etcd-1.34.yaml');
const SAMPLES = [
  pod,
  `${'#\n'.repeat(33_000)}${pod}`,
  JSON.stringify({ kind: 'List', items: [parse(read('kubeadm-kube-apiserver-1.34.yaml'))] }, null, 1),
  read('metrics-1.34.txt')
    .replace(/^(?!apiserver_(storage_size|resource_)|kubernetes_build).*\n/gm, '')
    .slice(-2000),
  'apiserver_storage_size_bytes 3e9\nprocess_resident_memory_bytes 2e10\ngo_sched_gomaxprocs_threads 2\n',
  '[Service]\nEnvironment="TTL=5m"\nExecStart=/bin/kube-apiserver --event-ttl=${TTL} \\\n --feature-gates=WatchList=true\n',
  'kube-apiserver-arg: [event-ttl=5m]\ncontrol-plane-resource-limits: etcd-memory=2Gi\n',
  'apiVersion: core.gardener.cloud/v1beta1\nkind: Shoot\nspec:\n  provider: { workers: [{ minimum: 3 }] }\n  kubernetes: { version: 1.31.2 }\n',
  'apiVersion: druid.gardener.cloud/v1alpha1\nkind: Etcd\nspec: { replicas: 3, etcd: { quota: 8Gi } }\n',
  'MANIFEST:\n---\napiVersion: flowcontrol.apiserver.k8s.io/v1\nkind: FlowSchema\nmetadata: { name: a }\nspec: { priorityLevelConfiguration: { name: system } }\nNOTES:\nhi',
  'kubernetesVersion: "1.34"\nnodes: 5\napiServers: { flags: [--event-ttl=1h] }\n',
];
const STRAY = [
  '',
  '\n',
  '"',
  '{',
  '}',
  '[',
  ': ',
  '- ',
  '*a',
  '&a ',
  '{{',
  '\\',
  '\t',
  '-',
  '9e99',
  '\n---\n',
];

const edit = fc.record({ at: fc.nat(3000), removed: fc.nat(12), added: fc.constantFrom(...STRAY) });
const mangled = fc
  .record({
    sample: fc.constantFrom(...SAMPLES),
    edits: fc.array(edit, { maxLength: 3 }),
    packed: fc.boolean(),
    lost: fc.oneof(fc.constant(0), fc.nat(200)),
  })
  .map(({ sample, edits, packed, lost }) => {
    let text = sample;
    for (const { at, removed, added } of edits) {
      const from = text.length - (at % (text.length + 1));
      text = text.slice(0, from) + added + text.slice(from + removed);
    }
    const bytes = packed ? gzipSync(text) : Buffer.from(text);
    return { bytes: bytes.subarray(0, Math.max(0, bytes.length - lost)), isCutArchive: packed && lost > 0 };
  });

test('mangled or cut input gives a cluster that loads, or a refusal that names the file', async () => {
  const outcomes = { loaded: 0, refused: 0 };
  await fc.assert(
    fc.asyncProperty(mangled, async ({ bytes, isCutArchive }) => {
      const { paths } = written({ input: bytes });
      const orRefusal = (error: unknown) => {
        if (!(error instanceof InputError)) throw error;
        expect(error.message).toContain(paths[0]);
      };
      await lint(paths).catch(orRefusal);
      const result = await importCluster(paths).catch(orRefusal);
      outcomes[result ? 'loaded' : 'refused']++;
      if (!result) return;
      expect(isCutArchive).toBe(false);
      expect(await loadCluster(written({ file: result.text }).paths[0])).toEqual(result.cluster);
    }),
    { seed: 7, numRuns: 100 },
  );
  expect(Math.min(outcomes.loaded, outcomes.refused)).toBeGreaterThan(20);
});
