import { describe, expect, test } from 'vitest';
import { likelihoodOf } from '../../properties/scenarios/likelihood.ts';
import { parseCluster } from '../config/cluster/load.ts';
import { parseScenario, printScenario } from '../config/cluster/scenario-file.ts';
import { withRelease } from '../config/cluster/vary.ts';
import { goOrNoGo } from '../report/decision.ts';
import { renderMarkdown } from '../report/report.ts';
import { answerOf } from '../report/wording.ts';
import { seriesOf } from './plan.ts';
import { replay } from './replay.ts';
import { IN_THIS_THREAD } from './runner.ts';
import { search } from './search.ts';
import { selectProperties } from './select.ts';
import { herd, SPIKE } from './testing/clusters.ts';

const properties = selectProperties(['bounded-etcd-load', 'watch-gapless']);
const options = { runs: 8, properties };
const found = await search(herd(), options);
const [spike, gapless] = found.verdicts;
const fixedRuns = found.stats.fixedRuns!;
const violates = (scenario) =>
  replay(scenario, { properties, narrate: false }).verdicts[0].status === 'violated';
const runnerThat = (simulate) => ({ workers: 1, simulate });

describe('a search', () => {
  test('goes on for other properties after a violation', () => {
    expect(spike).toMatchObject({ status: 'violated', offenders: ['kubelet'] });
    expect(gapless.status).toBe('held');
    expect(found).toMatchObject({
      complete: true,
      evidence: 'recorded',
      stats: { runs: fixedRuns + 8, fullSizeRuns: fixedRuns + 8 },
    });
  });

  test('leaves a counterexample that needs every command and every node, and holds on 1.37', () => {
    const { scenario } = spike.counterexample!;
    expect(violates(scenario)).toBe(true);
    expect(scenario.commands.length).toBeLessThanOrEqual(3);
    const shorter = scenario.commands.map((_, index) => scenario.commands.toSpliced(index, 1));
    expect(shorter.filter((commands) => violates({ ...scenario, commands }))).toEqual([]);
    expect(scenario.cluster.nodes).toBeLessThanOrEqual(11);
    expect(violates({ ...scenario, cluster: withRelease(scenario.cluster, '1.37') })).toBe(false);
    expect(spike.worst!.measured).toBeGreaterThan(11);
  });

  test("tells the violation at the cluster's own size, with how likely it is and whose", () => {
    const { scenario, story } = spike.fullSize!;
    expect(scenario.cluster).toEqual(herd());
    expect(story.cast).toMatch(/^16 nodes/);
    expect(spike.likelihood).toBe(likelihoodOf(scenario.commands));
    const { reason, likelihood, owner } = replay(scenario, { properties }).verdicts[0];
    expect([spike.reason, spike.likelihood, spike.owner]).toEqual([reason, likelihood, owner]);
  });

  test('plays the same fixed set on every seed', async () => {
    const other = await search(herd(), { properties, runs: 0, seed: 99 });
    expect(other.stats).toMatchObject({ runs: fixedRuns, fixedRuns });
    expect(other.verdicts[0].fullSize).toEqual(spike.fullSize);
  });

  test('still reports what the cluster file accepts', async () => {
    const accepted = [{ property: 'bounded-etcd-load', client: 'kubelet', reason: 'upgrading soon' }];
    const { verdicts } = await search(herd({ accepted }), { properties, runs: 0 });
    expect(verdicts[0]).toMatchObject({ status: 'violated', accepted: 'upgrading soon' });
    expect(verdicts[0].counterexample!.scenario.commands).toEqual(spike.counterexample!.scenario.commands);
  });

  test('that is interrupted keeps what it found, and says so', async () => {
    const controller = new AbortController();
    const onProgress = ({ shrinking }) => shrinking.length > 0 && controller.abort();
    const result = await search(herd(), { properties, runs: 1e6, signal: controller.signal, onProgress });
    expect(result.complete).toBe(false);
    expect(result.notes![0]).toMatch(/^Interrupted after/);
    expect(violates(result.verdicts[0].counterexample!.scenario)).toBe(true);
  });

  test('that runs out of time still plays the fixed set, and counts only the runs that it made', async () => {
    const result = await search(herd(), { properties: [], runs: 1e6, seconds: 0 });
    expect(result).toMatchObject({
      complete: true,
      notes: [`The time ran out after ${fixedRuns} runs.`],
      stats: { runs: fixedRuns },
    });
  });
});

