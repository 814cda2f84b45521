import { expect, test } from 'vitest';
import { redactedVerdict } from './redact-stored.ts';

const flags = {
  'oidc-client-secret': 'SEKRET',
  'etcd-servers-overrides': '/events#https://root:SEKRET@a',
  'event-ttl': '2h',
};
const CHANGE = `--- cluster.yaml
+++ cluster.yaml
@@ -1,5 +1,6 @@
 nodes: 500
 # the password is SEKRET
-    - --oidc-client-secret=SEKRET
-    - --event-ttl=2h
+    oidc-client-secret: SEKRET
+    etcd-servers-overrides: /events#https://root:SEKRET@a
-    event-ttl: 2h # SEKRET1
+    event-ttl: 1h # SEKRET1
-- metadata: {annotations: {token: SEKRET2}}
+  - metadata: { annotations: { token: SEKRET2 } }
+    max-requests-inflight: 800
`;
const stored = (cluster) =>
  ({ counterexample: { scenario: { cluster } }, advice: [{ change: CHANGE }] }) as never;

test("a stored verdict loses its cluster's secrets, in its scenario and in its advice", () => {
  const verdict = redactedVerdict(stored({ nodes: 5, apiServers: { flags } }));
  expect(JSON.stringify(verdict)).not.toMatch(/SEKRET|oidc/);
  expect(
    verdict
      .advice![0].change.split('\n')
      .slice(3)
      .filter((line) => !line.includes('not shown')),
  ).toEqual([' nodes: 500', '-    - --event-ttl=2h', '+    max-requests-inflight: 800', '']);
  expect(redactedVerdict(verdict)).toEqual(verdict);
});

test.each([
  {},
  { apiServers: 5, etcd: null, manifests: [null] },
  { etcd: { flags: 'a', overrides: { a: null } } },
])('a damaged cluster %j does not stop it', (cluster) =>
  expect(redactedVerdict(stored(cluster)).counterexample).toBeDefined(),
);
