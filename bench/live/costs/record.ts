/** Records one release's rows: an empty server, and then a restart and every probe for each kind of object. */
import type { ReleaseName } from '../../../model/versions.ts';
import { KIB } from '../../../model/kernel/units.ts';
import { Meter, untilQuiet, usedBy, type Figures } from './meter.ts';
import {
  probeIdle,
  probeLists,
  probeServer,
  probeSlowReaders,
  probeWrites,
  READER,
  type Bench,
} from './probes.ts';
import { patchOf, Rig, withRig } from './rig.ts';
import { writeRows, type Input, type Row } from './rows.ts';
import { seed, store, type Stored } from './seed.ts';
import { configMap, lease, pod, replicaSet, secret, widget, type Specimen } from './specimens.ts';

const NODES = 300;
/** Two sizes of each kind give its cost for an object and for a byte. The first is the smallest of all. */
const SPECIMENS: [specimen: Specimen, copies: number][] = [
  [lease(), 20_000],
  [pod(2, 12), 6000],
  [pod(1, 0), 10_000],
  [replicaSet(2, 12), 6000],
  [configMap(KIB), 15_000],
  [secret(64 * KIB), 800],
  [widget(1, 0), 5000],
  [widget(3, 12), 1500],
];

interface Start {
  readonly work: number;
  readonly garbage: number;
  readonly live: number;
  readonly touch: number;
  /** The time of one collection. */
  readonly marking: number;
  readonly outside: number;
}

async function restart(rig: Rig, { url }: Stored): Promise<{ meter: Meter; start: Start }> {
  const [server] = rig.servers;
  const answers = (path: string) => async (): Promise<boolean> =>
    (await rig.admin.request(path)).status === 200;
  // The server's own probe makes a connection each time, and its handshakes would count.
  await server.start([]);
  await untilQuiet(server.child);
  await server.child.awaitStart(answers('/readyz'));
  await server.child.awaitStart(answers(`${url}?resourceVersion=0&labelSelector=absent`));
  await untilQuiet(server.child);
  const { processorTime, kernelTime: touch } = usedBy(server.child);
  const meter = new Meter(rig);
  await meter.read();
  const garbage = meter.allocated;
  const outside = usedBy(server.child).residentBytes - meter.heapBytes;
  const { live, work: marking } = await meter.settle();
  return { meter, start: { work: processorTime - touch, touch, garbage, live, marking, outside } };
}

export async function recordRelease(release: ReleaseName): Promise<void> {
  await withRig(new Rig(release, [READER]), async (rig) => {
    await rig.start();
    const kubernetes = patchOf(release);
    const rows: Row[] = [];
    const benchFor = (meter: Meter, input: Omit<Input, 'probe'>): Bench => ({
      rig,
      meter,
      client: rig.connect(READER),
      record(probe: string, observed: Figures): void {
        rows.push({ kubernetes, input: { probe, ...input }, observed });
        writeRows(release, rows);
      },
    });
    const served = SPECIMENS.filter(
      ([{ resource }]) => !(rig.isReference && resource === 'replicasets.apps'),
    );
    const all: Stored[] = [];
    for (const [specimen] of served) all.push(await store(rig, specimen));
    const [server] = rig.servers;
    await server.child.stop();
    rig.options.apiServerEnv = { GOGC: 'off' };

    const { meter, start: empty } = await restart(rig, all[0]);
    const general = benchFor(meter, {});
    const { marking, ...started } = empty;
    general.record('start', started);
    general.record('mark', { work: marking });
    await probeIdle(general);
    await server.child.stop();

    for (const [index, stored] of all.entries()) {
      const objects = served[index][1];
      console.log(`${kubernetes}: ${objects} ${stored.resource} of ${stored.value.length} bytes`);
      await seed(rig, stored, objects, stored.resource === 'pods' ? NODES : objects);
      const revision = String(await rig.keys.revision());
      // One more write puts that revision before the fill.
      await rig.keys.put([{ key: Buffer.from('/seeded'), value: Buffer.from(revision) }]);
      const { meter: own, start } = await restart(rig, stored);
      const bench = benchFor(own, { resource: stored.resource, objectBytes: stored.value.length, objects });
      const added = (figure: keyof Start): number => (start[figure] - empty[figure]) / objects;
      bench.record('fill', {
        work: added('work'),
        garbage: added('garbage'),
        live: added('live'),
        touch: added('touch'),
        outside: added('outside'),
      });
      bench.record('mark', { work: added('marking') });
      // What is live is measured first: the encoders' pools keep the buffers of large lists.
      await probeWrites(bench, stored);
      if (index === 0) await probeServer(benchFor(own, {}), stored);
      await probeSlowReaders(bench, stored, objects, revision);
      await probeLists(bench, stored, objects, revision);
      await server.child.stop();
      await rig.keys.deletePrefix(stored.key);
    }
  });
}
