/** A trial on real servers. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiServer } from '../../../harness/lab/servers/apiserver.ts';
import { ADMIN } from '../../../harness/lab/servers/credentials.ts';
import { usageOf } from '../../../harness/lab/servers/process-usage.ts';
import { waitUntil } from '../../../harness/lab/servers/waiting.ts';
import { MIB, SECOND } from '../../../model/kernel/units.ts';
import type { Setup } from '../../../model/setup.ts';
import { LightFleet, usersOf } from './light-fleet.ts';
import { processorTime, untilQuiet, usedBy } from './meter.ts';
import { findOnset, type Outcome } from './predict.ts';
import { drain, get } from './requests.ts';
import { Rig, withRig } from './rig.ts';
import { seed, store, type Stored } from './seed.ts';
import { flagsOf, objectsOf, type Trial } from './trials.ts';

const WATCH_MS = 20;
const PROBE_MS = 200;
const STOP_MS = 60_000;
const FLOODS = 4;

/** By resource. A real kube-apiserver stores them, since the reference server keeps few `managedFields`. */
export function storeObjects(trial: Trial): Promise<Map<string, Stored>> {
  return withRig(new Rig(trial.release === '1.37' ? '1.34' : trial.release), async (rig) => {
    await rig.start();
    const stored = new Map<string, Stored>();
    for (const [specimen] of objectsOf(trial)) stored.set(specimen.resource, await store(rig, specimen));
    return stored;
  });
}

export class LiveTrial {
  readonly rig: Rig;

  constructor(
    private readonly trial: Trial,
    private readonly setup: Setup,
    private readonly stored: ReadonlyMap<string, Stored>,
  ) {
    this.rig = new Rig(trial.release, usersOf(setup));
  }

  /** Leaves etcd filled, and every apiserver stopped. */
  async prepare(): Promise<void> {
    const { rig, trial } = this;
    const flags = Object.entries(flagsOf(trial)).map(([name, value]) => `--${name}=${value}`);
    // With frequent snapshots, the next etcd does not load the seeding from its log.
    await rig.start(flags, ['--snapshot-count=10']);
    await rig.servers[0].child.stop();
    while (rig.servers.length < this.setup.serverCount) await rig.addServer(flags);
    for (const [{ resource }, copies] of objectsOf(trial)) {
      await seed(rig, this.stored.get(resource) as Stored, copies, Math.max(1, trial.nodes));
    }
    // What the seeding left on its heap is no part of the trial.
    await rig.restartEtcd();
    rig.options.apiServerEnv = trial.env;
  }

  /** Like the kernel, it kills a server whose resident memory passes `limit`, in MiB. */
  async restart(limit = Infinity): Promise<Outcome & { killed: boolean }> {
    const { rig, trial } = this;
    const fleet = new LightFleet(rig, this.setup, this.stored);
    const [runsAlready, isHerd] = [trial.kind !== 'restart', trial.kind === 'herd'];
    for (const [index, server] of runsAlready ? rig.servers.entries() : []) {
      await this.start(server);
      await untilQuiet(server.child);
      fleet.ready[index] = true;
    }
    const etcdBefore = processorTime(rig.etcd);
    const outcome = { peak: 0, processor: 0, fill: 0, etcdPeak: 0, etcdProcessor: 0, killed: false };
    const measured = isHerd ? [...rig.servers] : [];
    const before = isHerd ? processorTime(rig.servers[0].child) : 0;
    const watcher = setInterval(() => {
      const used = measured.flatMap(({ child }) => usageOf(child.group) ?? []);
      outcome.peak = Math.max(outcome.peak, ...used.map(({ peakBytes }) => peakBytes / MIB));
      outcome.processor = used.reduce((total, one) => total + one.processorTime, -before) / SECOND;
      outcome.etcdPeak = Math.max(outcome.etcdPeak, usedBy(rig.etcd).anonymousBytes / MIB);
      outcome.killed = outcome.peak > limit;
      if (outcome.killed) for (const { child } of measured) child.signal('SIGKILL');
    }, WATCH_MS);
    await fleet.start(!runsAlready);
    if (isHerd) fleet.restart('agent');
    const endsAt = performance.now() + trial.seconds * 1000;
    for (const [index, server] of isHerd ? [] : rig.servers.entries()) {
      fleet.ready[index] = false;
      await server.child.stop(STOP_MS);
      measured.push(server);
      outcome.fill = Math.max(outcome.fill, await this.start(server));
      fleet.ready[index] = true;
    }
    await waitUntil(() => outcome.killed, endsAt - performance.now());
    clearInterval(watcher);
    outcome.etcdProcessor = (processorTime(rig.etcd) - etcdBefore) / SECOND;
    fleet.stop();
    for (const { child } of rig.servers) await child.stop();
    return outcome;
  }

  /** Floods at rates from half to twice the `expected` one, closing in on the lowest that is refused. */
  async flood(expected: number): Promise<Outcome> {
    const { rig, trial, setup } = this;
    const [server] = rig.servers;
    await this.start(server);
    const outsider = setup.clients.find(({ duty }) => duty === 'outsider') ?? setup.clients[0];
    const client = rig.connect({ name: outsider.user });
    const refuses = async (rate: number): Promise<boolean> => {
      await untilQuiet(server.child);
      const list = async (_: unknown, index: number): Promise<number> => {
        await sleep((1000 * index) / rate);
        return (await drain(get(client, '/api/v1/pods', outsider.profile.requests))).status;
      };
      const statuses = await Promise.all(Array.from({ length: Math.round(rate * trial.seconds) }, list));
      const refused = statuses.filter((status) => status === 429).length;
      console.log(`  ${rate.toFixed(1)} lists/s: ${refused} of ${statuses.length} refused`);
      return refused > 0;
    };
    return { onset: await findOnset([expected / 2, expected * 2], FLOODS, refuses) };
  }

  /** Waits until it is ready and warm, or dead. Returns the seconds until its slowest cache was warm. */
  private async start(server: ApiServer): Promise<number> {
    const startedAt = performance.now();
    await server.start([]);
    const admin = this.rig.connect(ADMIN, { url: server.url });
    const until = async (url: string): Promise<void> => {
      while (server.child.exit === null && (await admin.request(url)).status !== 200) await sleep(PROBE_MS);
    };
    const urls = [...this.stored.values()].map(
      ({ url }) => `${url}?resourceVersion=0&fieldSelector=metadata.name=absent`,
    );
    await Promise.all(urls.map(until));
    const fill = (performance.now() - startedAt) / 1000;
    await until('/readyz');
    return fill;
  }
}
