/** client-go with one thing wrong. */
import { MILLISECOND } from '../../kernel/units.ts';
import type { Release } from '../../versions.ts';
import { extend, type Profile } from '../profile.ts';
import { clientGo } from './go.ts';

/** Below the least `Retry-After`, yet too slow to count as a storm. */
const SHORT_PACE = 500 * MILLISECOND;

export function hotLoop(release: Release): Profile {
  const base = clientGo(release);
  return extend(base, {
    requests: { repeats: 0, qps: -1 },
    informer: { backoff: { ...base.informer.backoff, steps: [0] } },
  });
}

export function noJitter(release: Release): Profile {
  const base = clientGo(release);
  return extend(base, { informer: { backoff: { ...base.informer.backoff, jitter: 0 } } });
}

export function ignoresRetryAfter(release: Release): Profile {
  return extend(clientGo(release), {
    requests: { retryAfterOn: ['5xx'] },
    informer: { reactions: [{ faults: [429], action: 'retry', wait: SHORT_PACE }] },
  });
}

export function retriesForbidden(release: Release): Profile {
  return extend(clientGo(release), {
    informer: { reactions: [{ faults: [403], action: 'retry', wait: SHORT_PACE }] },
  });
}

export function neverRelists(release: Release): Profile {
  return extend(clientGo(release), {
    informer: { reactions: [{ places: ['watch', 'stream'], action: 'resume', wait: 'backoff' }] },
  });
}

export function givesUpOn429(release: Release): Profile {
  return extend(clientGo(release), {
    requests: { retryAfterOn: ['5xx'] },
    informer: { reactions: [{ faults: [429], action: 'stall', wait: 0 }] },
  });
}
