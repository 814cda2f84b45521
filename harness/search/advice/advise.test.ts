import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { applyPatch } from 'diff';
import { afterAll, describe, expect, test } from 'vitest';
import { rarityOf } from '../../../properties/scenarios/likelihood.ts';
import { loadCluster } from '../../config/cluster/load.ts';
import { resolveCluster } from '../../config/cluster/resolve.ts';
import { loadScenario } from '../../config/cluster/scenario-file.ts';
import { packageFile } from '../../io/package-root.ts';
import { violated } from '../../report/testing/results.ts';
import { ADVICE_EVENTS } from '../defaults.ts';
import { replay } from '../replay.ts';
import { IN_THIS_THREAD, type Runner } from '../runner.ts';
import { selectProperties } from '../select.ts';
import type { Job } from '../simulate.ts';
import { herd } from '../testing/clusters.ts';
import { withAdvice } from './advise.ts';
import { candidatesFor } from './candidates.ts';
import { changeOf } from './file-change.ts';

const [FULL_SIZE_SEED, SMALLEST_SEED] = [2, 3];
const UPGRADE = 'Upgrade to Kubernetes 1.31';
const isOfFixedSet = ({ seed }: Job) => seed !== FULL_SIZE_SEED && seed !== SMALLEST_SEED;

const folder = mkdtempSync(path.join(tmpdir(), 'advice-'));
afterAll(() => rmSync(folder, { recursive: true }));

/** Advice on a stored counterexample, as if a search had found it. Its smallest case has a seed of its own. */
async function adviceOnWitness(property: string, { runner = IN_THIS_THREAD, also = [], fields = {} } = {}) {
  const witness = packageFile('counterexamples', property, 'witness.yaml');
  const cluster = await loadCluster(witness);
  const stored = await loadScenario(packageFile('counterexamples', property, 'scenario.json'));
  const scenario = { ...stored, cluster, seed: FULL_SIZE_SEED };
  const properties = [...selectProperties([property]), ...also];
  const replayed = replay(scenario, { properties, narrate: false });
  expect(replayed.verdicts[0].status).toBe('violated');
  const fullSize = { scenario, commands: scenario.commands.length, story: { cast: '', steps: [] } };
  const counterexample = { ...fullSize, scenario: { ...stored, seed: SMALLEST_SEED } };
  const verdicts = replayed.verdicts.with(0, { ...replayed.verdicts[0], fullSize, counterexample });
  const found = { ...replayed, verdicts, stats: { ...replayed.stats, fixedRuns: 1 }, ...fields };
  const result = await withAdvice(found, cluster, { properties, runner });
  return { found, result, witness, scenario, properties, advice: result.verdicts[0].advice! };
}

test.each([
  ['bounded-etcd-load', UPGRADE],
  ['no-retry-storm', "Have agent behave as the cluster's release of client-go does"],
  ['eventual-convergence', "Have agent behave as the cluster's release of client-go does"],
])('%s holds once the advice is applied as printed', async (property, title) => {
  const { witness, scenario, properties, advice } = await adviceOnWitness(property);
  const remedy = advice.find((tried) => tried.title === title)!;
  expect(remedy.outcome).toBe('worked');

  const mended = path.join(folder, `${property}.yaml`);
  writeFileSync(mended, applyPatch(readFileSync(witness, 'utf8'), remedy.change) as string);
  const { verdicts } = replay(
    { ...scenario, cluster: await loadCluster(mended) },
    { properties, narrate: false },
  );
  expect(verdicts[0].status).toBe('held');
});

// The fixed set's floods are too costly to play here for each remedy.
test('a level whose one queue a flood fills is mended by the patch that gives it more', async () => {
  const [witness, stored] = ['witness.yaml', 'scenario.json'].map((name) =>
    packageFile('counterexamples', 'fair-queue-isolation', name),
  );
  const cluster = await loadCluster(witness);
  const given = { cluster, setup: resolveCluster(cluster).setup, offenders: ['ci'] };
  const [{ title, apply }] = candidatesFor('fair-queue-isolation', given, ['queues']);
  expect(title).toBe('Give the priority level tenants 64 queues');

  const mended = path.join(folder, 'queues.yaml');
  writeFileSync(mended, applyPatch(readFileSync(witness, 'utf8'), changeOf(cluster, apply)) as string);
  const scenario = { ...(await loadScenario(stored)), cluster: await loadCluster(mended) };
  const properties = selectProperties(['fair-queue-isolation']);
  expect(replay(scenario, { properties, narrate: false }).verdicts[0].status).toBe('held');
});

