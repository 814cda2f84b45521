import { nodeName } from '../../../model/objects/select.ts';
import { LEASES } from '../../../harness/config/cluster/built-in-resources.ts';
import { kindOf } from '../../../harness/lab/drill/kinds.ts';
import type { Layout } from '../../../harness/lab/drill/layout.ts';
import type { Answer, RequestOptions } from '../../../harness/lab/servers/client.ts';
import { keyPrefix } from '../../../harness/lab/servers/etcd-calls.ts';
import type { Flags } from '../../../harness/lab/servers/flags.ts';
import type { Lab } from '../../../harness/lab/servers/lab.ts';
import type { Undo } from '../../../harness/lab/servers/tap.ts';

/** One section of docs/evidence/upstream-faults.md. Its figures meet their targets when the fault shows. */
export interface Fault {
  /** Unless another is asked for. */
  readonly release: string;
  readonly nodes: number;
  readonly pods: number;
  readonly apiServerFlags?: Flags;
  show(lab: Lab, layout: Layout): Promise<void>;
}

/** The cache of `resource` stays cold until the result is called. */
export async function restartCold(lab: Lab, resource: string): Promise<Undo> {
  const warm = lab.etcd.tap.holdFill(keyPrefix(resource));
  await lab.apiServer.restart();
  return warm;
}

export interface Kubelet {
  readonly node: string;
  request(url: string, options?: RequestOptions): Promise<Answer>;
  renewLease(): Promise<Answer>;
}

/** Each sends what a kubelet would, under a node's name, when it is told to. */
export function kubelets(lab: Lab, layout: Layout): Kubelet[] {
  const leases = layout.resources.findIndex(({ name }) => name === LEASES);
  const shared = lab.connect({ name: 'kubelets' }, { headers: {} });
  return layout.initialObjects(leases).map((index) => {
    const node = nodeName(index);
    const { headers } = lab.endpoint({ name: `system:node:${node}`, groups: ['system:nodes'] });
    const request: Kubelet['request'] = (url, options) => shared.request(url, { ...options, headers });
    const renewLease = (): Promise<Answer> =>
      request(`${layout.objectUrl(leases, index)}?timeout=10s`, {
        method: 'PATCH',
        body: kindOf(layout.resources[leases]).heartbeat?.(),
      });
    return { node, request, renewLease };
  });
}
