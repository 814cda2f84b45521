/** Naming what went wrong, in the words that profiles use. */
import type { Cause, Reply, WatchEnd } from '../protocol.ts';
import type { Fault } from './profile.ts';

function statusFault(status: number, cause: Cause): Fault {
  return cause === 'version-too-large' ? cause : status;
}

export function faultOfReply({ status, cause }: Reply): Fault {
  if (status !== 0) return statusFault(status, cause);
  return cause === 'refused' ? cause : cause === 'client-timeout' ? 'timeout' : 'reset';
}

export function faultOfEnd({ how, status, cause }: WatchEnd): Fault {
  return how === 'error' ? statusFault(status, cause) : how === 'hung-up' ? 'reset' : how;
}

/** A version that is too large is also a 504, and every status is also its class. */
export function among(faults: readonly Fault[], fault: Fault): boolean {
  if (faults.includes(fault)) return true;
  if (fault === 'version-too-large') return among(faults, 504);
  return typeof fault === 'number' && faults.includes(fault < 500 ? '4xx' : '5xx');
}
