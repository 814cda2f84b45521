/** What a cache that is cold at the start does to `/readyz`, and to the process. */
import { setTimeout as sleep } from 'node:timers/promises';
import { MILLISECOND } from '../../../model/kernel/units.ts';
import { NODE_LEASE_RENEWAL } from '../../../model/versions.ts';
import { isSuccess, type List } from '../../../harness/lab/servers/client.ts';
import { keyPrefix } from '../../../harness/lab/servers/etcd-calls.ts';
import type { Lab } from '../../../harness/lab/servers/lab.ts';
import { waitUntil } from '../../../harness/lab/servers/waiting.ts';
import { show, timed } from '../../figures.ts';
import { kubelets, restartCold, type Fault } from './fault.ts';

const WATCH_MS = 5000;
const HOOK_MS = 90_000;
const COLD_SERVICES_MS = 20_000;

async function showColdWatch(lab: Lab): Promise<void> {
  const { status } = await lab.admin.request('/api/v1/pods?watch=true&resourceVersion=0&timeoutSeconds=2', {
    timeoutMs: WATCH_MS,
  });
  show('status of a watch of pods on the ready server', status, '', { least: 400 });
}

export const readyWhileCold: Fault = {
  release: '1.34',
  nodes: 1,
  pods: 1,
  async show(lab) {
    show(
      'ready, with the cache of pods cold, after',
      (await timed(() => restartCold(lab, 'pods'))).wall,
      's',
    );
    await showColdWatch(lab);
  },
};

export const coldServices: Fault = {
  release: '1.34',
  nodes: 1,
  pods: 1,
  async show({ etcd, apiServer, admin }) {
    const warm = etcd.tap.holdFill(keyPrefix('services'));
    await apiServer.child.stop();
    await apiServer.start(['/version']);
    const { value: exited, wall } = await timed(async () => {
      await sleep(COLD_SERVICES_MS);
      warm();
      await waitUntil(async () => isSuccess(await admin.request('/api/v1/services')), WATCH_MS);
      show('status of a list of services, once warm', (await admin.request('/api/v1/services')).status, '');
      return waitUntil(() => apiServer.child.exit !== null, HOOK_MS - COLD_SERVICES_MS);
    });
    show(`exits of the apiserver, within ${Math.round(wall)} s`, Number(exited), '', { least: 1 });
  },
};

/** The kubelets keep away from an unready server, as behind a balancer. The controller manager does not, as under kubeadm. */
export const hookKeepsOut: Fault = {
  release: '1.34',
  nodes: 10,
  pods: 10,
  apiServerFlags: { 'feature-gates': 'WatchCacheInitializationPostStartHook=true' },
  async show(lab, layout) {
    const fleet = kubelets(lab, layout);
    const manager = lab.startComponent('kube-controller-manager', [
      '--controllers=node-lifecycle-controller',
    ]);
    const isReady = async (): Promise<boolean> => isSuccess(await lab.admin.request('/readyz'));
    const markedNodes = async (): Promise<number> => {
      const { items } = await lab.admin.json<List>('/api/v1/nodes');
      return items.filter(({ status }) => JSON.stringify(status).includes('NodeStatusUnknown')).length;
    };
    for (let round = 0; round < 2; round++) {
      await sleep(NODE_LEASE_RENEWAL / MILLISECOND);
      await Promise.all(fleet.map(({ renewLease }) => renewLease()));
    }
    show('nodes marked not ready before the restart', await markedNodes(), '', { most: 0 });

    lab.etcd.tap.holdFill(keyPrefix('pods'));
    await lab.apiServer.child.stop();
    const { wall } = await timed(async () => {
      await lab.apiServer.start(['/version']);
      await waitUntil(isReady, HOOK_MS);
    });
    show('ready, with the cache of pods cold, after', wall, 's', { least: 50 });
    show('exits of the controller manager', manager.exit === null ? 0 : 1, '');
    show(`nodes marked not ready, of ${fleet.length}`, await markedNodes(), '', { least: 1 });
    await showColdWatch(lab);
  },
};
