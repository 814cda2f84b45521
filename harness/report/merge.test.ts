import { describe, expect, test } from 'vitest';
import { parseCluster } from '../config/cluster/load.ts';
import { LIGHT_NODES } from '../config/cluster/node-agents.ts';
import type { Result } from '../result/result.ts';
import { search } from '../search/search.ts';
import { selectProperties } from '../search/select.ts';
import { herd } from '../search/testing/clusters.ts';
import { mergeResults } from './merge.ts';
import { counterexampleOf, held, resultOf, violated } from './testing/results.ts';

const shard = (index: number, verdicts = [held('a')], fields: Partial<Result> = {}) =>
  resultOf(verdicts, { shard: { index, count: 3 }, ...fields });

test('merged shards give the result of the search that was not sharded', async () => {
  const cluster = parseCluster({
    kubernetesVersion: '1.30',
    nodes: 3,
    ...LIGHT_NODES,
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

test("an upstream fault does not hide a client's own, in one search or in its shards", async () => {
  const agent = {
    name: 'agent',
    profile: 'kopf',
    floods: true,
    polls: [{ resource: 'pods', interval: '1h' }],
  };
  const options = { runs: 0, properties: selectProperties(['bounded-etcd-load']) };
  const verdictOf = async (...given) => (await search(...given)).verdicts[0];
  const upstream = await verdictOf(herd({ clients: [agent] }), options);
  const cluster = herd({
    clients: [agent],
    commands: { only: ['restart-apiserver', 'restart-clients', 'list-flood'] },
  });
  const own = await verdictOf(cluster, options);
  expect([upstream.owner, own.owner]).toEqual(['kubernetes', 'client']);
  expect(own.counterexample.run).toBeGreaterThan(upstream.counterexample.run);
  const shards = [1, 2].map((index) => search(cluster, { ...options, shard: { index, count: 2 } }));
  expect(mergeResults(await Promise.all(shards)).verdicts[0]).toEqual(own);
});

test.each([
  ['--runs', { runs: 4 }],
  ['--time', { seconds: 600 }],
  ['--seed', { seed: 2 }],
])('shards that differ in %s do not make a whole search', async (setting, change) => {
  const cluster = parseCluster({ kubernetesVersion: '1.34', nodes: 1, commands: { only: ['drop-watches'] } });
  const shards = [{}, change].map((options, index) =>
    search(cluster, { runs: 2, shrinks: () => false, shard: { index: index + 1, count: 2 }, ...options }),
  );
  const { complete, notes } = mergeResults(await Promise.all(shards));
  expect(complete).toBe(false);
  expect(notes).toContain(`These shards are not of one search: they differ in ${setting}.`);
});

test.each([
  [[20, 19, 20], {}, true],
  [[20, 2, 20], {}, false],
  [[20, 2, 20], { search: { cluster: 'a', seconds: 60 } }, true],
  [[20, 2, 20], { notes: ['The time ran out after 2 runs.'] }, true],
])('shards of %j runs with %j make a whole search: %s', (counts, fields, complete) => {
  const stats = { events: 1, simulatedSeconds: 1, wallSeconds: 1 };
  const shards = counts.map((runs, at) => shard(at + 1, undefined, { stats: { ...stats, runs }, ...fields }));
  expect(mergeResults(shards).complete).toBe(complete);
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

  test('the promises that broke in any of them are named', () => {
    const shards = [['y'], ['x', 'y'], ['y']].map((checks, at) => shard(at + 1, [violated('a', { checks })]));
    expect(mergeResults(shards).verdicts[0].checks).toEqual(['x', 'y']);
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
      'These shards are not of one search: they differ in --seed.',
      'seed 7: 1 shard is missing: 3/3.',
      'seed 8: 2 shards are missing: 1/3 and 2/3.',
    ]);
  });

  test.each([{ cluster: 'edited' }, { cluster: 'c', exhaustive: 2 }])(
    'one of %j does not fill a gap',
    (other) => {
      const [one, two] = [1, 2].map((index) => shard(index, undefined, { search: { cluster: 'c' } }));
      expect(mergeResults([one, two, shard(3, undefined, { search: other })]).complete).toBe(false);
    },
  );

  test('a second try does not hide what an interrupted one found', () => {
    const interrupted = shard(2, [violated('a')], { complete: false });
    expect(mergeResults([shard(1), shard(2), interrupted, shard(3)]).verdicts[0].status).toBe('violated');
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

describe('no run counts twice', () => {
  const searched = (
    runs: number,
    fields: Partial<Result> = {},
    verdicts = [held('a', { exercised: runs })],
  ) =>
    resultOf(verdicts, {
      search: { cluster: 'c' },
      stats: { runs, events: 10 * runs, simulatedSeconds: runs, wallSeconds: 1 },
      ...fields,
    });
  const shards = (count: number) =>
    Array.from({ length: count }, (_, at) => searched(60 / count, { shard: { index: at + 1, count } }));
  const replayed = (runs: number, property: string) =>
    searched(runs, { command: 'replay', search: undefined }, [held(property, { exercised: runs })]);
  const releases = mergeResults([searched(20), searched(40, { kubernetesVersion: '1.30' })]);

  test.each<[string, Result[]]>([
    ['a result and its copy', [searched(60), searched(60)]],
    ['a search and a longer one', [searched(20), searched(60)]],
    ['a search and its shards', [searched(60), ...shards(3)]],
    ['a search and one of its shards', [shards(3)[0], searched(60)]],
    ['two ways to shard a search', [...shards(2), ...shards(3)]],
    ['a search for other properties', [searched(60), searched(60, {}, [held('b')])]],
    ['a search with a baseline', [searched(60), searched(60, { baseline: searched(60, { name: 'old' }) })]],
    ['a result that names no cluster', [searched(20, { search: undefined }), searched(60)]],
    ['a merged report and its part', [releases, searched(20)]],
    ['a replay for other properties', [replayed(60, 'a'), replayed(60, 'b')]],
  ])('in %s', (_, results) => {
    const merged = mergeResults(results);
    expect([merged.stats.runs, merged.stats.events, merged.verdicts[0].exercised]).toEqual([60, 600, 60]);
    expect(merged.notes).toContainEqual(expect.stringMatching(/counted once|runs in common/));
    expect(mergeResults([merged])).toEqual(merged);
  });

  test.each<Partial<Result>>([
    { seed: 8 },
    { search: { cluster: 'namesake' } },
    { search: { cluster: 'c', exhaustive: 1 } },
  ])('but those of a search with %j add up', (other) => {
    const { stats, verdicts, notes } = mergeResults([searched(20), searched(20, other)]);
    expect([stats.runs, verdicts[0].exercised, notes]).toEqual([40, 40, undefined]);
  });

  test('and a violation in the smaller of two searches stands', () => {
    expect(mergeResults([searched(60), searched(20, {}, [violated('a')])]).verdicts[0].status).toBe(
      'violated',
    );
  });
});

test('two tries of a shard keep the violations of both, and count the runs of one', () => {
  const tries = [shard(1, [violated('a'), held('b')]), shard(1, [held('a'), violated('b')])];
  const { verdicts, stats } = mergeResults(tries);
  expect(verdicts.map(({ status }) => status)).toEqual(['violated', 'violated']);
  expect(verdicts.map(({ exercised }) => exercised)).toEqual(
    tries[0].verdicts.map(({ exercised }) => exercised),
  );
  expect(stats.runs).toBe(tries[0].stats.runs);
});
