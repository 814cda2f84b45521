/**
 * Some cores, shared fairly among whatever runs on them.
 *
 * Work longer than a time slice is a job, and jobs share the cores equally until each is done; none
 * is ever cancelled. Shorter work is timed as it arrives: it queues behind other short work, and
 * waits its turn among the jobs at every hand-off. That is how a large range slows a small write.
 */
import { schedule, type Clock } from './agenda.ts';
import { popHeap, pushHeap, type HeapEntry } from './heap.ts';
import { MILLISECOND, type Micros } from './units.ts';

/** How long Go's scheduler lets a goroutine run before it preempts it. */
export const TIME_SLICE = 10 * MILLISECOND;

/** `at` is the `progress` at which it is done. The timer that it then sets is `kind`, `id`, `token`. */
export interface Job extends HeapEntry {
  readonly bytes: number;
  readonly notBefore: Micros;
  readonly kind: string;
  readonly id: number;
  readonly token: number;
}

export interface Processor {
  cores: number;
  /** The timer that wakes it. */
  readonly timerKind: string;
  readonly owner: number;
  token: number;
  jobs: Job[];
  /** The memory that its jobs hold. */
  bytes: number;
  /** The processor time that a job running since the start would have had. */
  progress: number;
  updatedAt: Micros;
  /** Short work taken on since `updatedAt`, which the jobs did not get. */
  shortWork: number;
  shortWorkDoneAt: number;
}

export function idleProcessor(cores: number, timerKind: string, owner: number, token = 0): Processor {
  return {
    cores,
    timerKind,
    owner,
    token,
    jobs: [],
    bytes: 0,
    progress: 0,
    updatedAt: 0,
    shortWork: 0,
    shortWorkDoneAt: 0,
  };
}

/** How long work that is handed from one goroutine to the next `handOffs` times waits for a core. */
export function waitForCores(processor: Processor, now: Micros, handOffs: number): Micros {
  const jobsAhead = Math.max(0, processor.jobs.length / processor.cores - 1);
  return Math.max(0, processor.shortWorkDoneAt - now) + handOffs * jobsAhead * TIME_SLICE;
}

/** Takes on short work, and says how long it will take. */
export function runShort(processor: Processor, now: Micros, work: number, handOffs: number): Micros {
  const latency = waitForCores(processor, now, handOffs) + work;
  processor.shortWorkDoneAt = Math.max(now, processor.shortWorkDoneAt) + work / processor.cores;
  processor.shortWork += work;
  return latency;
}

export function startJob(
  clock: Clock,
  processor: Processor,
  work: number,
  job: Omit<Job, keyof HeapEntry>,
): void {
  catchUp(processor, clock.now);
  const { bytes, notBefore, kind, id, token } = job;
  const order = clock.agenda.scheduled;
  pushHeap(processor.jobs, { at: processor.progress + work, order, bytes, notBefore, kind, id, token });
  processor.bytes += bytes;
  wakeForNextJob(clock, processor);
}

export function onProcessorTimer(clock: Clock, processor: Processor, token: number): void {
  if (token !== processor.token) return;
  catchUp(processor, clock.now);
  // Within a millisecond of its end a job is done, so that short work cannot put it off for ever.
  while (processor.jobs.length > 0 && processor.jobs[0].at <= processor.progress + MILLISECOND) {
    const job = popHeap(processor.jobs);
    processor.bytes -= job.bytes;
    schedule(clock, Math.max(0, job.notBefore - clock.now), job.kind, job.id, job.token);
  }
  wakeForNextJob(clock, processor);
}

function catchUp(processor: Processor, now: Micros): void {
  const elapsed = now - processor.updatedAt;
  const { length } = processor.jobs;
  if (length > 0) {
    const capacity = elapsed * processor.cores;
    // However much short work there is, it takes turns with the jobs and cannot shut them out.
    const left = Math.max(capacity - processor.shortWork, capacity / 2);
    processor.progress += Math.min(elapsed, left / length);
  }
  processor.updatedAt = now;
  processor.shortWork = 0;
}

function wakeForNextJob(clock: Clock, processor: Processor): void {
  const { jobs, cores, progress } = processor;
  processor.token++;
  if (jobs.length === 0) return;
  const delay = Math.max(0, jobs[0].at - progress) * Math.max(1, jobs.length / cores);
  schedule(clock, delay, processor.timerKind, processor.owner, processor.token);
}
