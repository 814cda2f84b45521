import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DEFAULT_LEVELS, defaultSchemas } from '../../../model/apf/defaults.ts';
import { releaseOf } from '../../../model/versions.ts';
import { checkValidation } from '../../fidelity/conformance/apf-validation.ts';
import { withLab } from '../../lab/servers/lab.ts';
import { assetsOf, LIVE_RELEASES } from '../../lab/servers/testing/servers.ts';
import { graft } from './testing/graft.ts';

const SCIONS = [
  ...[null, 0, -1, 1, 7, 11, 101, 10_001, 2 ** 31, 1.5, true, false],
  ...[
    '',
    '*',
    'x',
    'A_b',
    '7',
    '/a',
    '/a*',
    'Queue',
    'Reject',
    'Exempt',
    'Limited',
    'User',
    'ServiceAccount',
  ],
  ...[[], ['*', 'a'], [''], [null], ['post'], ['/a/*', '/b//']],
  ...[{}, { name: '' }, { type: 'Queue' }, { type: 'Exempt', exempt: {} }, { type: 'Exempt', limited: {} }],
  { kind: 'User', user: { name: 'a' }, group: {} },
];
const METADATA = [
  { name: 'X' },
  { generateName: 'x-' },
  { name: 'x', namespace: 'default' },
  { name: 'x', labels: { 'a.io/b': 'c' } },
  { name: 'x', labels: { a: 'b c' } },
  { name: 'x', labels: { a: 1 } },
  { name: 'x', annotations: { 'a/b/c': '' } },
  { name: 'x', annotations: { 'flowcontrol.k8s.io/v1beta3-preserve-zero-concurrency-shares': '' } },
];

test.each(LIVE_RELEASES)('%s answers altered objects as the model does', async (name) => {
  const release = releaseOf(name);
  const alterations = fc.record({
    base: fc.constantFrom(...DEFAULT_LEVELS, ...defaultSchemas(release)),
    path: fc.array(fc.nat(11), { maxLength: 7, size: 'max' }),
    scion: fc.constantFrom(...SCIONS),
    metadata: fc.oneof({ weight: 6, arbitrary: fc.constant({ name: 'x' }) }, fc.constantFrom(...METADATA)),
    version: fc.constantFrom('v1', release.servesFlowControlV1beta3 ? 'v1beta3' : 'v1'),
    replaces: fc.boolean(),
  });
  await withLab({ assets: assetsOf(name) }, async ({ admin, kubernetesVersion: kubernetes }) => {
    const statuses = new Set<number>();
    const differing = [];
    for (const { base, path, scion, metadata, version, replaces } of fc.sample(alterations, {
      seed: 1,
      numRuns: 4000,
    })) {
      const update = replaces && ['exempt', 'catch-all'].includes(base.metadata.name);
      const apiVersion = `flowcontrol.apiserver.k8s.io/${version}`;
      const object = {
        ...base,
        apiVersion,
        metadata: update ? base.metadata : metadata,
        spec: graft(base.spec, path, scion),
      };
      const url = `/apis/${apiVersion}/${base.kind.toLowerCase()}s/${update ? base.metadata.name : ''}?dryRun=All`;
      const { status, body } = await admin.request(url, { method: update ? 'PUT' : 'POST', body: object });
      const { spec, details } = JSON.parse(body);
      const fields =
        status === 422 ? [...new Set(details.causes.map(({ field }) => field))].sort() : undefined;
      const input = { operation: update ? 'update' : 'create', object };
      const found = checkValidation({
        kind: 'apf-validation',
        kubernetes,
        input,
        observed: { accepted: status < 300, status, spec, fields },
      });
      if (found.length > 0) differing.push(JSON.stringify({ object, found }));
      statuses.add(status);
    }
    expect(differing.slice(0, 5)).toEqual([]);
    expect([...statuses].sort()).toEqual([200, 201, 400, 422]);
  });
});
