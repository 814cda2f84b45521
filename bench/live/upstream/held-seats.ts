import { setTimeout as sleep } from 'node:timers/promises';
import { show } from '../../figures.ts';
import { kubelets, restartCold, type Fault } from './fault.ts';

const RENEWALS = 20;
/** For the watches to arrive. */
const SETTLE_MS = 3000;

/** Each kubelet watches its own node, in the level that also renews its lease. */
export const heldSeats: Fault = {
  release: '1.30',
  nodes: 600,
  pods: 1,
  async show(lab, layout) {
    await restartCold(lab, 'nodes');
    const fleet = kubelets(lab, layout);
    const refusedRenewals = async (): Promise<number> => {
      const answers = await Promise.all(fleet.slice(0, RENEWALS).map(({ renewLease }) => renewLease()));
      return answers.filter(({ status }) => status === 429).length;
    };
    show(`renewals refused with no watch waiting, of ${RENEWALS}`, await refusedRenewals(), '', { most: 0 });

    const version = await lab.etcd.revision();
    for (const { node, request } of fleet)
      void request(`/api/v1/nodes?watch=true&fieldSelector=metadata.name=${node}&resourceVersion=${version}`);
    await sleep(SETTLE_MS);
    const { body } = await lab.admin.request('/metrics');
    const seats = /current_executing_seats\{.*priority_level="node-high"\} (\d+)/.exec(body)?.[1];
    show('seats of node-high in use', Number(seats), '');
    show(`renewals refused behind the watches, of ${RENEWALS}`, await refusedRenewals(), '', { least: 1 });
  },
};
