/** The memory and processor time of the apiservers and of etcd. */
import { MIB, type Micros, SECOND } from '../../../model/kernel/units.ts';
import type { Sample } from '../../../model/observations.ts';
import type { Grid } from './timeline-grid.ts';
import type { Chart, Usage } from './types.ts';

/** What a source knows of the control plane that no observation says. Both are of one apiserver. */
export interface Capacities {
  readonly memoryBytes?: number;
  readonly cpu?: number;
}

export interface UsageTracks {
  sample(sample: Sample): void;
  charts(now: Micros): Chart[];
  /** Undefined when no apiserver was sampled. */
  usage(): Usage | undefined;
}

export function usageTracks(grid: Grid, capacities: Capacities): UsageTracks {
  const memory = grid.peaks('memory', 'memory', 'apiserver memory', 'MiB');
  const storeMemory = grid.peaks('memory', 'etcd-memory', 'etcd memory, without its database', 'MiB');
  const cores = grid.peaks('memory', 'processor', 'Processor use', 'cores');
  const readings = new Map<string, { at: Micros; total: Micros }>();
  let peak: Sample['servers'][number] | undefined;
  let [processorTime, peakCores, sampledAt] = [0, 0, -SECOND];

  /** Returns the processor time since the last reading, and the cores that it comes to. */
  function use(name: string, at: Micros, total: Micros, most = Infinity): [time: Micros, cores: number] {
    const last = readings.get(name);
    if (last && at - last.at < SECOND / 2) return [0, 0];
    readings.set(name, { at, total });
    if (!last) return [0, 0];
    // A new process counts from zero again.
    const time = total >= last.total ? total - last.total : total;
    // The work of a start is booked at once, though it was done over several seconds.
    const busy = Math.min(time / (at - last.at), most);
    cores.cover(name, last.at, at, busy);
    return [time, busy];
  }

  function sample({ at, servers, stores }: Sample): void {
    if (servers.length === 0) return;
    const from = Math.min(sampledAt < 0 ? at - SECOND : sampledAt, at - 1);
    sampledAt = at;
    servers.forEach((gauges, server) => {
      memory.cover(`apiserver ${server}`, from, at, gauges.memoryBytes / MIB);
      if (gauges.memoryBytes > (peak?.memoryBytes ?? 0)) peak = gauges;
      const [time, busy] = use(`apiserver ${server}`, at, gauges.processorTime ?? 0, capacities.cpu);
      processorTime += time;
      peakCores = Math.max(peakCores, busy);
    });
    for (const store of stores) {
      if (store.memoryBytes !== undefined) storeMemory.cover(store.name, from, at, store.memoryBytes / MIB);
      if (store.processorTime !== undefined) use(`etcd ${store.name}`, at, store.processorTime);
    }
  }

  function usage(): Usage | undefined {
    if (peak === undefined) return undefined;
    const parts = Object.entries(peak.memoryParts ?? {}).map(([part, bytes]) => ({
      part,
      // Sums of fractions can end a hair below nothing.
      bytes: Math.max(0, Math.round(bytes)),
    }));
    return {
      peakBytes: Math.round(peak.memoryBytes),
      ...(parts.length > 0 && { parts }),
      processorSeconds: Number((processorTime / SECOND).toFixed(1)),
      peakCores: Number(peakCores.toFixed(2)),
    };
  }

  const charts = (now: Micros): Chart[] => [
    memory.chart(now, { value: (capacities.memoryBytes ?? 0) / MIB, label: 'limit' }),
    cores.chart(now, { value: capacities.cpu ?? 0, label: 'cores of an apiserver' }),
    storeMemory.chart(now),
  ];

  return { sample, charts, usage };
}
