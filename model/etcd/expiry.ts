/** Objects with a time to live. One etcd lease serves many writes, so they vanish in batches. */
import { MINUTE, type Micros } from '../kernel/units.ts';
import type { ResourceSetup } from '../setup.ts';

const WRITES_PER_LEASE = 1000;

interface Lease {
  expiresAt: Micros;
  /** It covers the objects after the previous lease's, up to and including this one. */
  lastObject: number;
  /** The older objects that an update moved to it. */
  renewed: number[];
}

export interface Expiry {
  leases: Lease[];
  /** Objects before this one have expired. */
  nextObject: number;
  /** The newest lease takes more writes until either runs out. */
  reusableUntil: Micros;
  writesLeft: number;
  /** By object: how many of the leases above have renewed it. It lives until the last has ended. */
  renewals: Record<number, number>;
}

function reusePeriod(timeToLive: Micros): Micros {
  return Math.min(MINUTE, Math.floor(timeToLive / 20));
}

/** The leases of objects that were created evenly over the last time to live. */
export function steadyExpiry({ objects, timeToLive }: ResourceSetup): Expiry {
  const leases: Lease[] = [];
  if (timeToLive > 0) {
    const batch = Math.min(
      WRITES_PER_LEASE,
      Math.ceil((objects * Math.max(1, reusePeriod(timeToLive))) / timeToLive),
    );
    for (let first = 0; first < objects; first += batch) {
      const end = Math.min(objects, first + batch);
      leases.push({ expiresAt: Math.ceil((timeToLive * end) / objects), lastObject: end - 1, renewed: [] });
    }
  }
  return { leases, nextObject: 0, reusableUntil: 0, writesLeft: 0, renewals: {} };
}

/** `leaseManager.GetLease`, 1.30–1.37. */
export function needsNewLease(expiry: Expiry, now: Micros): boolean {
  return expiry.writesLeft === 0 || now >= expiry.reusableUntil;
}

export function attachToLease(expiry: Expiry, now: Micros, timeToLive: Micros, object: number): void {
  leaseForWrite(expiry, now, timeToLive).lastObject = object;
}

/** An update gives an object its whole time to live again. */
export function renewLease(expiry: Expiry, now: Micros, timeToLive: Micros, object: number): void {
  leaseForWrite(expiry, now, timeToLive).renewed.push(object);
  expiry.renewals[object] = (expiry.renewals[object] ?? 0) + 1;
}

function leaseForWrite(expiry: Expiry, now: Micros, timeToLive: Micros): Lease {
  if (needsNewLease(expiry, now)) {
    expiry.reusableUntil = now + reusePeriod(timeToLive);
    expiry.writesLeft = WRITES_PER_LEASE;
    expiry.leases.push({ expiresAt: expiry.reusableUntil + timeToLive, lastObject: -1, renewed: [] });
  }
  expiry.writesLeft--;
  return expiry.leases[expiry.leases.length - 1];
}

/** Ends the leases that have run out, and calls `expire` for each of their objects. */
export function expireDue(expiry: Expiry, now: Micros, expire: (object: number) => void): void {
  const { leases, renewals } = expiry;
  while (leases.length > 0 && leases[0].expiresAt <= now) {
    const { lastObject, renewed } = leases[0];
    for (; expiry.nextObject <= lastObject; expiry.nextObject++) {
      if (!(expiry.nextObject in renewals)) expire(expiry.nextObject);
    }
    for (const object of renewed) {
      if (--renewals[object] > 0) continue;
      Reflect.deleteProperty(renewals, object);
      expire(object);
    }
    leases.shift();
  }
}

/** A new etcd leader gives each lease all that it was granted, and an election timeout (`lessor.Promote`, etcd 3.5–3.7). */
export function restartLeases(
  expiry: Expiry,
  now: Micros,
  timeToLive: Micros,
  electionTimeout: Micros,
): void {
  for (const lease of expiry.leases)
    lease.expiresAt = now + electionTimeout + timeToLive + reusePeriod(timeToLive);
}
