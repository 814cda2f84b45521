/** How many of a fleet's watches flow control refuses when they all come at once. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiClient, List, Watch } from '../../../harness/lab/servers/client.ts';
import { withLab, type Lab } from '../../../harness/lab/servers/lab.ts';
import type { ReleaseName } from '../../../model/versions.ts';
import { serversOf } from '../machine.ts';
import { metric, processorTime, untilQuiet } from './meter.ts';

/** All its requests without a namespace are one flow of `workload-high`, with 300 places to wait in. */
const PROXY = { name: 'system:serviceaccount:kube-system:kube-proxy', groups: ['system:serviceaccounts'] };
const CORES = [1, 2];
const BURSTS = [1000, 4000];
const WATCHES_PER_CONNECTION = 10;
const URL = '/api/v1/services';

export interface Burst {
  readonly kubernetes: string;
  readonly input: { readonly cores: number; readonly watches: number };
  /** The level's seats, how many watches got 429, and the server's microseconds of processor time for them all. */
  readonly observed: { readonly seats: number; readonly refused: number; readonly work: number };
}

async function seatsOf(lab: Lab): Promise<number> {
  const { body } = await lab.admin.request('/metrics');
  const ofLevel = body.split('\n').filter((line) => line.includes('priority_level="workload-high"'));
  return metric(ofLevel.join('\n'), 'apiserver_flowcontrol_current_limit_seats');
}

/** The server is stopped while they are sent, since no client here is as fast as a thousand nodes. */
async function burst(lab: Lab, clients: readonly ApiClient[]): Promise<Burst['observed']> {
  const { child } = lab.apiServer;
  const { resourceVersion } = (await lab.admin.json<List>(`${URL}?resourceVersion=0`)).metadata;
  await untilQuiet(child);
  const [seats, before] = [await seatsOf(lab), processorTime(child)];
  child.signal('SIGSTOP');
  const watches = clients.flatMap((client): Watch[] =>
    Array.from({ length: WATCHES_PER_CONNECTION }, () =>
      client.watch(`${URL}?watch=true&resourceVersion=${resourceVersion}`),
    ),
  );
  await sleep(1500);
  child.signal('SIGCONT');
  const answers = await Promise.all(watches.map(({ answer }) => answer));
  const work = processorTime(child) - before;
  for (const watch of watches) watch.close();
  return { seats, refused: answers.filter(({ status }) => status === 429).length, work };
}

export async function recordBursts(release: ReleaseName): Promise<Burst[]> {
  const rows: Burst[] = [];
  for (const cores of CORES) {
    const options = {
      assets: serversOf(release),
      users: [PROXY],
      apiServerEnv: { GOMAXPROCS: String(cores) },
    };
    await withLab(options, async (lab) => {
      const clients: ApiClient[] = [];
      for (const watches of BURSTS.flatMap((size) => [size, size])) {
        while (clients.length < watches / WATCHES_PER_CONNECTION) {
          clients.push(lab.connect(PROXY));
          await clients[clients.length - 1].json(URL);
        }
        const observed = await burst(lab, clients);
        rows.push({ kubernetes: lab.recordedVersion, input: { cores, watches }, observed });
      }
    });
  }
  return rows;
}
