import { describe, expect, test } from 'vitest';
import { SERIES_LENGTH } from '../../properties/scenarios/guide.ts';
import { mergeResults } from '../report/merge.ts';
import { withRunner } from './runner.ts';
import { search } from './search.ts';
import { selectProperties } from './select.ts';
import { herd } from './testing/clusters.ts';

/** The least that is simulated by a third as many kubelets. */
const NODES = 90;

describe('the exact simulation decides what the fast one leaves in doubt', () => {
  const cluster = herd({ nodes: NODES, commands: { only: ['drop-watches'] } });
  const own = { name: 'p', severity: 'must', statement: 'It holds.', needs: [] };
  const held = (closeness = 0.1) => ({ exercised: true, violations: [], closeness });
  const brokenBy = (...offenders) => ({
    exercised: true,
    violations: offenders.map((offender) => ({
      at: 0,
      offender,
      reason: '',
      measured: 2,
      budget: 1,
      unit: '',
    })),
  });

  /** `fast` and `exact` stand for the model and its monitor, and are told how many such runs came before. */
  async function searched(
    fast,
    exact,
    { property = own, fullestMemory = 0, stopsEarly = false, ...options } = {},
  ) {
    const made = { fast: 0, exact: 0 };
    const simulate = async ({ isFast, stopFor }) => ({
      findings: [isFast ? fast(made.fast++) : exact(made.exact++)],
      ...{
        events: 1,
        now: 0,
        ended: stopsEarly && stopFor ? 'stopped' : 'settled',
        signs: [],
        isApproximate: isFast,
      },
      fullestMemory: isFast ? fullestMemory : 0,
    });
    const { verdicts, stats } = await search(cluster, {
      ...{ properties: [property], runs: 5, shrinks: () => false, ...options },
      runner: { workers: 1, simulate },
    });
    return { ...verdicts[0], exactRuns: made.exact, runs: stats.runs };
  }

  test('a run that is far from its budget is not repeated', async () => {
    expect(await searched(() => held(0.89), brokenBy)).toMatchObject({ status: 'held', exactRuns: 0 });
  });

  test('a violation that only the fast one shows is none', async () => {
    const { status, exactRuns, runs } = await searched(
      () => brokenBy('x'),
      () => held(),
    );
    expect([status, exactRuns]).toEqual(['held', runs]);
  });

  test('each offender is confirmed once', async () => {
    const fast = (run) => brokenBy(run < 3 ? 'x' : 'y');
    const exact = (run) => brokenBy(run < 1 ? 'x' : 'y');
    expect(await searched(fast, exact)).toMatchObject({ offenders: ['x', 'y'], exactRuns: 2 });
  });

  test('an exact run may stop once it has shown the offender, and is made whole if it stopped for less', async () => {
    const fast = () => brokenBy('x');
    const shown = await searched(fast, fast, { stopsEarly: true });
    expect(shown).toMatchObject({ status: 'violated', exactRuns: 1 });
    const { status, exactRuns, runs } = await searched(fast, () => held(), { stopsEarly: true });
    expect([status, exactRuns, runs]).toEqual(['held', 2 * shown.runs, shown.runs]);
  });

  test('a near miss may turn out to be a violation', async () => {
    const verdict = await searched(
      (run) => held(run > 1 ? 0.9 : 0),
      () => brokenBy('x'),
    );
    expect(verdict).toMatchObject({ status: 'violated', exactRuns: 1 });
  });

  test('so may a server that nearly runs out of memory', async () => {
    const options = { property: selectProperties(['servers-stay-up'])[0], fullestMemory: 0.9 };
    expect(
      await searched(
        () => held(),
        () => brokenBy('x'),
        options,
      ),
    ).toMatchObject({ status: 'violated' });
  });

  test('a near miss that both give alike is tried once, and any other each time', async () => {
    expect(
      await searched(
        () => held(0.95),
        () => held(0.95),
      ),
    ).toMatchObject({ exactRuns: 1 });
    const { exactRuns, runs } = await searched(
      () => held(0.95),
      () => held(0.94),
    );
    expect(exactRuns).toBe(runs);
  });

  test('an exact search makes no fast run', async () => {
    const { status, exactRuns, runs } = await searched(
      () => brokenBy('x'),
      () => held(),
      { exact: true },
    );
    expect([status, exactRuns]).toEqual(['held', runs]);
  });
});

describe('a fixed set and several guided series give one result', async () => {
  const cluster = herd({ nodes: NODES, commands: { only: ['reinitialize-cache', 'restart-clients'] } });
  const properties = selectProperties(['bounded-etcd-load', 'no-retry-storm']);
  const options = { runs: SERIES_LENGTH + 6, properties };
  const whole = await search(cluster, options);
  const timeless = ({ stats, ...rest }) => ({
    ...rest,
    stats: { ...stats, wallSeconds: 0, simulatedSeconds: 0 },
  });

  test('which has a violation, and no run on a smaller fleet', () => {
    expect(whole.verdicts[0].fullSize).toBeDefined();
    expect(whole.stats.fullSizeRuns).toBe(whole.stats.runs);
  });

  test('in a pool of workers', async () => {
    const pooled = await withRunner(2, (runner) => search(cluster, { ...options, runner }));
    expect(timeless(pooled)).toEqual(timeless(whole));
  });

  test('in merged shards', async () => {
    const shards = await Promise.all(
      [3, 1, 2].map((index) => search(cluster, { ...options, shard: { index, count: 3 } })),
    );
    expect(timeless(mergeResults(shards))).toEqual(timeless(whole));
  });
});
