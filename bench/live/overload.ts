/**
 * A flood of pod lists on the lab, beside a light client and lease renewals. The model is given the lab's
 * capacity and names the rate at which refusals begin. The lab is then flooded at half, once and twice that.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '../../harness/config/cluster/cluster.ts';
import { parseCluster } from '../../harness/config/cluster/load.ts';
import { resolveCluster } from '../../harness/config/cluster/resolve.ts';
import { DrillClock } from '../../harness/lab/drill/clock.ts';
import { COMPONENTS } from '../../harness/lab/drill/components.ts';
import { Herd, layoutFor } from '../../harness/lab/drill/herd.ts';
import { seed } from '../../harness/lab/drill/seed.ts';
import type { ApiClient } from '../../harness/lab/servers/client.ts';
import { labOptionsFor } from '../../harness/lab/servers/from-cluster.ts';
import { withLab } from '../../harness/lab/servers/lab.ts';
import { ignoreError } from '../../harness/lab/servers/loopback.ts';
import { encodeCost } from '../../model/apiserver/costs.ts';
import { SECOND } from '../../model/kernel/units.ts';
import type { Observation } from '../../model/observations.ts';
import { succeeded, type Reply } from '../../model/protocol.ts';
import { run } from '../../model/run.ts';
import { show } from '../figures.ts';
import { serversOf, showMachine } from './machine.ts';

const RELEASE = '1.34';
const FLOOD_SECONDS = 30;
const STRENGTHS = [0.5, 1, 2];
const MOST_LISTS = 20_000;
const CALIBRATION = { seconds: 15, listsAtOnce: 8 };
/** Two adjustments of the limits, so that seats borrowed in one flood are back before the next. */
const REST_SECONDS = 20;

const cluster = parseCluster({
  kubernetesVersion: RELEASE,
  nodes: 20,
  apiServers: { count: 1 },
  etcd: { members: 1 },
  resources: {
    pods: { objects: 2000, objectSize: '4Ki', writesPerSecond: 0 },
    events: { createsPerSecond: 0 },
  },
  // In the flood's own priority level.
  clients: [{ name: 'light', user: 'light', polls: [{ resource: 'services', interval: '1s' }] }],
});
const { setup } = resolveCluster(cluster);

function replies(observations: readonly Observation[], client: string): Reply[] {
  return observations.filter(
    (seen): seen is Reply => seen.kind === 'response' && seen.request.caller.client === client,
  );
}

function bystanders(observations: readonly Observation[]): string {
  return ['light', 'kubelet']
    .map((client) => {
      const answers = replies(observations, client).filter(({ request }) => request.verb !== 'watch');
      const slowest = Math.max(...answers.map(({ at, request }) => at - request.at)) / SECOND;
      const failed = answers.filter((answer) => !succeeded(answer)).length;
      return `${client}: ${failed} of ${answers.length} failed, slowest ${slowest.toFixed(2)} s`;
    })
    .join('; ');
}

function simulate(measured: Cluster, listsPerSecond: number): { refused: number; others: string } {
  const seen: Observation[] = [];
  const commands = [
    { type: 'wait', seconds: REST_SECONDS },
    { type: 'list-flood', listsPerSecond, seconds: FLOOD_SECONDS },
  ] as const;
  run(
    { setup: resolveCluster(measured).setup, seed: 1, commands },
    { observe: (batch) => seen.push(...batch) },
  );
  const refused = replies(seen, 'outsider').filter(({ status }) => status === 429).length;
  return { refused, others: bystanders(seen) };
}

function predictOnset(measured: Cluster): number {
  let [low, high] = [0, MOST_LISTS / FLOOD_SECONDS];
  while (high - low > 0.1) {
    const middle = (low + high) / 2;
    if (simulate(measured, middle).refused > 0) high = middle;
    else low = middle;
  }
  return high;
}

/** One list of all pods, in protobuf as the model prices it. The body is thrown away. */
function list(client: ApiClient): Promise<number> {
  return new Promise((resolve) => {
    let status = 0;
    client
      .open({ ':path': '/api/v1/pods', accept: 'application/vnd.kubernetes.protobuf' })
      .on('response', (headers) => (status = Number(headers[':status'])))
      .on('error', ignoreError)
      .on('close', () => resolve(status))
      .end()
      .resume();
  });
}

async function capacity(client: ApiClient): Promise<number> {
  const startedAt = performance.now();
  const elapsed = (): number => (performance.now() - startedAt) / 1000;
  let served = 0;
  const keepListing = async (): Promise<void> => {
    while (elapsed() < CALIBRATION.seconds) if ((await list(client)) === 200) served++;
  };
  await Promise.all(Array.from({ length: CALIBRATION.listsAtOnce }, keepListing));
  return served / elapsed();
}

async function flood(client: ApiClient, listsPerSecond: number): Promise<number[]> {
  const length = Math.min(MOST_LISTS, Math.round(listsPerSecond * FLOOD_SECONDS));
  return Promise.all(
    Array.from({ length }, (_, index) => sleep((1000 * index) / listsPerSecond).then(() => list(client))),
  );
}

await withLab({ ...labOptionsFor(cluster), assets: serversOf(RELEASE) }, async (lab) => {
  await seed(lab, layoutFor(setup));
  // Flow control prices a list by a count of objects that it refreshes about once a minute.
  await lab.apiServer.restart();
  await sleep(REST_SECONDS * 1000);
  const outsider = lab.connect({ name: 'outsider' }, { wide: true });
  const clock = new DrillClock();
  const herd = new Herd(lab, () => lab.apiServer.url, clock, { setup, seed: 1, components: COMPONENTS });
  try {
    console.log(`Kubernetes ${lab.kubernetesVersion}`);
    showMachine();
    const served = await capacity(outsider);
    const [pods] = setup.resources.filter(({ name }) => name === 'pods');
    const cpu = Math.max(0.1, Number(((served * encodeCost(pods, pods.objects)) / SECOND).toFixed(3)));
    const measured = { ...cluster, apiServers: { ...cluster.apiServers, cpu } };
    const onset = predictOnset(measured);
    show('capacity, measured beforehand', served, 'lists/s');
    show("the same in the model's cores", cpu, '');
    show('refusals begin, predicted', onset, 'lists/s');
    await herd.start();
    clock.start();
    const refusals: number[] = [];
    for (const strength of STRENGTHS) {
      await sleep(REST_SECONDS * 1000);
      const from = herd.world.observations.length;
      const statuses = await flood(outsider, strength * onset);
      herd.check();
      const answered = (wanted: number): number => statuses.filter((status) => status === wanted).length;
      const predicted = simulate(measured, strength * onset);
      refusals.push(answered(429));
      console.log(`${(strength * onset).toFixed(1)} lists/s: ${answered(200)} of ${statuses.length} served`);
      showMachine();
      console.log(
        `  measured:  ${answered(429)} refused; ${bystanders(herd.world.observations.slice(from))}`,
      );
      console.log(`  predicted: ${predicted.refused} refused; ${predicted.others}`);
    }
    show('refusals at half the predicted rate', refusals[0], '', { most: 0 });
    show('refusals at twice the predicted rate', refusals[2], '', { least: 1 });
  } finally {
    herd.stop();
  }
});
