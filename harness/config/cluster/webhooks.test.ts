import { describe, expect, test } from 'vitest';
import { guard, rule, SERVICE, sparing } from '../../../model/apiserver/testing/webhooks.ts';
import { SECOND } from '../../../model/kernel/units.ts';
import { written } from '../../ingest/import/testing/files.ts';
import { importCluster } from '../../ingest/import/import.ts';
import { lint } from '../../inspect/lint/lint.ts';
import { spareOwnNamespace, spareSystemLeases, failOpen } from '../../search/advice/webhook-remedies.ts';
import { parseCluster } from './load.ts';
import { resolveCluster } from './resolve.ts';

const NAME = 'policy.example.com';
const clusterOf = (fields: object) => parseCluster({ kubernetesVersion: '1.34', ...fields });
const webhookOf = (fields: object) => resolveCluster(clusterOf(fields)).setup.webhooks[0];

async function warningsOf(...files: object[]) {
  const { paths } = written(Object.fromEntries(files.map((file, n) => [`${n}.json`, JSON.stringify(file)])));
  return (await lint(paths)).findings.map(
    ({ message }) => /matches (leases|nodes|its own pods)/.exec(message)?.[1],
  );
}

describe('a webhook configuration', () => {
  test('has the defaults of its API version, under what the cluster file says', () => {
    const old = { ...guard(), apiVersion: 'admissionregistration.k8s.io/v1beta1' };
    const webhooks = { [NAME]: { failurePolicy: 'Ignore', timeoutSeconds: 2 } };
    expect(
      [{ manifests: [guard()] }, { manifests: [old] }, { manifests: [guard()], webhooks }].map(webhookOf),
    ).toMatchObject([
      { failsOpen: false, timeout: 10 * SECOND },
      { failsOpen: true, timeout: 30 * SECOND },
      { failsOpen: true, timeout: 2 * SECOND },
    ]);
  });

  test('is imported without its address, certificate and expressions, and loads again as it is', async () => {
    const secretive = guard({
      clientConfig: { url: 'https://hooks.example.com/hunter2', caBundle: 'hunter2' },
      matchConditions: [{ name: 'not-me', expression: 'request.name != "hunter2"' }],
      objectSelector: null,
      sideEffects: 'None',
    });
    const { cluster, text } = await importCluster(written({ hook: JSON.stringify(secretive) }).paths, '1.34');
    expect(text + JSON.stringify(cluster)).not.toContain('hunter2');
    expect(parseCluster(cluster)).toEqual(cluster);
    expect(resolveCluster(cluster).setup).toMatchObject({
      webhooks: [{ name: NAME, conditional: true }],
      webhookServices: [{ name: 'policy', namespace: '' }],
    });
  });

  test.each([
    [{ manifests: [guard({ failurPolicy: 'Ignore' })] }, 'did you mean "failurePolicy"'],
    [{ manifests: [guard({ timeoutSeconds: 31 })] }, 'past the limit of 30'],
    [{ manifests: [guard({ rules: [rule(['pods'], ['PATCH'])] })] }, 'cannot be "PATCH"'],
    [{ manifests: [guard()], webhooks: { 'polcy.example.com': {} } }, `did you mean "${NAME}"`],
    [{ manifests: [guard({ namespaceSelector: sparing() })] }, 'In and NotIn need values'],
    [{ clients: [{ name: 'a', serves: SERVICE }] }, 'there is no webhook service'],
    [{ clients: [{ name: 'a', readyOnce: 'synced' }] }, 'needs serves'],
    [
      { manifests: [guard()], clients: ['a', 'b'].map((name) => ({ name, serves: SERVICE })) },
      '"a" serves it',
    ],
  ])('is refused in %j', (fields, message) => {
    expect(() => clusterOf(fields)).toThrow(message);
  });
});

describe('lint', () => {
  const everything = [rule(['*'])];
  test.each([
    [{ rules: everything }, ['leases', 'nodes', 'its own pods']],
    [{ rules: everything, failurePolicy: 'Ignore' }, ['leases', 'nodes']],
    [
      { rules: everything, namespaceSelector: sparing('kube-system', 'kube-node-lease', 'policy') },
      ['nodes'],
    ],
    [{ rules: everything, objectSelector: { matchLabels: { guarded: true } } }, []],
    [{ namespaceSelector: sparing('policy') }, []],
  ])('of %j warns of %j', async (fields, risks) => {
    expect(await warningsOf(guard(fields))).toEqual(risks);
  });

  test("goes by the cluster file's changes", async () => {
    const cluster = { kubernetesVersion: '1.34', manifests: [guard()] };
    expect(await warningsOf(cluster)).toEqual(['its own pods']);
    expect(await warningsOf({ ...cluster, webhooks: { [NAME]: { failurePolicy: 'Ignore' } } })).toEqual([]);
  });
});

test.each([
  [spareSystemLeases, ['nodes']],
  [spareOwnNamespace, ['leases', 'nodes']],
  [failOpen, ['leases', 'nodes']],
])('remedy %# leaves only the risks %j', async (propose, risks) => {
  const cluster = clusterOf({ manifests: [guard({ rules: [rule(['*'])] })] });
  const mended = structuredClone(cluster);
  propose({ cluster, setup: resolveCluster(cluster).setup, offenders: [] })[0].apply(mended);
  expect(await warningsOf(mended)).toEqual(risks);
  expect(propose({ cluster: mended, setup: resolveCluster(mended).setup, offenders: [] })).toEqual([]);
});
