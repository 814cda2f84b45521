import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { SECOND } from '../../../model/kernel/units.ts';
import { parseCluster } from '../../config/cluster/load.ts';
import type { Timeline } from '../../result/story/types.ts';
import { assetsOf, LIVE_RELEASES } from '../servers/testing/servers.ts';
import { liveDrill } from './live-drill.ts';

const cluster = parseCluster({
  kubernetesVersion: '1.37',
  nodes: 3,
  apiServers: { count: 1, terminationGracePeriod: '2s' },
  resources: { pods: { objects: 30, writesPerSecond: 1 } },
  clients: [
    { name: 'poller', replicas: 3, polls: [{ resource: 'pods', resourceVersion: '0', interval: '1s' }] },
  ],
});
const plan = { seed: 1, duration: 8 * SECOND, extraFill: 6 * SECOND, aftermath: 0 };
const outcome = ({ clients }: Timeline, name: string) => clients.find(({ client }) => client === name)!;
const scannedForClients = ({ charts }: Timeline) =>
  charts
    .find(({ id }) => id === 'etcd-scanned')!
    .series.find(({ name }) => name === 'for clients')!
    .values.reduce<number>((sum, value) => sum + (value ?? 0), 0);

// Nothing here rests on how long a step takes, or on how often a loaded machine costs a leader its lease.
describe('a live drill', () => {
  let folder: string;
  beforeEach(() => {
    folder = mkdtempSync(path.join(tmpdir(), 'stampede-drill-'));
    vi.stubEnv('TMPDIR', folder);
  });
  afterEach(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });

  it.each(LIVE_RELEASES)('meets a cold cache on %s as the model predicts', async (release) => {
    const result = await liveDrill(cluster, { ...plan, assets: assetsOf(release) });
    expect(result).toMatchObject({ evidence: 'live', complete: true, command: 'drill' });
    expect(result.kubernetesVersion).toContain(release);
    expect(result.notes!.join(' ')).toMatch(/not on 1\.37.*Scaled to.*prediction is given/);
    for (const timeline of [result.timeline!, result.prediction!]) {
      expect(outcome(timeline, 'kubelet')).toMatchObject({ informers: 9, converged: 9 });
      expect(outcome(timeline, 'kube-scheduler').requests).toBeGreaterThan(0);
      if (release === '1.30') expect(scannedForClients(timeline)).toBeGreaterThan(0);
      else expect(outcome(timeline, 'poller').throttled).toBeGreaterThan(0);
    }
    const statusOf = (name: string) => result.verdicts.find(({ property }) => property === name)!.status;
    expect(statusOf('bounded-etcd-load')).toBe('held');
    expect(statusOf('servers-stay-up')).toBe('held');
    const [measured, predicted] = [result.timeline!.usage!, result.prediction!.usage!];
    expect(predicted.peakBytes / measured.peakBytes).toBeCloseTo(1, 0);
    expect(measured.processorSeconds).toBeGreaterThan(1);
    expect(statusOf('watch-gapless')).toBe('not-exercised');
    expect(readdirSync(folder)).toEqual([]);
  });

  it('kills an apiserver that passes its memory limit', async () => {
    const controller = new AbortController();
    const onTime = () => controller.abort();
    const tight = { ...cluster, apiServers: { memory: '128Mi' } };
    const result = await liveDrill(tight, {
      ...plan,
      assets: assetsOf('1.34'),
      signal: controller.signal,
      onTime,
    });
    expect(result.verdicts.find(({ property }) => property === 'servers-stay-up')).toMatchObject({
      status: 'violated',
      reason: expect.stringContaining('running out of memory'),
    });
  });

  it('keeps what it has when it is interrupted, and leaves nothing behind', async () => {
    const controller = new AbortController();
    const options = { assets: assetsOf('1.34'), signal: controller.signal, onTime: () => controller.abort() };
    const result = await liveDrill(cluster, { ...plan, ...options });
    expect(result.complete).toBe(false);
    expect(result.verdicts.map(({ status }) => status)).not.toContain('held');
    expect(readdirSync(folder)).toEqual([]);
  });
});
