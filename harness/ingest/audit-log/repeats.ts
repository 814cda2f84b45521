/** Tells the events that have been read before, as from a log and its copy, in about 16 bytes an event. */
import type { AuditEvent } from './event.ts';

/** The function returned is true for an event the first time that it is given it. */
export function firstSightings(): (event: AuditEvent) => boolean {
  // Open addressing, since a `Set` takes several times the memory and holds only 2^24 entries.
  let slots = new Float64Array(1024);
  let used = 0;
  const add = (print: number): boolean => {
    let slot = print % slots.length;
    while (slots[slot] !== 0 && slots[slot] !== print) slot = (slot + 1) % slots.length;
    if (slots[slot] === print) return false;
    slots[slot] = print;
    return true;
  };
  return (event) => {
    if (event.id === '') return true;
    if (!add(fingerprintOf(event))) return false;
    if (++used > 0.75 * slots.length) {
      const outgrown = slots;
      slots = new Float64Array(2 * outgrown.length);
      for (const print of outgrown) if (print !== 0) add(print);
    }
    return true;
  };
}

/** 52 bits, and never 0. A client may choose its requests' ID, so the ID alone is not enough. */
function fingerprintOf({ id, stage, receivedAt }: AuditEvent): number {
  const high = hashOf(stage, hashOf(id, receivedAt % 2 ** 32)) >>> 12;
  return high * 2 ** 32 + (hashOf(id, hashOf(stage, receivedAt % 2 ** 32)) >>> 0) + 1;
}

/** FNV-1a. */
export function hashOf(text: string, seed = 0x811c9dc5): number {
  let hash = seed;
  for (let index = 0; index < text.length; index++)
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash;
}
