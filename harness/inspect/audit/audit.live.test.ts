import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { PROPERTIES } from '../../../properties/catalog.ts';
import { importCluster } from '../../ingest/import/import.ts';
import { withLab } from '../../lab/servers/lab.ts';
import { assetsOf } from '../../lab/servers/testing/servers.ts';
import { audit } from './audit.ts';
import { offenders, verdictOf } from './testing/judged.ts';

const HOT = { name: 'hot-controller', groups: [] };
const SCHEDULER = 'system:kube-scheduler';

test('beside kube-scheduler, a controller that loops hot across a restart is named, and no other', async () => {
  await withLab({ assets: assetsOf('1.34'), auditLog: true, users: [HOT] }, async (lab) => {
    const judge = (serverLogs?: string[]) => audit([lab.auditLog!], { properties: PROPERTIES, serverLogs });
    const scheduler = async () =>
      (await judge()).timeline?.clients.find(({ client }) => client === SCHEDULER);
    lab.startComponent('kube-scheduler', ['--leader-elect=false']);
    const client = lab.connect(HOT);
    let running = true;
    const controller = (async () => {
      while (running) {
        const watch = client.watch('/api/v1/pods?watch=true&timeoutSeconds=5');
        if ((await watch.answer).status === 200) await watch.ended;
        else await sleep(10);
      }
    })();
    await expect.poll(async () => (await scheduler())?.informers, { interval: 1000 }).toBeGreaterThan(10);

    const release = lab.etcd.tap.holdFill('/registry/pods/');
    await lab.apiServer.restart({ waitFor: '/livez' });
    await expect.poll(async () => (await scheduler())?.throttled, { interval: 1000 }).toBeGreaterThan(5);
    release();
    running = false;
    await controller;

    const result = await judge([lab.apiServer.child.logFile]);
    expect(verdictOf(result, 'no-retry-storm').offenders).toEqual([HOT.name]);
    expect(verdictOf(result, 'retry-after-honored').offenders).toEqual([HOT.name]);
    const must = result.verdicts.filter(({ severity }) => severity === 'must');
    expect(new Set(Object.values(offenders({ ...result, verdicts: must })).flat())).toEqual(
      new Set([HOT.name]),
    );
    expect(result.timeline?.recovery.map(({ text }) => text)).toEqual(
      expect.arrayContaining(['down', 'up', 'pods cache cold']),
    );

    const { cluster } = await importCluster([lab.auditLog!]);
    expect(cluster.clients).toContainEqual({
      name: HOT.name,
      user: HOT.name,
      informers: [{ resource: 'pods' }],
    });
  });
});
