/** The lab's apiserver as the system sees it: its memory, its processor time, and a limit on the first. */
import type { Sample } from '../../../model/observations.ts';
import type { ApiServer } from '../servers/apiserver.ts';
import { usageOf } from '../servers/process-usage.ts';

export class UsageWatch {
  /** The most that the process has been seen to hold since the last sample. */
  private highest = 0;

  constructor(
    private readonly server: ApiServer,
    private readonly limitBytes: number,
  ) {}

  /** Call it often. It stands in for the kernel, which would kill the process. */
  isOverLimit(): boolean {
    const residentBytes = usageOf(this.server.child.group)?.residentBytes ?? 0;
    this.highest = Math.max(this.highest, residentBytes);
    return residentBytes > this.limitBytes;
  }

  /** Empty on a system that does not tell. */
  sample(): Sample['servers'] {
    const usage = usageOf(this.server.child.group);
    const memoryBytes = Math.max(this.highest, usage?.residentBytes ?? 0);
    this.highest = 0;
    if (usageOf(process.pid) === null) return [];
    return [{ memoryBytes, processorTime: usage?.processorTime ?? 0, connections: 0, levels: [] }];
  }
}
