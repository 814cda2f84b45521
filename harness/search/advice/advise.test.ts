import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { applyPatch } from 'diff';
import { afterAll, expect, test } from 'vitest';
import { PROPERTIES } from '../../../properties/catalog.ts';
import { loadCluster } from '../../config/cluster/load.ts';
import { loadScenario } from '../../config/cluster/scenario-file.ts';
import { packageFile } from '../../io/package-root.ts';
import { replay } from '../replay.ts';
import { IN_THIS_THREAD, type Runner } from '../runner.ts';
import type { Job } from '../simulate.ts';
import { withAdvice } from './advise.ts';

const folder = mkdtempSync(path.join(tmpdir(), 'advice-'));
afterAll(() => rmSync(folder, { recursive: true }));

/** Advice on a stored counterexample, as if a search of two runs had found it. */
async function adviceOnWitness(property: string, alsoJudged: string[] = [], runner = IN_THIS_THREAD) {
  const witness = packageFile('counterexamples', property, 'witness.yaml');
  const scenario = await loadScenario(packageFile('counterexamples', property, 'scenario.json'));
  const properties = PROPERTIES.filter(({ name }) => name === property || alsoJudged.includes(name));
  const replayed = replay(scenario, { properties, narrate: false });
  const counterexample = { scenario, commands: scenario.commands.length, story: { cast: '', steps: [] } };
  const verdicts = replayed.verdicts.map((verdict) =>
    verdict.property === property ? { ...verdict, counterexample } : verdict,
  );
  const found = { ...replayed, verdicts, stats: { ...replayed.stats, runs: 2 } };
  const result = await withAdvice(found, await loadCluster(witness), { properties, runner });
  return {
    found,
    result,
    witness,
    scenario,
    properties,
    advice: result.verdicts.find((verdict) => verdict.property === property)!.advice!,
  };
}

test.each([
  ['bounded-etcd-load', 'Upgrade to Kubernetes 1.31'],
  ['no-retry-storm', "Have agent behave as the cluster's release of client-go does"],
  ['fair-queue-isolation', 'Confine ci to a small priority level'],
  ['eventual-convergence', "Have agent behave as the cluster's release of client-go does"],
])('%s holds once the advice is applied as printed', async (property, title) => {
  const { witness, scenario, properties, advice } = await adviceOnWitness(property);
  const remedy = advice.find((tried) => tried.title === title)!;
  expect(remedy.outcome).toBe('worked');
  expect(advice.map(({ outcome }) => outcome)).toContain('did-not-work');

  const mended = path.join(folder, `${property}.yaml`);
  writeFileSync(mended, applyPatch(readFileSync(witness, 'utf8'), remedy.change) as string);
  const { verdicts } = replay(
    { ...scenario, cluster: await loadCluster(mended) },
    { properties, narrate: false },
  );
  expect(verdicts[0].status).toBe('held');
});

test('a remedy names the properties that break only with it', async () => {
  const { advice } = await adviceOnWitness('bounded-etcd-load', ['retries-desynchronized']);
  expect(advice.find(({ title }) => title.endsWith('1.31'))).toMatchObject({
    outcome: 'worked',
    broke: ['retries-desynchronized'],
  });
});

const dyingOn = (isFatal: (job: Job) => boolean): Runner => ({
  workers: 1,
  simulate: (job, judged) =>
    isFatal(job) ? Promise.reject(new Error('a worker exited')) : IN_THIS_THREAD.simulate(job, judged),
});

test('a worker that dies over a remedy is reported, and the verdicts stand', async () => {
  const runner = dyingOn(() => true);
  const { found, result } = await adviceOnWitness('bounded-etcd-load', [], runner);
  expect(result.verdicts).toEqual(found.verdicts);
  expect(result.notes).toEqual(['The remedies for bounded-etcd-load could not be tried (a worker exited).']);
});

test('a remedy whose search lost a run is left out, and named', async () => {
  const scenario = await loadScenario(packageFile('counterexamples', 'bounded-etcd-load', 'scenario.json'));
  const searching = dyingOn(({ seed }) => seed !== scenario.seed);
  const { advice, result } = await adviceOnWitness('bounded-etcd-load', [], searching);
  expect(advice.map(({ outcome }) => outcome)).not.toContain('worked');
  expect(result.notes).toContainEqual(
    expect.stringMatching(/^The remedy "Upgrade to Kubernetes 1.31" is left out/),
  );
});