describe('a run that does not finish never counts as held', () => {
  test('when its worker dies', async () => {
    const runner = runnerThat(() => Promise.reject(new Error('worker exited with code: 1')));
    const result = await search(herd(), { properties, runs: 3, runner });
    expect(result).toMatchObject({ complete: false, stats: { runs: 0, unfinishedRuns: fixedRuns + 3 } });
    expect(result.notes![0]).toMatch(/^\d+ runs died \(worker exited with code: 1\).* run 0: /);
    expect(result.verdicts.map(({ status }) => status)).toEqual(['not-exercised', 'not-exercised']);
  });

  test('when it reaches the bound on events', async () => {
    const runner = runnerThat((job, judged) => IN_THIS_THREAD.simulate({ ...job, maxEvents: 50 }, judged));
    const result = await search(herd(), { properties, runs: 3, runner });
    expect(result).toMatchObject({ complete: false, stats: { runs: 0, unfinishedRuns: fixedRuns + 3 } });
    expect(result.verdicts.map(({ status }) => status)).not.toContain('held');
    expect(replay(SPIKE, { maxEvents: 50 }).complete).toBe(false);
  });
});

test('shrinking does not keep a violation that the rest of the run takes back', async () => {
  // Violated from the start until a server goes down; and for good once two have.
  const monitor = () => {
    let downs = 0;
    const violation = {
      at: Number.MAX_SAFE_INTEGER,
      offender: 'x',
      reason: 'r',
      measured: 1,
      budget: 0,
      unit: '',
    };
    return {
      on: { server: ({ state }) => (downs += Number(state === 'down')) },
      finish: (now) => ({ exercised: true, violations: downs >= 2 || now < 20e6 ? [violation] : [] }),
    };
  };
  const fickle = { name: 'fickle', severity: 'must', statement: '', needs: [], monitor };
  const { verdicts } = await search(herd({ nodes: 1, commands: { only: ['restart-apiserver', 'delete'] } }), {
    properties: [fickle],
    runs: 12,
  });
  const { commands } = verdicts[0].counterexample!.scenario;
  expect(commands.filter(({ type }) => type === 'restart-apiserver')).toHaveLength(2);
});

test('an upgrade is drilled from each release to the next, and a step that fails can be replayed', async () => {
  const steps = [];
  const runner = runnerThat((job, judged) => {
    if (job.upgradeTo) steps.push(`${job.cluster.kubernetesVersion} to ${job.upgradeTo}`);
    return IN_THIS_THREAD.simulate(job, judged);
  });
  const monitor = () => {
    const violations = [];
    const violation = { at: 0, offender: 'x', reason: 'upgraded', measured: 1, budget: 0, unit: '' };
    return {
      on: { fault: ({ command }) => command.upgrade && violations.push(violation) },
      finish: () => ({ exercised: true, violations }),
    };
  };
  const cluster = herd({ kubernetesVersion: '1.33', nodes: 1, commands: { only: ['compact'] } });
  const stays = { name: 'stays', severity: 'must', statement: '', needs: [], monitor };
  const upgrade = { upgradedFrom: '1.31', runs: 0, runner, properties: [stays] };
  const { verdicts } = await search(cluster, upgrade);
  expect([...new Set(steps)]).toEqual(['1.31 to 1.32', '1.32 to 1.33']);
  const { scenario } = verdicts[0].fullSize!;
  expect(scenario).toMatchObject({ cluster: { kubernetesVersion: '1.31' }, upgradeTo: '1.32' });
  expect(replay(scenario, upgrade).verdicts[0].reason).toBe(verdicts[0].reason);
});

