import type { Micros } from '../../model/kernel/units.ts';
import type { ProcessSeen } from '../../model/observations.ts';
import type { Caller } from '../../model/protocol.ts';
import { Dense } from './dense.ts';

/** When each process last stopped or started. A new process knows nothing of what the old one met. */
export class Restarts {
  private readonly times = new Dense<Micros>();

  readonly note = ({ process: id, at }: ProcessSeen): void => {
    this.times.set(id, at);
  };

  latest(caller: Caller): Micros {
    return this.times.get(caller.process) ?? -Infinity;
  }

  since(caller: Caller, time: Micros): boolean {
    return this.latest(caller) >= time;
  }
}
