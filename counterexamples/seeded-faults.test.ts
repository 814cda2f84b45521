/** No cluster file can break these three properties, so each gets a model with one function wrong. */
import { expect, test, vi } from 'vitest';
import { parseCluster } from '../harness/config/cluster/load.ts';
import { replay } from '../harness/search/replay.ts';
import { propertyOf, searchUntilBroken } from './cases.ts';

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

const busyPods = { resources: { pods: { objects: 100, writesPerSecond: 10 } } };

test.each([
  {
    name: 'watch-gapless',
    words: 'was never sent',
    fields: { ...busyPods, commands: { only: ['reinitialize-cache'] } },
  },
  {
    name: 'consistent-reads',
    words: 'had been answered before it was sent',
    fields: {
      ...busyPods,
      clients: [{ name: 'ci', polls: [{ resource: 'pods', interval: '500ms' }] }],
      commands: { only: ['packet-loss'] },
    },
  },
  {
    name: 'admin-gets-through',
    words: 'admin is in system:masters',
    fields: {
      apiServers: { count: 1, flags: { 'max-requests-inflight': 4, 'max-mutating-requests-inflight': 2 } },
      clients: [
        {
          name: 'admin',
          replicas: 3,
          user: 'admin',
          groups: ['system:masters'],
          informers: [{ resource: 'pods' }],
        },
      ],
      commands: { only: ['restart-clients'] },
    },
  },
])(
  'the search catches a fault against $name, which the real model does not have',
  async ({ name, words, fields }) => {
    const cluster = parseCluster({ kubernetesVersion: '1.34', nodes: 2, ...fields });
    const properties = [propertyOf(name)];

    seeded.against = name;
    const verdict = await searchUntilBroken(cluster, properties[0]);
    expect(verdict).toMatchObject({ status: 'violated', reason: expect.stringContaining(words) });
    expect(verdict.counterexample!.commands).toBeLessThanOrEqual(3);

    seeded.against = '';
    const twin = replay(verdict.counterexample!.scenario, { properties, narrate: false });
    expect(twin.verdicts).toMatchObject([{ status: 'held', exercised: 1 }]);
  },
);
