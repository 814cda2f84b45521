import type { Micros } from '../../model/kernel/units.ts';

/** Counts what happened within a window that ends now. */
export class SlidingCount {
  private times: Micros[] = [];
  private first = 0;

  /** Adds one, and gives the count of those that are less than `window` old. */
  add(at: Micros, window: Micros): number {
    this.times.push(at);
    while (this.times[this.first] <= at - window) this.first++;
    if (this.first * 2 > this.times.length) {
      this.times = this.times.slice(this.first);
      this.first = 0;
    }
    return this.times.length - this.first;
  }
}
