/** The control plane's side of a timeline: etcd's load and size, and the seats of each level. */
import { MIB, type Micros, MILLISECOND, NEVER, SECOND } from '../../../model/kernel/units.ts';
import type { Sample } from '../../../model/observations.ts';
import type { Budgets } from '../../../properties/budgets.ts';
import type { Handlers } from '../../../properties/property.ts';
import type { Family, Grid } from './timeline-grid.ts';
import type { UsageTracks } from './timeline-usage.ts';
import type { Chart } from './types.ts';

type LevelGauge = Sample['servers'][number]['levels'][number];

export interface ServerTracks {
  readonly on: Handlers;
  charts(now: Micros): Chart[];
}

export function serverTracks(grid: Grid, budgets: Budgets, usage: UsageTracks): ServerTracks {
  const storeRequests = grid.peaks('etcd', 'etcd-requests', 'etcd requests', '/s');
  const scanned = grid.rates('etcd', 'etcd-scanned', 'Objects scanned by etcd');
  const storeLatency = grid.peaks('etcd', 'etcd-latency', 'etcd latency of a small write', 'ms');
  const copies = grid.peaks('etcd', 'etcd-copies', 'Copies scanned past one warming cache', 'copies');
  const seatWaits = grid.peaks('seats', 'seat-wait', 'Longest wait for a seat, by level', 'ms');
  const connections = grid.peaks('memory', 'connections', 'Connections, by apiserver', 'connections');
  const storeSize = grid.peaks('memory', 'etcd-size', 'etcd database size', 'MiB');
  for (const name of ['for clients', 'for caches']) scanned.get(name);
  const levels = new Map<string, Family>();
  const lastReadings = new Map<string, { at: Micros; requests: number }>();
  const warmUps = new Map<string, { until: Micros; copies: number }>();
  const quotas = new Map<string, number>();
  let serversSampledAt: Micros | undefined;

  const on: Handlers = {
    'store-size': ({ store, quotaBytes }) => quotas.set(store, quotaBytes),
    'seat-wait': ({ at, level, waited }) => seatWaits.add(level, at, waited / MILLISECOND),
    cache({ at, server, resource, state }) {
      const key = `${server} ${resource}`;
      const warmUp = warmUps.get(key);
      if (state === 'warm' && warmUp) warmUp.until = at + budgets.warmUpTail;
      if (state !== 'warm' && warmUp?.until !== NEVER) warmUps.set(key, { until: NEVER, copies: 0 });
    },
    scan({ at, server, resource, objects, collection, request }) {
      scanned.add(request ? 'for clients' : 'for caches', at, objects);
      const warmUp = request && warmUps.get(`${server} ${resource}`);
      if (!warmUp || at > warmUp.until) return;
      warmUp.copies += objects / Math.max(collection, budgets.smallestCollection);
      copies.add(resource, at, warmUp.copies);
    },
    sample(sample) {
      const { at, stores, servers } = sample;
      usage.sample(sample);
      for (const store of stores) sampleStore(at, store);
      if (servers.length === 0) return;
      const from = serversSampledAt ?? at - SECOND;
      serversSampledAt = at;
      const busiest = new Map<string, LevelGauge>();
      const demand = (level?: LevelGauge): number => (level ? level.seatsInUse + level.waiting : -1);
      servers.forEach((gauges, server) => {
        if (servers.length > 1) connections.cover(`apiserver ${server}`, from, at, gauges.connections);
        for (const level of gauges.levels) {
          if (demand(level) > demand(busiest.get(level.name))) busiest.set(level.name, level);
        }
      });
      for (const { name, seatsInUse, waiting, limit } of busiest.values()) {
        const title = `${name}, on its busiest apiserver`;
        const level = levels.get(name) ?? grid.peaks('seats', `level:${name}`, title, 'seats');
        levels.set(name, level);
        level.cover('seats in use', from, at, seatsInUse);
        level.cover('waiting requests', from, at, waiting);
        level.cover('limit', from, at, limit);
      }
    },
  };

  function sampleStore(at: Micros, { name, requests, latency, fileBytes }: Sample['stores'][number]): void {
    const last = lastReadings.get(name);
    if (last && at <= last.at) return;
    lastReadings.set(name, { at, requests });
    const from = last?.at ?? at - SECOND;
    if (latency !== null) storeLatency.cover(name, from, at, latency / MILLISECOND);
    storeSize.cover(name, from, at, fileBytes / MIB);
    if (!last) return;
    // A real etcd counts from zero again when it restarts.
    const served = requests >= last.requests ? requests - last.requests : requests;
    storeRequests.cover(name, from, at, (served * SECOND) / (at - from));
  }

  function charts(now: Micros): Chart[] {
    const copied = copies.chart(now, { value: budgets.etcdCopies, label: 'budget' });
    for (const series of copied.series) series.values = highestSoFar(series.values);
    const levelCharts = [...levels.values()].map((level) => level.chart(now));
    return [
      ...[storeRequests, scanned, storeLatency].map((family) => family.chart(now)),
      copied,
      seatWaits.chart(now, {
        value: budgets.fairQueueWait / MILLISECOND,
        label: 'budget within a fair share',
      }),
      ...levelCharts.filter(({ series }) => series.some((each) => each.name !== 'limit' && rises(each))),
      ...usage.charts(now),
      connections.chart(now),
      storeSize.chart(now, { value: (quotas.get('core') ?? 0) / MIB, label: 'quota of core' }),
    ].filter(({ series }) => series.some(rises));
  }

  return { on, charts };
}

function rises({ values }: Chart['series'][number]): boolean {
  return values.some((value) => value !== null && value > 0);
}

function highestSoFar(values: readonly (number | null)[]): number[] {
  let highest = 0;
  return values.map((value) => (highest = Math.max(highest, value ?? 0)));
}
