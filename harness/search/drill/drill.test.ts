import { expect, test } from 'vitest';
import { SECOND } from '../../../model/kernel/units.ts';
import { parseCluster } from '../../config/cluster/load.ts';
import { parseScenario, printScenario } from '../../config/cluster/scenario-file.ts';
import type { Result } from '../../result/result.ts';
import { replay } from '../replay.ts';
import { drill } from './drill.ts';

const clusterOn = (kubernetesVersion: string, clients: object[] = []) =>
  parseCluster({ kubernetesVersion, nodes: 4, clients });
const plan = { seed: 1, duration: 40 * SECOND };
const timesOf = ({ timeline }: Result, text: RegExp) =>
  timeline!.recovery.filter((entry) => text.test(entry.text)).map(({ at }) => at);

test('restarts every server at once after a steady state, and keeps four kinds of evidence', async () => {
  const result = await drill(clusterOn('1.37'), { ...plan, duration: 240 * SECOND });
  const { charts, clients, convergedAfter } = result.timeline!;
  expect(result).toMatchObject({
    command: 'drill',
    complete: true,
    stats: { runs: 1, simulatedSeconds: 240 },
  });
  const [down, warm, ready] = [/^down/, /^pods cache warm/, /^ready/].map((text) => timesOf(result, text));
  expect([down.length, new Set(down).size, warm.length, ready.length]).toEqual([3, 1, 3, 3]);
  expect(down[0]).toBeGreaterThanOrEqual(60);
  expect(Math.min(...ready)).toBeGreaterThanOrEqual(Math.min(...warm));
  expect(charts.map(({ id }) => id)).toEqual(
    expect.arrayContaining([
      'etcd-requests',
      'etcd-scanned',
      'etcd-latency',
      'read-rate',
      'read-latency',
      'throttled',
      'retries',
    ]),
  );
  const kubelet = clients.find(({ client }) => client === 'kubelet')!;
  expect(kubelet.retries).toBeGreaterThan(0);
  expect(kubelet.converged).toBe(kubelet.informers);
  expect(convergedAfter).toBeGreaterThan(0);
});

test('an upgrade rolls, brings the new release, and leaves a counterexample that replays', async () => {
  const slow = { ...plan, extraFill: 5 * SECOND };
  const readiness = ({ verdicts }: Result) =>
    verdicts.find(({ property }) => property === 'ready-means-warm')!;
  const upgraded = await drill(clusterOn('1.30'), { ...slow, upgradeTo: '1.31' });
  const [down, ready] = [timesOf(upgraded, /^down/), timesOf(upgraded, /^ready/)];
  expect([down[1] >= ready[0], down[2] >= ready[1]]).toEqual([true, true]);
  expect(readiness(upgraded).status).toBe('held');
  expect(upgraded.notes).toEqual(['Each apiserver comes back as 1.31. Clients keep their release.']);

  const { status, reason, counterexample } = readiness(
    await drill(clusterOn('1.31'), { ...slow, upgradeTo: '1.30' }),
  );
  expect(status).toBe('violated');
  const saved = parseScenario(JSON.parse(printScenario(counterexample!.scenario)));
  expect(readiness(replay(saved))).toMatchObject({ status, reason });
});

test('an interrupted drill is partial, and nothing in it counts as held', async () => {
  const result = await drill(clusterOn('1.37'), { ...plan, signal: AbortSignal.abort() });
  expect(result.complete).toBe(false);
  expect(result.notes?.join()).toMatch(/interrupted/i);
  expect(result.verdicts.filter(({ status }) => status === 'held')).toEqual([]);
});

test('an upgrade that skips releases says so', async () => {
  const { notes } = await drill(clusterOn('1.34'), { ...plan, upgradeTo: '1.37' });
  expect(notes?.[1]).toMatch(/^This skips 1\.35 and 1\.36\./);
});
