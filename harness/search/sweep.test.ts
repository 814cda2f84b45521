import { describe, expect, test } from 'vitest';
import { SERIES_LENGTH } from '../../properties/scenarios/guide.ts';
import { mergeResults } from '../report/merge.ts';
import { withRunner } from './runner.ts';
import { search } from './search.ts';
import { selectProperties } from './select.ts';
import { herd } from './testing/clusters.ts';

/** The least that is also searched on a smaller fleet. */
const NODES = 90;

describe('only the real size is evidence', () => {
  const cluster = herd({ nodes: NODES, commands: { only: ['drop-watches'] } });
  const property = { name: 'p', severity: 'must', statement: 'It holds.', needs: [] };
  const finding = (exercised, ...reasons) => ({
    exercised,
    violations: reasons.map((reason) => ({ at: 0, offender: 'x', reason, measured: 2, budget: 1, unit: '' })),
  });

  /** A search in which `find` stands for the model and its monitor. */
  async function searched(find) {
    const attempts = [];
    const simulate = async (job) => ({
      findings: [find(job.cluster.nodes, job)],
      ...{ events: 1, now: 0, ended: 'settled', signs: [] },
    });
    const { verdicts, stats } = await search(cluster, {
      ...{ properties: [property], runs: SERIES_LENGTH, shrinks: () => false },
      runner: { workers: 1, simulate },
      onAttempt: (attempt) => attempts.push(attempt),
    });
    const small = attempts.filter(({ trial }) => trial.fleet < NODES);
    expect(small.length).toBeGreaterThan(0);
    return { verdict: verdicts[0], stats, attempts, small };
  }

  test('a property that only small fleets exercised has not held', async () => {
    const { verdict } = await searched((nodes) => finding(nodes < NODES));
    expect(verdict).toMatchObject({ status: 'not-exercised', exercised: 0 });
  });

  test('only runs at full size are counted for a property', async () => {
    const { verdict, stats, small } = await searched(() => finding(true));
    expect(verdict).toMatchObject({ status: 'held', exercised: stats.fullSizeRuns });
    expect(stats.fullSizeRuns).toBe(stats.runs - small.length);
  });

  test('a violation on a small fleet is tried at full size, and is dropped if it does not show there', async () => {
    const { verdict, attempts, small } = await searched((nodes) =>
      nodes < NODES ? finding(true, 'small') : finding(true),
    );
    expect(verdict).toMatchObject({ status: 'held', offenders: [] });
    for (const lead of small)
      expect(attempts[attempts.indexOf(lead) + 1]).toMatchObject({
        run: lead.run,
        trial: { ...lead.trial, fleet: NODES },
      });
  });

  test('one that does show there counts, as it was at full size', async () => {
    const { seed } = (await searched(() => finding(true))).small[0].trial;
    const { verdict } = await searched((nodes, job) =>
      job.seed === seed ? finding(true, `on ${nodes} nodes`) : finding(true),
    );
    expect(verdict).toMatchObject({ status: 'violated', reason: `on ${NODES} nodes` });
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

  test('which has a violation, and runs on small fleets', () => {
    expect(whole.verdicts[0].fullSize).toBeDefined();
    expect(whole.stats.fullSizeRuns).toBeLessThan(whole.stats.runs);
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
