import { describe, expect, test } from 'vitest';
import { parseCluster } from '../cluster/load.ts';
import type { Result } from '../result.ts';
import { search } from '../search/search.ts';
import { mergeResults } from './merge.ts';
import { counterexampleOf, held, resultOf, violated } from './testing/results.ts';

const shard = (index: number, verdicts = [held('a')], fields: Partial<Result> = {}) =>
  resultOf(verdicts, { shard: { index, count: 3 }, ...fields });

test('merged shards give the result of the search that was not sharded', async () => {
  const cluster = parseCluster({
    kubernetesVersion: '1.30',
    nodes: 3,
    clients: [{ name: 'agent', profile: 'no-jitter', replicas: 3, informers: [{ resource: 'services' }] }],
    commands: { only: ['restart-apiserver', 'drop-watches'] },
  });
  const options = { runs: 6, shrinks: ({ name }: { name: string }) => name === 'ready-means-warm' };
  const whole = await search(cluster, options);
  const merged = mergeResults(
    await Promise.all([3, 1, 2].map((index) => search(cluster, { ...options, shard: { index, count: 3 } }))),
  );
  expect(whole.verdicts.some(({ counterexample }) => counterexample)).toBe(true);
  const { wallSeconds, simulatedSeconds } = whole.stats;
  expect({ ...merged, stats: { ...merged.stats, wallSeconds, simulatedSeconds } }).toEqual(whole);
  expect(Math.abs(merged.stats.simulatedSeconds - simulatedSeconds)).toBeLessThan(3);
});

describe('of several shards', () => {
  test('the lowest failing run tells the story, and the worst overshoot is kept', () => {
    const worst = { measured: 90, budget: 10, unit: 'copies', reason: '90 copies' };
    const [verdict] = mergeResults([
      shard(1, [
        violated('a', {
          counterexample: counterexampleOf(9),
          offenders: ['z'],
          worst,
          budgetUsed: 9,
          unreached: ['x', 'y'],
        }),
      ]),
      shard(2, [violated('a', { counterexample: counterexampleOf(4), reason: 'run 4', unreached: ['y'] })]),
      shard(3, [violated('a', { counterexample: counterexampleOf(2), accepted: 'known', unreached: ['y'] })]),
    ]).verdicts;
    expect(verdict).toMatchObject({
      reason: 'run 4',
      counterexample: { run: 4 },
      worst,
      budgetUsed: 9,
      exercised: 30,
    });
    expect([verdict.offenders, verdict.unreached, verdict.accepted]).toEqual([
      ['kubelet', 'z'],
      ['y'],
      undefined,
    ]);
  });

  test('one that exercised a property is enough for it to hold', () => {
    const idle = [held('a', { status: 'not-exercised', exercised: 0 })];
    expect(mergeResults([shard(1, idle), shard(2), shard(3, idle)])).toMatchObject({
      complete: true,
      verdicts: [{ status: 'held' }],
    });
  });

  test('missing and repeated ones are named, and make the result partial', () => {
    expect(mergeResults([shard(2)])).toMatchObject({
      complete: false,
      notes: ['2 shards are missing: 1/3 and 3/3.'],
    });
    expect(mergeResults([shard(1), shard(2), shard(2), shard(3)])).toMatchObject({
      complete: false,
      notes: ['Given more than once, and counted once: shard 2/3.'],
      stats: { runs: 60 },
    });
  });

  test('an interrupted one makes the result partial', () => {
    const interrupted = shard(2, undefined, { complete: false, notes: ['Interrupted.'] });
    expect(mergeResults([shard(1), interrupted, shard(3)])).toMatchObject({
      complete: false,
      notes: ['Shard 2/3: Interrupted.'],
    });
  });

  test('one of another search does not fill a gap', () => {
    const merged = mergeResults([shard(1), shard(2), shard(3, undefined, { seed: 8 })]);
    expect(merged.complete).toBe(false);
    expect(merged.notes).toEqual([
      'seed 7: 1 shard is missing: 3/3.',
      'seed 8: 2 shards are missing: 1/3 and 2/3.',
    ]);
  });

  test('the baselines merge too', () => {
    const baseline = (index: number) =>
      shard(index, [index === 2 ? violated('a') : held('a')], { kubernetesVersion: '1.30' });
    const merged = mergeResults(
      [1, 2, 3].map((index) => shard(index, undefined, { baseline: baseline(index) })),
    );
    expect(merged.baseline).toMatchObject({
      complete: true,
      verdicts: [{ status: 'violated', exercised: 30 }],
    });
    expect(merged.verdicts[0].status).toBe('held');
  });
});

test('releases become parts, and a violation in one is a violation of the whole', () => {
  const old = resultOf([violated('a'), held('b')], { kubernetesVersion: '1.30', evidence: 'recorded' });
  const merged = mergeResults([old, shard(1), shard(2), shard(3)]);
  expect(merged).toMatchObject({
    command: 'report',
    kubernetesVersion: '1.30, 1.37',
    evidence: 'source',
    complete: true,
  });
  expect(merged.verdicts.map(({ status }) => status)).toEqual(['violated', 'held']);
  expect(merged.parts?.map(({ stats }) => stats.runs)).toEqual([20, 60]);
  expect(mergeResults([merged])).toEqual(merged);
});