/** Stands for the model: what is found on the cluster as it is, and what `isViolated` says with a remedy. */
const finding = (isViolated: (property: string, job: Job) => boolean): Runner => ({
  workers: 1,
  async simulate(job, judged) {
    if (job.narrate) return IN_THIS_THREAD.simulate(job, judged);
    const violation = { at: 0, offender: 'kubelet', reason: '', measured: 12, budget: 10, unit: 'copies' };
    const findings = judged.map(({ name }) => ({
      exercised: true,
      violations: isViolated(name, job) ? [violation] : [],
    }));
    return { findings, signs: [], events: 1, now: 0, ended: 'settled' };
  },
});

async function upgradeWhen(isViolated, options = {}) {
  const { advice } = await adviceOnWitness('bounded-etcd-load', { runner: finding(isViolated), ...options });
  return advice.find(({ title }) => title === UPGRADE);
}

test.each([
  ['the violation at full size', ({ seed }) => seed === FULL_SIZE_SEED, ''],
  ['the smallest case', ({ seed }) => seed === SMALLEST_SEED, ' in the smallest case, at full size'],
  ['the fixed set', (job) => isOfFixedSet(job) && job.commands.length > 1, ' in another scenario'],
])('a remedy did not work if it fails %s', async (_, fails, where) => {
  const sizes = new Set();
  const remedy = await upgradeWhen((_, job) => sizes.add(job.cluster.nodes) && fails(job));
  expect(remedy).toMatchObject({ outcome: 'did-not-work', after: `12 copies (budget 10)${where}` });
  expect([...sizes]).toEqual([
    (await loadCluster(packageFile('counterexamples/bounded-etcd-load/witness.yaml'))).nodes,
  ]);
});

test.each([
  ['watches-resume', 'worked'],
  ['watch-gapless', 'broke-another'],
])('a remedy names %s when that breaks only with it, and is marked %s', async (other, outcome) => {
  const remedy = await upgradeWhen((name) => name === other, { also: selectProperties([other]) });
  expect(remedy).toMatchObject({ outcome, broke: [other] });
});

test('a shard does not blame a remedy for what another shard finds without it', async () => {
  const options = { also: selectProperties(['watch-gapless']), fields: { shard: { index: 1, count: 2 } } };
  const remedy = await upgradeWhen((name) => name === 'watch-gapless', options);
  expect([remedy.outcome, remedy.broke]).toEqual(['worked', undefined]);
});

describe('the actions', () => {
  const actionsWhen = async (isViolated, options = {}) =>
    (await adviceOnWitness('bounded-etcd-load', { runner: finding(isViolated), ...options })).result.actions;
  const isUpgraded = ({ cluster }) => cluster.kubernetesVersion !== '1.30';
  const isConfined = ({ cluster }) => JSON.stringify(cluster.manifests ?? []).includes('FlowSchema');
  const titlesOf = ({ steps }) => steps.map(({ title }) => title);

  test('take an upgrade only when nothing else helps', async () => {
    expect(titlesOf(await actionsWhen((_, job) => !isUpgraded(job) && !isConfined(job)))).toEqual([
      expect.stringMatching(/^Confine kubelet[^;]*$/),
    ]);
    expect(titlesOf(await actionsWhen((_, job) => !isUpgraded(job)))).toEqual([UPGRADE]);
  });

  test('join remedies that help only together, in one patch', async () => {
    const actions = await actionsWhen((_, job) => !isUpgraded(job) || !isConfined(job));
    expect(titlesOf(actions)).toEqual([
      expect.stringMatching(/^Confine kubelet[^;]*; Upgrade to Kubernetes 1.31$/),
    ]);
    expect(actions.change).toMatch(/\+kubernetesVersion[^]*FlowSchema/);
  });

  test('are chosen again when the fixed set defeats the first choice', async () => {
    const fails = (_, job) =>
      !isUpgraded(job) && (!isConfined(job) || (isOfFixedSet(job) && job.commands.length > 1));
    expect(titlesOf(await actionsWhen(fails))).toEqual([UPGRADE]);
  });

  test('are chosen again when the first choice breaks another must', async () => {
    const fails = (name, job) =>
      name === 'watch-gapless' ? isConfined(job) : !isUpgraded(job) && !isConfined(job);
    expect(titlesOf(await actionsWhen(fails, { also: selectProperties(['watch-gapless']) }))).toEqual([
      UPGRADE,
    ]);
  });

  test('leave out a step whose finding a later one clears too', async () => {
    const { found, witness, properties } = await adviceOnWitness('bounded-etcd-load', {
      runner: finding(() => true),
      also: selectProperties(['no-seat-starvation']),
    });
    const verdicts = [found.verdicts[0], { ...found.verdicts[0], property: 'no-seat-starvation' }];
    const runner = finding(
      (name, job) => !isUpgraded(job) && (name !== 'bounded-etcd-load' || !isConfined(job)),
    );
    const { actions } = await withAdvice({ ...found, verdicts }, await loadCluster(witness), {
      properties,
      runner,
    });
    expect(actions.steps).toMatchObject([
      { title: UPGRADE, effects: [{ property: 'bounded-etcd-load' }, { property: 'no-seat-starvation' }] },
    ]);
  });

  test('that leave a finding to rarer scenarios are offered, and say so', async () => {
    const { found, witness, properties, scenario } = await adviceOnWitness('bounded-etcd-load', {
      runner: finding(() => true),
    });
    const routine = { ...scenario, commands: [{ type: 'restart-clients', client: 'kubelet' }] };
    const verdicts = [
      { ...found.verdicts[0], fullSize: { ...found.verdicts[0].fullSize, scenario: routine } },
    ];
    const runner = finding((_, job) => !isUpgraded(job) || (isOfFixedSet(job) && rarityOf(job.commands) > 2));
    const { actions } = await withAdvice({ ...found, verdicts }, await loadCluster(witness), {
      properties,
      runner,
    });
    expect(titlesOf(actions)).toEqual([UPGRADE]);
    expect(actions.remaining).toEqual([{ property: 'bounded-etcd-load', likelihood: 'extreme' }]);
  });

  test('that leave it as likely are not', async () => {
    expect(await actionsWhen((_, job) => !isUpgraded(job) || isOfFixedSet(job))).toBeUndefined();
  });

  test('are absent when nothing helps', async () => {
    expect(await actionsWhen(() => true)).toBeUndefined();
  });
});

