/** Lists that etcd answers in place of the cache, and one that the cache should have left to it. */
import { isSuccess, type Answer, type List } from '../../../harness/lab/servers/client.ts';
import { keyPrefix } from '../../../harness/lab/servers/etcd-calls.ts';
import type { Lab } from '../../../harness/lab/servers/lab.ts';
import { DEFAULT_BUDGETS } from '../../../properties/budgets.ts';
import { show } from '../../figures.ts';
import { kubelets, restartCold, type Fault, type Kubelet } from './fault.ts';

const FLEET = { nodes: 30, pods: 900 };

async function showCopies(
  lab: Lab,
  fleet: Kubelet[],
  list: (kubelet: Kubelet) => Promise<Answer>,
): Promise<void> {
  const { tap } = lab.etcd;
  const since = tap.calls.length;
  const answers: Answer[] = [];
  for (const kubelet of fleet) answers.push(await list(kubelet));
  show(`lists served, of ${answers.length}`, answers.filter(isSuccess).length, '');
  show('copies of the pods that etcd sent', tap.keysServed(keyPrefix('pods'), since) / FLEET.pods, '', {
    least: DEFAULT_BUDGETS.etcdCopies,
  });
}

export const coldLists: Fault = {
  release: '1.30',
  ...FLEET,
  async show(lab, layout) {
    await restartCold(lab, 'pods');
    await showCopies(lab, kubelets(lab, layout), ({ node, request }) =>
      request(`/api/v1/pods?fieldSelector=spec.nodeName=${node}&resourceVersion=0&limit=500`),
    );
  },
};

export const consistentLists: Fault = {
  release: '1.30',
  ...FLEET,
  show: (lab, layout) => showCopies(lab, kubelets(lab, layout), ({ request }) => request('/api/v1/pods')),
};

/** A stalled watch of etcd stands for lost packets, or a member that is being defragmented. */
export const laggingCache: Fault = {
  release: '1.34',
  ...FLEET,
  nodes: 12,
  async show(lab, layout) {
    lab.etcd.tap.stallWatches(keyPrefix('pods'));
    const fleet = kubelets(lab, layout);
    // Any write moves etcd past the cache.
    await fleet[0].renewLease();
    await showCopies(lab, fleet, ({ request }) => request('/api/v1/pods'));
  },
};

/** A stalled watch of etcd stands for the server that is cut off, and a consistent list for any other. */
export const staleList: Fault = {
  release: '1.34',
  nodes: 1,
  pods: 1,
  async show(lab) {
    const list = (query: string): Promise<List> => lab.admin.json<List>(`/api/v1/pods?${query}`);
    const [{ metadata }] = (await list('')).items;
    lab.etcd.tap.stallWatches(keyPrefix('pods'));
    await lab.admin.json(
      `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}?gracePeriodSeconds=0`,
      {
        method: 'DELETE',
      },
    );
    const [before, after] = [await list(''), await list('resourceVersion=0&limit=500')];
    show('pods in a consistent list after the delete', before.items.length, '', { most: 0 });
    show('pods in the next list, at version 0', after.items.length, '', { least: 1 });
    const behind = Number(before.metadata.resourceVersion) - Number(after.metadata.resourceVersion);
    show('revisions that it went back', behind, '', { least: 1 });
  },
};
