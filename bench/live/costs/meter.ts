/** What some work costs an apiserver whose collector is off, so that collecting is measured apart. */
import assert from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { usageOf, type ProcessUsage } from '../../../harness/lab/servers/process-usage.ts';
import type { Child } from '../../../harness/lab/servers/workspace.ts';
import { MIB, MILLISECOND, type Micros } from '../../../model/kernel/units.ts';
import type { Rig } from './rig.ts';

/** Processor time is counted in ticks of 10 ms. */
const LEAST_WORK = 250 * MILLISECOND;
/** Collected before it outgrows the pages that the heap has already touched. */
const MOST_GARBAGE = 400 * MIB;
/** About a tenth of that time. */
const MOST_PAGE_FAULTS = 4000;
const QUIET = { milliseconds: 300, work: 20 * MILLISECOND };

/** For each object, request or event. Times are in microseconds, and the rest in bytes. */
export interface Figures {
  readonly work?: number;
  readonly garbage?: number;
  /** What stays on the heap and the stacks. */
  readonly live?: number;
  readonly wire?: number;
  readonly etcdWork?: number;
  readonly etcdGarbage?: number;
  /** The time in the kernel, which for a fill is nearly all for the first use of pages. `work` leaves it out. */
  readonly touch?: number;
  /** Resident memory beyond the heap and the stacks. */
  readonly outside?: number;
}

/** Says how many units it did, and how many bytes they brought. */
type Round = () => Promise<{ units: number; bytes?: number }>;
type Spent = Required<Omit<Figures, 'live' | 'outside' | 'touch'>>;

export function usedBy(child: Child): ProcessUsage {
  return usageOf(child.group) ?? assert.fail(`${child.name} has ended`);
}

export const processorTime = (child: Child): Micros => usedBy(child).processorTime;

/** The sum of a metric's series. */
export function metric(text: string, name: string): number {
  const series = text.matchAll(new RegExp(`^${name}(?:\\{.*\\})? (\\S+)$`, 'gm'));
  return [...series].reduce((sum, [, value]) => sum + Number(value), 0);
}

export async function untilQuiet(child: Child): Promise<void> {
  for (let before = -Infinity; processorTime(child) - before > QUIET.work; await sleep(QUIET.milliseconds)) {
    before = processorTime(child);
  }
}

export class Meter {
  /** As of the latest reading of the metrics. */
  allocated = 0;
  heapBytes = 0;
  private live = 0;
  private collectedAt = 0;
  private allocatedByReading = 0;

  constructor(private readonly rig: Rig) {}

  get work(): Micros {
    return processorTime(this.rig.servers[0].child);
  }

  /** Collects twice, which also empties the pools, and says what is live and what a collection takes. */
  async settle(): Promise<{ live: number; work: Micros }> {
    await this.collect();
    const before = this.allocated;
    const settled = await this.collect();
    this.allocatedByReading = this.allocated - before;
    return settled;
  }

  async collect(): Promise<{ live: number; work: Micros }> {
    const before = this.work;
    await this.rig.admin.request('/debug/pprof/heap?gc=1');
    const work = this.work - before;
    await this.read();
    this.collectedAt = this.allocated;
    return { live: this.live, work };
  }

  /** Repeats `round` for long enough. If that took new pages, which cost more than the work, it does so again. */
  async each(round: Round): Promise<Spent> {
    const faults = (): number => usedBy(this.rig.servers[0].child).pageFaults;
    const before = faults();
    const first = await this.repeat(round, LEAST_WORK);
    if (faults() - before < MOST_PAGE_FAULTS) return first;
    await this.collect();
    const second = await this.repeat(round, LEAST_WORK);
    return second.work < first.work ? second : first;
  }

  private async repeat(round: Round, leastWork: Micros): Promise<Spent> {
    const etcdAllocated = async (): Promise<number> =>
      metric(await this.rig.etcdMetrics(), 'go_memstats_alloc_bytes_total');
    if (this.allocated - this.collectedAt > MOST_GARBAGE) await this.collect();
    const before = { allocated: this.allocated, etcdAllocated: await etcdAllocated() };
    const [workBefore, etcdBefore] = [this.work, processorTime(this.rig.etcd)];
    let [units, bytes] = [0, 0];
    while (units === 0 || this.work - workBefore < leastWork) {
      const done = await round();
      units += done.units;
      bytes += done.bytes ?? 0;
    }
    const [work, etcdWork] = [this.work - workBefore, processorTime(this.rig.etcd) - etcdBefore];
    await this.read();
    return {
      work: work / units,
      garbage: Math.max(0, this.allocated - before.allocated - this.allocatedByReading) / units,
      wire: bytes / units,
      etcdWork: etcdWork / units,
      etcdGarbage: ((await etcdAllocated()) - before.etcdAllocated) / units,
    };
  }

  once(units: number, work: () => Promise<unknown>): Promise<Spent> {
    return this.repeat(() => work().then(() => ({ units })), 0);
  }

  async read(): Promise<void> {
    const { body } = await this.rig.admin.request('/metrics');
    const stacks = metric(body, 'go_memstats_stack_inuse_bytes');
    this.allocated = metric(body, 'go_memstats_alloc_bytes_total');
    this.live = metric(body, 'go_gc_heap_live_bytes') + stacks;
    this.heapBytes =
      metric(body, 'go_memstats_heap_sys_bytes') - metric(body, 'go_memstats_heap_released_bytes') + stacks;
  }
}
