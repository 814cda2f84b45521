/** What a process has used, as Linux counts it. */
import { readFileSync } from 'node:fs';
import { KIB, SECOND, type Micros } from '../../../model/kernel/units.ts';

/** `USER_HZ` is 100 on every architecture that Kubernetes runs on. */
const CLOCK_TICK = SECOND / 100;

export interface ProcessUsage {
  /** In user and kernel mode, on all threads. */
  readonly processorTime: Micros;
  readonly kernelTime: Micros;
  /** Pages that it was given without a read from disk. */
  readonly pageFaults: number;
  readonly residentBytes: number;
  /** Of those, what no file backs. */
  readonly anonymousBytes: number;
  readonly peakBytes: number;
}

/** Null for a process that has ended, and on a system with no `/proc`. */
export function usageOf(pid: number | undefined): ProcessUsage | null {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const status = readFileSync(`/proc/${pid}/status`, 'utf8');
    // The fields are counted from the end of the program's name, which may hold spaces.
    const [pageFaults, , , , user, kernel] = stat
      .slice(stat.lastIndexOf(')'))
      .split(' ')
      .slice(8)
      .map(Number);
    const bytes = (name: string): number => Number(new RegExp(`${name}:\\s*(\\d+)`).exec(status)?.[1]) * KIB;
    const [residentBytes, anonymousBytes, peakBytes] = ['VmRSS', 'RssAnon', 'VmHWM'].map(bytes);
    if (Number.isNaN(peakBytes)) return null;
    const [processorTime, kernelTime] = [(user + kernel) * CLOCK_TICK, kernel * CLOCK_TICK];
    return { processorTime, kernelTime, pageFaults, residentBytes, anonymousBytes, peakBytes };
  } catch {
    return null;
  }
}
