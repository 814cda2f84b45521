import { MILLISECOND, type Micros } from '../../../model/kernel/units.ts';

/** Real time as observations count it. It stands at 0 until it is started. */
export class DrillClock {
  private origin = Infinity;

  start(): void {
    this.origin = performance.now();
  }

  now(): Micros {
    return Math.max(0, this.at(performance.now()));
  }

  /** Of a reading of `performance.now()`. Negative for one from before the start. */
  at(milliseconds: number): Micros {
    return Math.round((milliseconds - this.origin) * MILLISECOND);
  }
}
