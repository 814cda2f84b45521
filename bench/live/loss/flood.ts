/** A flood of consistent lists on a server that has just restarted, while its clients' and etcd's packets are lost. */
import { setTimeout as sleep } from 'node:timers/promises';
import { parseCluster } from '../../../harness/config/cluster/load.ts';
import { LIGHT_NODES } from '../../../harness/config/cluster/node-agents.ts';
import { resolveCluster } from '../../../harness/config/cluster/resolve.ts';
import { layoutFor } from '../../../harness/lab/drill/herd.ts';
import { seed } from '../../../harness/lab/drill/seed.ts';
import { isSuccess } from '../../../harness/lab/servers/client.ts';
import { keyPrefix } from '../../../harness/lab/servers/etcd-calls.ts';
import { withLab, type Lab } from '../../../harness/lab/servers/lab.ts';
import { serversOf } from '../machine.ts';
import { kubelets } from '../upstream/fault.ts';
import { withLoss } from './network.ts';

export interface FloodRow {
  readonly kubernetes: string;
  readonly input: typeof FLOOD & { readonly percent: number };
  /** The lists that arrived whole, and the copies of the pods that etcd read. */
  readonly observed: { readonly served: number; readonly copies: number };
}

const RELEASE = '1.34';
const NODES = 100;
/** Over as many connections as it sends lists in a second. */
const FLOOD = { pods: 3000, listsPerSecond: 30, seconds: 60, afterSeconds: 10 };
const PROTOBUF = { accept: 'application/vnd.kubernetes.protobuf' };

async function flood(lab: Lab, percent: number): Promise<FloodRow> {
  await lab.apiServer.restart();
  await sleep(FLOOD.afterSeconds * 1000);
  const clients = Array.from({ length: FLOOD.listsPerSecond }, () =>
    lab.connect({ name: 'outsider' }, { wide: true }),
  );
  await Promise.all(clients.map((client) => client.request('/version')));
  const { tap } = lab.etcd;
  const since = tap.calls.length;
  let [sent, served] = [0, 0];
  const list = async (): Promise<void> => {
    const answer = await clients[sent++ % clients.length].request('/api/v1/pods', { headers: PROTOBUF });
    if (isSuccess(answer)) served++;
  };
  const ports = [lab.apiServer.url, tap.url].map((url) => new URL(url).port);
  await withLoss(percent, ports, async () => {
    const sending = setInterval(() => void list(), 1000 / FLOOD.listsPerSecond);
    await sleep(FLOOD.seconds * 1000);
    clearInterval(sending);
    for (const client of clients) client.close();
  });
  const copies = tap.keysServed(keyPrefix('pods'), since) / FLOOD.pods;
  return { kubernetes: lab.recordedVersion, input: { percent, ...FLOOD }, observed: { served, copies } };
}

export async function measureFloods(
  percents: readonly number[],
  onRow: (row: FloodRow) => void,
): Promise<void> {
  const resources = { pods: { objects: FLOOD.pods } };
  const { setup } = resolveCluster(
    parseCluster({ kubernetesVersion: RELEASE, nodes: NODES, ...LIGHT_NODES, resources }),
  );
  await withLab({ assets: serversOf(RELEASE), etcdCapable: true }, async (lab) => {
    const layout = layoutFor(setup);
    await seed(lab, layout);
    const fleet = kubelets(lab, layout);
    const pods = setup.resources.findIndex(({ name }) => name === 'pods');
    let turn = 0;
    // A default cluster's writes: ten renewals and one change of a pod in a second.
    const writing = setInterval(() => {
      void fleet[++turn % fleet.length].renewLease();
      const body = { metadata: { annotations: { turn: String(turn) } } };
      if (turn % 10 === 0)
        void lab.admin.request(layout.objectUrl(pods, turn % FLOOD.pods), { method: 'PATCH', body });
    }, 100);
    try {
      for (const percent of percents) onRow(await flood(lab, percent));
    } finally {
      clearInterval(writing);
    }
  });
}
