/** A controller's leader election, as its traffic shows it. */
import { SECOND, seconds, type Micros } from '../../../model/kernel/units.ts';
import { isWrite } from '../../../model/protocol.ts';
import { collectionPath } from '../servers/apply.ts';
import { LEASES } from '../../config/cluster/built-in-resources.ts';
import { refusal, type Exchange } from './proxy/exchange.ts';

const USUAL_LEASE_SECONDS = 15;
/** With the usual lease and its 10 s renew deadline, a leader may be right to exit after 7 s without a renewal. */
const LEADER_SURVIVES = 7 / USUAL_LEASE_SECONDS;
const SLOW_ANSWER = 2 * SECOND;

/** The writes that took or kept a lease. One that gives it up is none. */
export function renewalsIn(exchanges: readonly Exchange[]): Exchange[] {
  return exchanges.filter(
    ({ asked, answer }) => asked.verb !== null && isWrite(asked.verb) && answer?.lease?.held,
  );
}

export function leaseDuration(renewal?: Exchange): Micros {
  return seconds(renewal?.answer?.lease?.seconds || USUAL_LEASE_SECONDS);
}

/** Their URLs. */
export function leasesHeld(exchanges: readonly Exchange[]): string[] {
  const urls = renewalsIn(exchanges).map(
    ({ asked }) =>
      `${collectionPath(asked.apiVersion, 'leases', asked.namespace)}/${encodeURIComponent(asked.name)}`,
  );
  return [...new Set(urls)];
}

/**
 * Whether a leader exited for want of a renewal, because the lab was away until `awayUntil`, or failed its
 * requests for the lease. One that has renewed since had another reason.
 */
export function wasCutOffFromLease(
  exchanges: readonly Exchange[],
  exitedAt: Micros,
  awayUntil: Micros,
): boolean {
  const last = renewalsIn(exchanges).findLast((renewal) => wasHeard(renewal, exchanges, exitedAt));
  if (last === undefined || exitedAt - last.at <= LEADER_SURVIVES * leaseDuration(last)) return false;
  const since = exchanges.filter(
    ({ at, asked }) => at >= last.at && asked.resource === LEASES && asked.verb !== 'watch',
  );
  return awayUntil > last.at || since.some(wasIllServed);
}

function wasIllServed({ at, answer }: Exchange): boolean {
  if (!answer?.status) return true;
  return answer.status === 429 || answer.status >= 500 || answer.at - at >= SLOW_ANSWER;
}

/** A renewal that comes back just as the deadline passes is too late, unless something else explains the exit. */
function wasHeard({ at, answer }: Exchange, exchanges: readonly Exchange[], exitedAt: Micros): boolean {
  const answeredAt = answer?.at ?? at;
  const isLaterRefusal = (other: Exchange): boolean =>
    other.at > answeredAt && other.asked.resource !== LEASES && refusal(other) > 0;
  return exitedAt - answeredAt > SLOW_ANSWER || exchanges.some(isLaterRefusal);
}
