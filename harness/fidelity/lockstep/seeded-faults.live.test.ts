/** The lockstep has to be able to fail: each fault is put into the model, and must be found and shrunk. */
import { describe, expect, test, vi } from 'vitest';
import { scratchFolder } from '../../cli/testing/run-cli.ts';
import { readRows } from '../conformance/recordings.ts';
import { checkRow } from '../conformance/verify.ts';
import { assetsOf } from '../../lab/servers/testing/servers.ts';
import { runLockstep } from './lockstep.ts';

/** Its first run meets all four faults early. Other seeds take a few runs. */
const SEED = 12;

const seeded = vi.hoisted(() => ({ fault: '' }));

// A list with a limit always goes to etcd, as a popular belief has it.
vi.mock(import('../../../model/cache/routing.ts'), async (original) => {
  const real = await original();
  const routeRead: typeof real.routeRead = (behavior, read, cache) => {
    const route = real.routeRead(behavior, read, cache);
    return seeded.fault === 'routing' && route === 'cache' && read.limit > 0 ? 'etcd' : route;
  };
  return { ...real, routeRead };
});

// A watch that resumes is not sent the first change that it missed.
vi.mock(import('../../../model/cache/ring.ts'), async (original) => {
  const real = await original();
  const ringAfter: typeof real.ringAfter = (ring, revision) =>
    real.ringAfter(ring, revision).slice(seeded.fault === 'ring' ? 1 : 0);
  return { ...real, ringAfter };
});

// A rule for some namespaces also covers requests in any other, or in none.
vi.mock(import('../../../model/apf/matching.ts'), async (original) => {
  const real = await original();
  const ruleMatches: typeof real.ruleMatches = (rule, request, user) => {
    const everywhere = rule.resourceRules?.map((entry) => ({
      ...entry,
      namespaces: ['*'],
      clusterScope: true,
    }));
    return real.ruleMatches(
      seeded.fault === 'matching' ? { ...rule, resourceRules: everywhere } : rule,
      request,
      user,
    );
  };
  return { ...real, ruleMatches };
});

// A queue holds one request more than its limit.
vi.mock(import('../../../model/apf/queue-set.ts'), async (original) => {
  const real = await original();
  const enqueue: typeof real.enqueue = (level, config, ...rest) => {
    const queueLengthLimit = config.queueLengthLimit + (seeded.fault === 'queuing' ? 1 : 0);
    return real.enqueue(level, { ...config, queueLengthLimit }, ...rest);
  };
  return { ...real, enqueue };
});

describe.each(['1.34', '1.37'])('on %s', (release) => {
  test.each([
    { fault: 'routing', kind: 'cache-episode' },
    { fault: 'ring', kind: 'cache-episode' },
    { fault: 'matching', kind: 'apf-classify' },
    { fault: 'queuing', kind: 'apf-episode' },
  ])('a fault in $fault is caught, and shrunk to 5 steps or fewer', async ({ fault, kind }) => {
    seeded.fault = fault;
    const result = await runLockstep({
      assets: assetsOf(release),
      outputDir: scratchFolder()(),
      runs: 1,
      seed: SEED,
    });
    expect(result.differed).toMatchObject([{ kind }]);
    const [row] = await readRows(result.saved);
    const { steps, objects } = row.input as { steps?: unknown[]; objects: unknown[] };
    expect(steps?.length ?? objects.length + 1).toBeLessThanOrEqual(5);
    expect(checkRow(row)).toEqual(result.differed[0].differences);

    seeded.fault = '';
    expect(checkRow(row)).toEqual([]);
  });
});
