/** A CRD's conversion webhook, which every read from the store passes through. */
import type { Micros } from '../kernel/units.ts';
import type { World } from '../world.ts';

export function conversionFails(world: World, resource: number): boolean {
  return world.conditions.failingConversions.includes(resource);
}

/** How many objects are decoded at once with ConcurrentWatchObjectDecode. */
const CONCURRENT_DECODES = 10;

/** The time that a conversion webhook adds to reading objects from the store. */
export function conversionTime(world: World, resource: number, objects: number, concurrent: boolean): Micros {
  return (objects * world.setup.resources[resource].conversionTime) / (concurrent ? CONCURRENT_DECODES : 1);
}
