import { expect, test } from 'vitest';
import { parseCluster } from '../../config/cluster/load.ts';
import { resolveCluster } from '../../config/cluster/resolve.ts';
import type { Case, Proposer } from './remedy.ts';
import { featureGate, streamingEtcd } from './server-remedies.ts';

/** How the servers behave after each remedy. */
function outcomes(propose: Proposer, fields: object) {
  const cluster = parseCluster({ nodes: 3, ...fields });
  return propose({ setup: resolveCluster(cluster).setup } as Case).map(({ title, apply }) => {
    const changed = structuredClone(cluster);
    apply(changed);
    return { title, ...resolveCluster(parseCluster(changed)).setup.server.behavior };
  });
}

test.each([
  ['1.33', []],
  ['1.34', ['Turn on the feature gates ConcurrentWatchObjectDecode and WatchListClient']],
  ['1.35', ['Turn on the feature gate ConcurrentWatchObjectDecode']],
  ['1.37', []],
])('on %s, concurrent decoding is advised only so that it reaches a fill', (kubernetesVersion, titles) => {
  const advised = outcomes(featureGate, { kubernetesVersion }).filter(({ title }) =>
    /Concurrent/.test(title),
  );
  expect(advised).toMatchObject(titles.map((title) => ({ title, streamsFills: true })));
});

test.each([
  ['1.37', '256Ki', [{ streamsRanges: true }]],
  ['1.37', '200Ki', []],
  ['1.36', '256Ki', []],
])('on %s with 10,000 objects of %s, etcd 3.7 is advised: %j', (kubernetesVersion, objectSize, expected) => {
  const resources = { secrets: { objects: 10_000, objectSize } };
  expect(outcomes(streamingEtcd, { kubernetesVersion, resources })).toMatchObject(expected);
});
