/** No cluster file can break these three properties, so each gets a model with one function wrong. */
import { expect, test, vi } from 'vitest';
import { parseCluster } from '../harness/cluster/load.ts';
import { replay } from '../harness/search/replay.ts';
import { search } from '../harness/search/search.ts';
import { propertyOf } from './cases.ts';

const seeded = vi.hoisted(() => ({ against: '' }));

// The cache accepts a watch from a version that its ring no longer covers.
vi.mock(import('../model/cache/ring.ts'), async (original) => {
  const real = await original();
  return {
    ...real,
    oldestResumable: (ring) => (seeded.against === 'watch-gapless' ? 0 : real.oldestResumable(ring)),
  };
});

// A read does not wait for the cache to catch up.
vi.mock(import('../model/apiserver/freshness.ts'), async (original) => {
  const real = await original();
  return {
    ...real,
    awaitFreshness: (...input) =>
      seeded.against === 'consistent-reads' ? 'fresh' : real.awaitFreshness(...input),
  };
});

// Matching overlooks the group system:masters.
vi.mock(import('../model/apf/classify.ts'), async (original) => {
  const real = await original();
  return {
    ...real,
    flowOf(config, attributes, { name, groups }) {
      const overlooked = seeded.against === 'admin-gets-through' ? 'system:masters' : '';
      return real.flowOf(config, attributes, {
        name,
        groups: groups.filter((group) => group !== overlooked),
      });
    },
  };
});

const polls = [{ resource: 'pods', interval: '2s' }];

test.each([
  ['watch-gapless', ['restart-apiserver', 'reinitialize-cache', 'drop-watches'], 'was never sent'],
  ['consistent-reads', ['packet-loss'], 'had been answered before it was sent'],
  ['admin-gets-through', ['list-flood'], 'admin is in system:masters'],
])('the search catches a fault against %s, which the real model does not have', async (name, only, words) => {
  const cluster = parseCluster({
    kubernetesVersion: '1.34',
    nodes: 2,
    apiServers: { count: 2, flags: { 'max-requests-inflight': 20, 'max-mutating-requests-inflight': 10 } },
    resources: { pods: { objects: 1000, writesPerSecond: 2 } },
    clients: [{ name: 'admin', user: 'admin', groups: ['system:masters'], polls }],
    commands: { only },
  });
  const properties = [propertyOf(name)];

  seeded.against = name;
  const [verdict] = (await search(cluster, { properties, runs: 6 })).verdicts;
  expect(verdict).toMatchObject({ status: 'violated', reason: expect.stringContaining(words) });
  expect(verdict.counterexample!.commands).toBeLessThanOrEqual(3);

  seeded.against = '';
  const twin = replay(verdict.counterexample!.scenario, { properties, narrate: false });
  expect(twin.verdicts).toMatchObject([{ status: 'held', exercised: 1 }]);
});
