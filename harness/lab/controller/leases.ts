/** A controller's leader election, as its traffic shows it. */
import { SECOND, type Micros } from '../../../model/kernel/units.ts';
import { isWrite } from '../../../model/protocol.ts';
import { collectionPath } from '../servers/apply.ts';
import { LEASES } from '../../config/cluster/built-in-resources.ts';
import type { Exchange } from './proxy/exchange.ts';

/** With the usual 10 s renew deadline, a leader may be right to exit after this long without a renewal. */
const LEADER_SURVIVES = 7 * SECOND;
const SLOW_ANSWER = 2 * SECOND;

function renewals(exchanges: readonly Exchange[]): Exchange[] {
  return exchanges.filter(
    ({ asked }) => asked.resource === LEASES && asked.verb !== null && isWrite(asked.verb),
  );
}

/** Their URLs. */
export function leasesHeld(exchanges: readonly Exchange[]): string[] {
  const urls = renewals(exchanges).map(
    ({ asked }) =>
      `${collectionPath(asked.apiVersion, 'leases', asked.namespace)}/${encodeURIComponent(asked.name)}`,
  );
  return [...new Set(urls)];
}

/**
 * Whether a leader went without a renewal before it exited because of the lab: the server was `away`, or
 * slow to answer. The write with which it gives the lease up may have succeeded, so any gap counts.
 */
export function wasCutOffFromLease(exchanges: readonly Exchange[], exitedAt: Micros, away: boolean): boolean {
  const sent = renewals(exchanges);
  const isPrompt = ({ at, answer }: Exchange): boolean =>
    Boolean(answer?.status) && (answer?.at ?? at) - at < SLOW_ANSWER;
  const times = [...sent.filter(isPrompt).map(({ at }) => at), exitedAt];
  const longGap = times.slice(1).some((at, index) => at - times[index] > LEADER_SURVIVES);
  return longGap && (away || !sent.every(isPrompt));
}
