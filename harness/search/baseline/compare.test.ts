import { describe, expect, test } from 'vitest';
import { mix } from '../../../model/kernel/random.ts';
import { joinComparisons } from '../../result/comparison/comparison.ts';
import { herd } from '../testing/clusters.ts';
import { compare } from './compare.ts';
import { Side } from './side.ts';

const RESTART = { type: 'restart-clients', client: 'kubelet' };
const routine = (seed: number) => ({ seed, commands: [RESTART] });
const extreme = (seed: number) => ({ seed, commands: [RESTART, RESTART, RESTART] });
const DRILL = { seed: 1, commands: [], isMeasured: true };

const by = (offender: string, measured = 20) => [
  { at: 0, offender, reason: `${offender} took ${measured}`, measured, budget: 10, unit: 'copies' },
];
const chance = (seed: number, salt: number) => (mix(mix(seed, salt), 7) >>> 0) / 2 ** 32;

/** Compares two stand-ins for the model, each of which says what a job comes to. */
function compared(
  before,
  now,
  scripts,
  { severity = 'must', changes = {}, isShard = false, first = 'any', name = 'load' } = {},
) {
  const properties = [{ name, severity }];
  const side = (model, cluster) => {
    const simulate = async (job) => {
      const { violations = [], ended = 'settled', outcomes } = model(job);
      return { findings: [{ exercised: true, violations }], ended, outcomes, isApproximate: job.isFast };
    };
    return new Side(cluster, { properties, runner: { workers: 1, simulate } });
  };
  return compare({ before: side(before, herd()), now: side(now, herd(changes)) }, scripts, {
    properties,
    isShard,
    first,
  });
}
const summaries = ({ worse, better }) => [worse, better].map((list) => list.map(({ summary }) => summary));
const holds = () => ({});
const always = (violations) => () => ({ violations });
const onlyIf =
  (isBroken, violations = by('a')) =>
  (job) => ({ violations: isBroken(job) ? violations : [] });
const isExtreme = ({ commands }) => commands.length > 1;

describe('a violation', () => {
  test.each([
    ['that is new', holds, always(by('a')), 'load (new, by a)', 'load (by a)'],
    [
      'with a new offender',
      always(by('a')),
      always([...by('a'), ...by('b')]),
      'load (now by b)',
      'load (no longer by b)',
    ],
    [
      'that has grown',
      always(by('a', 20)),
      always(by('a', 30)),
      'load (grown, by a)',
      'load (smaller, by a)',
    ],
    [
      'that takes less bad luck',
      onlyIf(isExtreme),
      always(by('a')),
      'load (likelier, by a)',
      'load (rarer, by a)',
    ],
  ])('%s is worse, and its mend is better', async (_, before, now, worse, better) => {
    const scripts = [routine(1), extreme(2), extreme(3), extreme(4)];
    expect(summaries(await compared(before, now, scripts))).toEqual([[worse], []]);
    expect(summaries(await compared(now, before, scripts))).toEqual([[], [better]]);
  });

  test('that has hardly grown is neither, and costs no further run', async () => {
    const comparison = await compared(always(by('a', 20)), always(by('a', 23)), [routine(1)]);
    expect(comparison).toMatchObject({ worse: [], better: [], complete: true, runs: 2 });
  });

  const waiting = (seconds: number) => ({ seed: 1, commands: [RESTART, { type: 'wait', seconds }] });
  const upTo =
    (most: number, last = 20) =>
    ({ commands: [, { seconds }] }) => ({
      violations: seconds > most ? [] : by('a', seconds === most ? last : 20),
    });
  test.each([
    ['one more scenario of many is no change', upTo(5), []],
    ['unless it is by far the worst', upTo(5, 90), ['load (grown, by a)']],
    ['half as many again are', upTo(6), ['load (likelier, by a)']],
  ])('%s', async (_, now, worse) => {
    expect(summaries(await compared(upTo(4), now, [1, 2, 3, 4, 5, 6].map(waiting)))).toEqual([worse, []]);
  });

  test('by the outsider is measured against those who broke the property before', async () => {
    const scripts = [routine(1), extreme(2)];
    const outsider = onlyIf(isExtreme, by('outsider'));
    const worse = async (before, now) => summaries(await compared(before, now, scripts))[0];
    expect(await worse(onlyIf(isExtreme), outsider)).toEqual([]);
    expect(await worse(holds, outsider)).toEqual(['load (new, by outsider)']);
    expect(await worse(onlyIf(isExtreme), always(by('outsider')))).toEqual(['load (likelier, by outsider)']);
  });

  test('by the outsider is not likelier while the property as a whole is not', async () => {
    const before = (job) => ({
      violations: [...by('a'), ...(upTo(1)(job).violations.length ? by('outsider') : [])],
    });
    const comparison = await compared(before, always(by('outsider')), [1, 2, 3].map(waiting));
    expect(summaries(comparison)).toEqual([[], ['load (no longer by a)']]);
  });

  test('is not the worst by far for what one seed alone measured', async () => {
    const once = (job) => upTo(5, job.seed === 1 ? 90 : 20)(job);
    expect((await compared(upTo(4), once, [1, 2, 3, 4, 5].map(waiting))).worse).toEqual([]);
  });

  test('carries its severity', async () => {
    const { worse } = await compared(holds, always(by('a')), [routine(1)], { severity: 'should' });
    expect(worse).toMatchObject([{ severity: 'should', summary: 'load (new, by a, should)' }]);
  });
});