test('past its bound, advice names the remedies that it has not played alone', async () => {
  const { simulate } = finding(() => false);
  const costly = {
    workers: 1,
    simulate: async (...run) => ({ ...(await simulate(...run)), events: ADVICE_EVENTS }),
  };
  const { advice, result } = await adviceOnWitness('bounded-etcd-load', { runner: costly });
  expect(advice).toMatchObject([{ outcome: 'worked', title: result.actions.steps[0].title }]);
  expect(result.notes).toEqual([expect.stringMatching(/^To bound the time.*"Confine kubelet.* and 2 more/)]);
});

test('only remedies for what played a part in the run are tried', () => {
  const given = { cluster: herd(), setup: resolveCluster(herd()).setup, offenders: ['kubelet'] };
  const titles = (...signs) =>
    candidatesFor('heartbeats-survive', given, signs)
      .map(({ title }) => title)
      .join();
  expect(titles()).toMatch(/Confine kubelet.*Upgrade to Kubernetes/);
  expect(titles()).not.toMatch(/seats|election/);
  expect(titles('queues')).toMatch(/Raise the seats.*cores/);
  expect(titles('election')).toMatch(/election/);
});

test('a consequence gets no advice of its own', async () => {
  const { found, witness, properties } = await adviceOnWitness('bounded-etcd-load', {
    runner: finding(() => false),
  });
  const [spike] = found.verdicts;
  const verdicts = [{ ...spike, cause: 'root' }, violated('root')];
  const options = { properties, runner: IN_THIS_THREAD };
  expect((await withAdvice({ ...found, verdicts }, await loadCluster(witness), options)).verdicts).toEqual(
    verdicts,
  );
});

const dyingOn = (isFatal: (job: Job) => boolean): Runner => ({
  workers: 1,
  simulate: (job, judged) =>
    isFatal(job) ? Promise.reject(new Error('a worker exited')) : IN_THIS_THREAD.simulate(job, judged),
});

test('a worker that dies over a remedy is reported, and the verdicts stand', async () => {
  const runner = dyingOn(() => true);
  const { found, result } = await adviceOnWitness('bounded-etcd-load', { runner });
  expect(result.verdicts).toEqual(found.verdicts);
  expect(result.notes).toEqual(['The remedies for bounded-etcd-load could not be tried (a worker exited).']);
});

test('a remedy whose search lost a run is left out, and named', async () => {
  const { advice, result } = await adviceOnWitness('bounded-etcd-load', { runner: dyingOn(isOfFixedSet) });
  expect(advice.map(({ outcome }) => outcome)).not.toContain('worked');
  expect(result.notes).toContainEqual(
    expect.stringMatching(/^The remedy "Upgrade to Kubernetes 1.31" is left out/),
  );
});
