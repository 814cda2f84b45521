import { SECOND, type Micros } from '../../model/kernel/units.ts';
import type { CacheSeen } from '../../model/observations.ts';

/** How long a list waits for a cache that lags, before etcd gets it. */
export const FRESHNESS_WAIT = 3 * SECOND;

/** When each cache that has ever been cold turned warm again. */
export class ColdCaches {
  private readonly warmAt = new Map<string, Micros[]>();

  readonly note = ({ server, resource, state, at }: CacheSeen): void => {
    const byServer = this.warmAt.get(resource) ?? [];
    byServer[server] = state === 'warm' ? at : Infinity;
    this.warmAt.set(resource, byServer);
  };

  /** Whether the cache has been cold at any moment after `time`. */
  coldAfter(server: number, resource: string, time: Micros): boolean {
    return (this.warmAt.get(resource)?.[server] ?? -Infinity) > time;
  }
}