test('the exact simulation has the last word', async () => {
  const [fastAlone, exactAlone] = [onlyIf(({ isFast }) => isFast), onlyIf(({ isFast }) => !isFast)];
  expect((await compared(holds, fastAlone, [routine(1)])).worse).toEqual([]);
  expect((await compared(holds, exactAlone, [routine(1)], { first: 'exact' })).worse).toHaveLength(1);
});

describe('chance', () => {
  const flaky = (rate: number, salt: number) => onlyIf(({ seed }) => chance(seed, salt) < rate);
  const timesWorse = async (before: number, now: number) => {
    let times = 0;
    for (let seed = 0; seed < 100; seed++) {
      const first = (job) => (job.seed === seed ? always(by('a'))() : flaky(now, 1)(job));
      const second = (job) => (job.seed === seed ? {} : flaky(before, 2)(job));
      times += (await compared(second, first, [routine(seed)])).worse.length;
    }
    return times;
  };

  test.each([0.1, 0.3, 0.5, 0.9])('seldom makes worse what both sides fail at a rate of %d', async (rate) => {
    expect(await timesWorse(rate, rate)).toBeLessThanOrEqual(2);
  });

  test('seldom hides what only one side fails, with two seeds in three', async () => {
    expect(await timesWorse(0, 2 / 3)).toBeGreaterThan(90);
  });
});

describe('a run that does not finish', () => {
  const endless = () => ({ ended: 'event-bound' });
  const dying = () => JSON.parse('{');

  test.each([
    ['of the cluster leaves it unjudged', holds, endless, false],
    ['or dies, too', holds, dying, false],
    ['of the baseline leaves a violation unjudged', endless, always(by('a')), false],
    ['of the baseline does not matter where the cluster holds', endless, holds, true],
  ])('%s', async (_, before, now, complete) => {
    expect(await compared(before, now, [routine(1)])).toMatchObject({ complete, worse: [], better: [] });
  });
});

