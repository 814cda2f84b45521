/** The control plane's side of a timeline: etcd's load, the seats of each level, and memory. */
import { MIB, type Micros, MILLISECOND, NEVER, SECOND } from '../../../model/kernel/units.ts';
import type { CacheSeen, Sample, Scan, SeatWait, StoreSize } from '../../../model/observations.ts';
import type { Budgets } from '../../../properties/budgets.ts';
import { Family, type Grid, reaches, type Track } from './timeline-grid.ts';
import type { Chart } from './types.ts';

type LevelGauge = Sample['servers'][number]['levels'][number];

/** What a source knows of the control plane that no observation says. */
export interface Capacities {
  /** Of one apiserver. */
  readonly memoryBytes?: number;
}

export class ServerTracks {
  private readonly storeRequests: Family;
  private readonly storeLatency: Family;
  private readonly storeSize: Family;
  private readonly scanned: Family;
  private readonly copies: Family;
  private readonly memory: Family;
  private readonly seatWaits: Family;
  private readonly levels = new Map<string, Record<'seats in use' | 'waiting requests' | 'limit', Track>>();
  private readonly lastReadings = new Map<string, { at: Micros; requests: number }>();
  private readonly warmUps = new Map<string, { until: Micros; copies: number }>();
  private readonly quotas = new Map<string, number>();
  private serversSampledAt?: Micros;

  constructor(
    private readonly grid: Grid,
    private readonly budgets: Budgets,
    private readonly capacities: Capacities,
  ) {
    this.storeRequests = new Family(grid, 'peak');
    this.storeLatency = new Family(grid, 'peak');
    this.storeSize = new Family(grid, 'peak');
    this.scanned = new Family(grid, 'total');
    this.copies = new Family(grid, 'peak');
    this.memory = new Family(grid, 'peak');
    this.seatWaits = new Family(grid, 'peak');
    for (const name of ['for clients', 'to fill caches']) this.scanned.get(name);
  }

  onStoreSize({ store, quotaBytes }: StoreSize): void {
    this.quotas.set(store, quotaBytes);
  }

  onCache({ at, server, resource, state }: CacheSeen): void {
    const key = `${server} ${resource}`;
    const warmUp = this.warmUps.get(key);
    if (state === 'warm') {
      if (warmUp) warmUp.until = at + this.budgets.warmUpTail;
    } else if (warmUp?.until !== NEVER) {
      this.warmUps.set(key, { until: NEVER, copies: 0 });
    }
  }

  onScan({ at, server, resource, objects, collection, request }: Scan): void {
    this.scanned.add(request ? 'for clients' : 'to fill caches', at, objects);
    const warmUp = request && this.warmUps.get(`${server} ${resource}`);
    if (!warmUp || at > warmUp.until) return;
    warmUp.copies += objects / Math.max(collection, this.budgets.smallestCollection);
    this.copies.add(resource, at, warmUp.copies);
  }

  onSeatWait({ at, level, waited }: SeatWait): void {
    this.seatWaits.add(level, at, waited / MILLISECOND);
  }

  onSample({ at, stores, servers }: Sample): void {
    for (const store of stores) this.sampleStore(at, store);
    if (servers.length === 0) return;
    const from = this.serversSampledAt ?? at - SECOND;
    this.serversSampledAt = at;
    const busiest = new Map<string, LevelGauge>();
    const demand = (level?: LevelGauge): number => (level ? level.seatsInUse + level.waiting : -1);
    servers.forEach(({ memoryBytes, levels }, server) => {
      this.grid.cover(this.memory.get(`apiserver ${server}`), from, at, memoryBytes / MIB);
      for (const level of levels) {
        if (demand(level) > demand(busiest.get(level.name))) busiest.set(level.name, level);
      }
    });
    for (const [name, { seatsInUse, waiting, limit }] of busiest) {
      const tracks = this.levels.get(name) ?? {
        'seats in use': this.grid.track('peak'),
        'waiting requests': this.grid.track('peak'),
        limit: this.grid.track('peak'),
      };
      this.levels.set(name, tracks);
      this.grid.cover(tracks['seats in use'], from, at, seatsInUse);
      this.grid.cover(tracks['waiting requests'], from, at, waiting);
      this.grid.cover(tracks.limit, from, at, limit);
    }
  }

  private sampleStore(at: Micros, { name, requests, latency, fileBytes }: Sample['stores'][number]): void {
    const last = this.lastReadings.get(name);
    if (last && at <= last.at) return;
    this.lastReadings.set(name, { at, requests });
    const cover = (family: Family, value: number): void =>
      this.grid.cover(family.get(name), last?.at ?? at - SECOND, at, value);
    if (latency !== null) cover(this.storeLatency, latency / MILLISECOND);
    cover(this.storeSize, fileBytes / MIB);
    // A real etcd counts from zero again when it restarts.
    const served = last && (requests >= last.requests ? requests - last.requests : requests);
    if (last && served !== undefined) cover(this.storeRequests, (served * SECOND) / (at - last.at));
  }

  charts(now: Micros): Chart[] {
    const chart = (
      section: Chart['section'],
      id: string,
      [title, unit]: [string, string],
      family: Family,
      [value, label]: [number?, string?] = [],
    ): Chart => ({
      id,
      title,
      unit,
      section,
      series: family.series(now),
      ...(value && label ? { budget: { value, label } } : {}),
    });
    const { etcdCopies, fairQueueWait } = this.budgets;
    const copies = chart(
      'etcd',
      'etcd-copies',
      ['Copies scanned past one warming cache', 'copies'],
      this.copies,
      [etcdCopies, 'budget'],
    );
    const charts = [
      chart('etcd', 'etcd-requests', ['etcd requests', '/s'], this.storeRequests),
      chart('etcd', 'etcd-scanned', ['Objects scanned by etcd', '/s'], this.scanned),
      chart('etcd', 'etcd-latency', ['etcd latency of a small write', 'ms'], this.storeLatency),
      {
        ...copies,
        series: copies.series.map(({ name, values }) => ({ name, values: highestSoFar(values) })),
      },
      chart('seats', 'seat-wait', ['Longest wait for a seat, by level', 'ms'], this.seatWaits, [
        fairQueueWait / MILLISECOND,
        'budget within a fair share',
      ]),
      ...this.levelCharts(now),
      chart('memory', 'memory', ['apiserver memory', 'MiB'], this.memory, [
        (this.capacities.memoryBytes ?? 0) / MIB,
        'limit',
      ]),
      chart('memory', 'etcd-size', ['etcd database size', 'MiB'], this.storeSize, [
        (this.quotas.get('core') ?? 0) / MIB,
        'quota of core',
      ]),
    ];
    return charts.filter(({ series }) => reaches(series, 0));
  }

  private levelCharts(now: Micros): Chart[] {
    return [...this.levels].flatMap(([level, tracks]) => {
      const series = Object.entries(tracks).map(([name, track]) => ({
        name,
        values: this.grid.read(track, now),
      }));
      const title = `${level}, on its busiest apiserver`;
      return reaches(series.slice(0, 2), 0)
        ? [{ id: `level:${level}`, title, unit: 'seats', section: 'seats', series }]
        : [];
    });
  }
}

function highestSoFar(values: readonly (number | null)[]): number[] {
  let highest = 0;
  return values.map((value) => (highest = Math.max(highest, value ?? 0)));
}
