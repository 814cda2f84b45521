import type { Handlers } from '../property.ts';

/** Servers that listen again after a restart, and that only the wait for their own caches keeps from the balancer. */
export class KeptOut {
  private readonly starting = new Set<number>();
  /** A restart lasts until its slowest cache has had the extra time that the command gave it. */
  private readonly restarts = new Set<number>();

  readonly on = {
    server: ({ server, state }): void => {
      if (state === 'up') this.starting.add(server);
      else this.starting.delete(server);
    },
    fault: ({ id, phase, outage }): void => {
      if (phase === 'started' && outage?.of === 'server') this.restarts.add(id);
      else this.restarts.delete(id);
    },
  } satisfies Handlers;

  get isAny(): boolean {
    return this.starting.size > 0 && this.restarts.size === 0;
  }
}