test('what the drill shows only after minutes is found, and its counterexample lasts as long', async () => {
  const violation = { at: 500e6, offender: 'x', reason: 'late', measured: 1, budget: 0, unit: '' };
  const monitor = () => ({
    on: {},
    finish: (now) => ({ exercised: true, violations: now > 500e6 ? [violation] : [] }),
  });
  const late = [{ name: 'late', severity: 'must', statement: '', needs: [], monitor }];
  const { verdicts } = await search(herd({ nodes: 1 }), { properties: late, runs: 0 });
  const saved = parseScenario(JSON.parse(printScenario(verdicts[0].counterexample!.scenario)));
  expect(replay(saved, { properties: late }).verdicts[0].status).toBe('violated');
});

describe('an exhaustive search', () => {
  test('finds the spike, and says what it covered', async () => {
    const result = await search(herd(), { properties, exhaustive: 2 });
    expect(result.stats).toMatchObject({ runs: 13, fullSizeRuns: 13 });
    expect(result.verdicts[0].counterexample!.commands).toBe(2);
    expect(result.notes![0]).toMatch(
      /all 13 sequences of up to 2 commands.* over these 3: kill.*; wait 10 s/,
    );
  });

  test('does not claim to have covered a run that was lost', async () => {
    const runner = runnerThat((job, judged) =>
      job.commands.length > 0 ? Promise.reject(new Error('gone')) : IN_THIS_THREAD.simulate(job, judged),
    );
    const { notes } = await search(herd(), { properties, exhaustive: 1, runner });
    expect(notes).toEqual([expect.stringMatching(/^3 runs died/)]);
  });

  test('refuses a depth that would take days', async () => {
    await expect(search(herd({ commands: {} }), { exhaustive: 8 })).rejects.toThrow(
      /--exhaustive 8 is .* days of work/,
    );
  });
});

test.each([1, 3, 4, 20, 500])('%i shards have every series once, and share those that recur', (count) => {
  const shards = Array.from({ length: count }, (_, at) => [
    ...seriesOf({ seriesCount: 4001 }, { index: at + 1, count }),
  ]);
  expect(shards.flat().sort((a, b) => a - b)).toEqual(Array.from({ length: 4001 }, (_, index) => index));
  const most = Math.max(...shards.map((series) => series.filter((index) => index % 20 === 0).length));
  expect(most).toBeLessThanOrEqual(1.2 * (201 / count) + 10);
});

test('a go names the faults that the file leaves out, a restart first', async () => {
  const cluster = herd({ commands: { only: ['restart-clients'] } });
  const result = await search(cluster, { runs: 0, properties: selectProperties(['watch-gapless']) });
  expect(goOrNoGo(result, answerOf(result))).toMatch(
    /^Go for .*, but for .* leaves out: restart-apiserver, /,
  );
});

test("a provider's restart is told as a rolling one", async () => {
  const commands = { only: ['restart-apiserver'] };
  const cluster = parseCluster({ kubernetesVersion: '1.34', provider: 'eks', nodes: 1, commands });
  const result = await search(cluster, { runs: 0, properties: selectProperties(['watch-gapless']) });
  expect(renderMarkdown(result)).toContain('A restart of each apiserver in turn');
  expect(renderMarkdown(found)).toContain('A restart of all apiservers');
});

test('a finding is as likely as its smallest case, if that fails at full size too', async () => {
  const slow = ({ extraFillSeconds }) => extraFillSeconds > 10 || extraFillSeconds === 0;
  const runner = runnerThat(async (job, judged) => {
    const outcome = await IN_THIS_THREAD.simulate(job, judged);
    const fails = !job.minDuration && job.commands.some(slow);
    const violations = fails
      ? [{ at: 0, offender: 'kubelet', measured: 1, budget: 0, unit: '', reason: '' }]
      : [];
    return { ...outcome, findings: [{ exercised: true, violations }] };
  });
  const cluster = herd({ nodes: 2, commands: { only: ['restart-apiserver'] } });
  const { verdicts } = await search(cluster, { runs: 0, properties: properties.slice(0, 1), runner });
  expect(verdicts[0]).toMatchObject({ likelihood: 'routine', fullSize: { breach: { measured: 1 } } });
});