test('the baseline plays a scenario without the commands whose target it lacks, and an upgrade as a restart', async () => {
  const restart = {
    type: 'restart-apiserver',
    servers: 'rolling',
    graceful: true,
    downSeconds: 1,
    extraFillSeconds: 0,
  };
  const commands = [
    { type: 'restart-clients', client: 'agent' },
    { ...restart, upgrade: true },
  ];
  const jobs = [];
  const script = { seed: 1, commands, upgrade: { from: '1.30', to: '1.31' } };
  await compared((job) => jobs.push(job), holds, [script], { changes: { clients: [{ name: 'agent' }] } });
  expect(jobs.map((job) => [job.commands, job.upgradeTo])).toEqual([[[restart], undefined]]);
});

test('what is new to one shard is old when another saw it on the baseline', async () => {
  const isShard = true;
  const alone = await compared(holds, always(by('a')), [extreme(1)], { isShard });
  const rollouts = ['kubelet', 'kube-scheduler', 'kube-controller-manager'].map((client) => ({
    seed: 2,
    commands: [{ ...RESTART, client }],
  }));
  const shared = await compared(always(by('a')), always(by('a')), rollouts, { isShard });
  const quiet = await compared(holds, holds, [routine(2)], { isShard });
  expect(summaries(joinComparisons([alone, quiet]))).toEqual([['load (new, by a)'], []]);
  expect(summaries(joinComparisons([alone, shared]))).toEqual([[], []]);
});

describe("the drill's figures", () => {
  const outcomes = (changes = {}, client = {}) => ({
    outcomes: {
      apiAwaySeconds: 40,
      caughtUpSeconds: 100,
      peakMemoryBytes: 1,
      memoryLimitBytes: 32,
      clients: [{ client: 'ci', requests: 100, throttled: 1, exits: 0, ...client }],
      ...changes,
    },
  });

  test.each([
    [{ apiAwaySeconds: 60 }, {}, ['the time without an API (40 s → 60 s)']],
    [{ caughtUpSeconds: null }, {}, ['the time to catch up (100 s → never)']],
    [{ peakMemoryBytes: 16 }, {}, ['peak memory, of its limit (3% → 50%)']],
    [{}, { throttled: 70, exits: 1 }, ["ci's refused requests (1% → 70%)", "ci's exits (0 → 1)"]],
    [
      {},
      { waitSeconds: 100, longestWaitSeconds: 3 },
      ["ci's mean wait for a seat (0 s → 1 s)", "ci's longest wait for a seat (0 s → 3 s)"],
    ],
    [
      { apiAwaySeconds: 46, caughtUpSeconds: 120, peakMemoryBytes: 3 },
      { throttled: 4, longestWaitSeconds: 1 },
      [],
    ],
  ])('%j %j', async (changes, client, worse) => {
    const changed = () => outcomes(changes, client);
    expect(summaries(await compared(() => outcomes(), changed, [DRILL]))).toEqual([worse, []]);
    expect((await compared(changed, () => outcomes(), [DRILL])).better).toHaveLength(worse.length);
  });

  test.each([
    ['ci', 'accepted'],
    ['kubelet', 'must'],
  ])('with the lost lease of %s accepted, the exits of ci are %s', async (client, severity) => {
    const name = 'leaders-keep-leases';
    const exits = () => ({ ...outcomes({}, { exits: 1 }), violations: by('ci') });
    const clients = [{ name: 'ci', informers: [{ resource: 'pods' }] }];
    const changes = { clients, accepted: [{ property: name, client }] };
    const { worse } = await compared(() => outcomes(), exits, [DRILL], { name, changes });
    expect(worse.find(({ outcome }) => outcome === 'exits').severity).toBe(severity);
  });

  test('count only if every further seed shows the same', async () => {
    const once = ({ seed }) => outcomes({ caughtUpSeconds: seed === DRILL.seed ? 300 : 100 });
    expect(summaries(await compared(() => outcomes(), once, [DRILL]))).toEqual([[], []]);
  });
});

test('one scenario at several timings counts once', async () => {
  const { offences } = await compared(holds, always(by('a')), [2, 3, 4].map(routine));
  expect(offences[0].now.scenarios).toBe(1);
});
