import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { applyPatch } from 'diff';
import { enablePatches, produceWithPatches } from 'immer';
import { expect, test } from 'vitest';
import { PROPERTIES } from '../../../properties/catalog.ts';
import { parseCluster } from '../../config/cluster/load.ts';
import { resolveCluster } from '../../config/cluster/resolve.ts';
import { parseDocuments, readDocument } from '../../io/yaml.ts';
import { candidatesFor } from './candidates.ts';
import { editedText, unifiedDiff } from './file-change.ts';

enablePatches();
const load = (text: string) => parseCluster(parseDocuments(text)[0].value);

const ALIGNED = `kubernetesVersion: 1.30      # unquoted
kubelet: {version: 1.30}
nodes:   5
apiServers:
  flags:
    etcd-compaction-interval: 0   # off
    feature-gates: WatchList=true
etcd: {version: 3.5.10}
resources:
  widgets.example.com: {objects: 10}
clients:
  - name: agent
    replicas: per-node
    profile: hot-loop
    informers:
      - {resource: pods,   reconcile: {verb: patch}}
  - name: ci
    user: system:serviceaccount:ci:runner-$(INDEX)
    polls: [{resource: pods, interval: 1m}]
`;
const FORMS = {
  'aligned by hand': ALIGNED,
  'with flags as a list, and lists not indented':
    'kubernetesVersion: "1.33"\napiServers:\n    flags:\n    - --enable-priority-and-fairness=false\nclients:\n- name: agent\n  profile: kopf\n',
  'with dashes before its flags':
    'kubernetesVersion: "1.36"\napiServers: { flags: { --max-requests-inflight: 10 } }',
  'in JSON': JSON.stringify(load(ALIGNED), null, 2),
  'in JSON on one line': '{"kubernetesVersion":1.30,"etcd":{},"manifests":[ ],"clients":[{"name":"ci"}]}',
  'between empty documents': `# mine\n---\n---\n${ALIGNED}---\n# the end\n`,
  'with anchors': `kubernetesVersion: &release "1.30"
kubelet: {version: *release}
clients:
  - &first
    name: ci
    profile: &profile hot-loop
    informers: &informers [{resource: pods}]
  - {<<: *first, name: copy}
  - {name: other, profile: *profile, informers: *informers}
`,
};

function changes(text: string) {
  const cluster = load(text);
  const given = { cluster, setup: resolveCluster(cluster).setup, offenders: ['kube-apiserver'] };
  const candidates = PROPERTIES.flatMap(({ name }) =>
    [given, { ...given, offenders: ['kubelet', 'ci'] }].flatMap((each) => candidatesFor(name, each)),
  );
  return [...new Map(candidates.map((candidate) => [candidate.title, candidate])).values()].map(
    ({ title, apply }) => {
      const [mended, edits] = produceWithPatches(cluster, apply);
      return { title, mended, diff: unifiedDiff('cluster.yaml', text, editedText(text, mended, edits)) };
    },
  );
}

test.each(Object.entries(FORMS))(
  'every remedy is a patch that gives the mended cluster, in a file %s',
  (_, text) => {
    const all = changes(text);
    expect(all.length).toBeGreaterThan(5);
    for (const { title, mended, diff } of all) {
      expect(load(applyPatch(text, diff) as string), title).toEqual(parseCluster(mended));
    }
  },
);

test('a JSON file stays JSON, and keeps its other lines', () => {
  const text = FORMS['in JSON'];
  for (const { title, diff } of changes(text)) {
    expect(() => JSON.parse(applyPatch(text, diff) as string), title).not.toThrow();
    expect(diff.match(/^- /gm)?.length ?? 0, title).toBeLessThan(4);
  }
});

test('a patch matches the line ends and the byte order mark of its file', async () => {
  const file = path.join(mkdtempSync(path.join(tmpdir(), 'patch-')), 'cluster.yaml');
  writeFileSync(file, '\uFEFFa: 1\r\nb: 2\r\n');
  const { text, savedAs } = await readDocument(file, 'cluster');
  rmSync(path.dirname(file), { recursive: true });
  expect(unifiedDiff('f', text!, 'a: 1\nb: 3\n', savedAs)).toBe(
    '--- f\n+++ f\n@@ -1,2 +1,2 @@\n \uFEFFa: 1\r\n-b: 2\r\n+b: 3\r\n',
  );
});

test('a patch leaves the lines that it does not change as the user wrote them', () => {
  const { diff } = changes(ALIGNED).find(({ title }) => title.includes('client-go'))!;
  expect(diff.split('\n').filter((line) => /^[-+] /.test(line))).toEqual([
    '-    profile: hot-loop',
    '+    profile: client-go',
  ]);
});
