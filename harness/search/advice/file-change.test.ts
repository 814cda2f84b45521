import { applyPatch } from 'diff';
import { produce } from 'immer';
import { expect, test } from 'vitest';
import { PROPERTIES } from '../../../properties/catalog.ts';
import { checkCluster, parseCluster } from '../../config/cluster/load.ts';
import { resolveCluster } from '../../config/cluster/resolve.ts';
import { loadFiles } from '../../config/cluster/testing/files.ts';
import { parseDocuments } from '../../io/yaml.ts';
import { candidatesFor } from './candidates.ts';
import { changeOf } from './file-change.ts';

const load = (text: string) => checkCluster({ ...parseDocuments(text)[0], text }).cluster!;

const ALIGNED = `kubernetesVersion: 1.30      # collected/version.json:12: the server's version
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
const SECRETS = `kubernetesVersion: "1.33"
# the password is SEKRET
apiServers:
  flags:
    - --oidc-client-secret=SEKRET
    - --enable-priority-and-fairness=false
    - --etcd-servers=postgres://kine:SEKRET@db/k
etcd:
  flags:
    initial-cluster-token: SEKRET
`;
const FORMS = {
  'aligned by hand': ALIGNED,
  'with flags as a list, and lists not indented':
    'kubernetesVersion: "1.33"\napiServers:\n    flags:\n    - --enable-priority-and-fairness=false\nclients:\n- name: agent\n  profile: kopf\n',
  'with a leader':
    'kubernetesVersion: "1.33"\nclients:\n  - { name: ci, profile: kopf, leaderElection: true }\n',
  'with dashes before its flags':
    'kubernetesVersion: "1.36"\napiServers: { flags: { --max-requests-inflight: 10 } }',
  'in JSON': JSON.stringify(load(ALIGNED), null, 2),
  'in JSON on one line': '{"kubernetesVersion":1.30,"etcd":{},"manifests":[ ],"clients":[{"name":"ci"}]}',
  'between empty documents': `# mine\n---\n---\n${ALIGNED}---\n# the end\n`,
  'with secrets beside what changes': SECRETS,
  'with anchors under an x- key':
    'x-agent: &agent\n  profile: hot-loop\nkubernetesVersion: "1.33"\nclients:\n  - <<: *agent\n    name: ci\n',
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

const SIGNS = ['cold-cache', 'scans', 'queues', 'election'];

function changes(text: string) {
  const cluster = load(text);
  const given = { cluster, setup: resolveCluster(cluster).setup, offenders: ['kube-apiserver'] };
  const candidates = PROPERTIES.flatMap(({ name }) =>
    [given, { ...given, offenders: ['kubelet', 'ci'] }].flatMap((each) => candidatesFor(name, each, SIGNS)),
  );
  return [...new Map(candidates.map((candidate) => [candidate.title, candidate])).values()].map(
    ({ title, apply }) => {
      return { title, mended: produce(cluster, apply), diff: changeOf(cluster, apply) };
    },
  );
}

test.each(Object.entries(FORMS))(
  'every remedy is a patch that gives the mended cluster, in a file %s',
  (_, text) => {
    const all = changes(text);
    expect(all.length).toBeGreaterThan(5);
    for (const { title, mended, diff } of all) {
      expect(diff, title).not.toMatch(/by hand|SEKRET/);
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
  const cluster = await loadFiles({ 'cluster.yaml': '\uFEFFkubernetesVersion: 1.34\r\nnodes: 2\r\n' });
  expect(changeOf(cluster, (draft) => void (draft.nodes = 3))).toContain(
    '\n@@ -1,2 +1,2 @@\n \uFEFFkubernetesVersion: 1.34\r\n-nodes: 2\r\n+nodes: 3\r\n',
  );
});

test('a patch keeps the flags that the model does not use', () => {
  for (const { diff } of changes(SECRETS))
    expect(String(applyPatch(SECRETS, diff)).match(/SEKRET/g)).toHaveLength(4);
});

test.each([
  'apiServers: { flags: { oidc-client-secret: SEKRET, enable-priority-and-fairness: false } }',
  'apiServers:\n  flags:\n    etcd-servers-overrides: /pods#https://root:SEKRET@pods:2379',
  'apiServers:\n  flags:\n    --v: 2\n    # --token: SEKRET\n    --event-ttl: 2h',
  'x-server: &server\n  flags: { token: SEKRET }\napiServers: *server',
])('a change to a line with a secret is shown on the cluster instead (%#)', (text) => {
  const diffs = changes(`kubernetesVersion: "1.33"\n${text}\n`).map(({ diff }) => diff);
  expect(diffs.join('')).not.toContain('SEKRET');
  expect(diffs.find((diff) => diff.includes('/events#'))).toContain('make this change by hand');
});

test("a comment at the end of a changed line is not shown, unless it is import's", () => {
  const diffWith = (comment: string) =>
    changeOf(load(`kubernetesVersion: "1.33"\nnodes: 2 # ${comment}\n`), (draft) => void (draft.nodes = 3));
  expect(diffWith('the password is SEKRET')).toMatch(/by hand[^]*\n-nodes: 2\n\+nodes: 3\n/);
  expect(diffWith('metrics.txt:157: apiserver_resource_objects')).toContain('-nodes: 2 # metrics.txt:157');
});

test('a patch leaves the lines that it does not change as the user wrote them', () => {
  const { diff } = changes(ALIGNED).find(({ title }) => title.includes('client-go'))!;
  expect(diff.split('\n').filter((line) => /^[-+] /.test(line))).toEqual([
    '-    profile: hot-loop',
    '+    profile: client-go',
  ]);
});
