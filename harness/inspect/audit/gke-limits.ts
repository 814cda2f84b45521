/** GKE's entries can show that a client retries too soon, but never that it does not. */
import { listed } from '../../../text/words.ts';
import { GKE_CAVEAT } from '../../ingest/audit-log/gke.ts';
import type { Verdict } from '../../result/result.ts';
import { NEED_CERTAIN_LOOPS } from './judges.ts';

const SHOWN_ONLY_BROKEN = ['no-retry-storm', 'retry-after-honored', 'terminal-errors-stop'];

export const GKE_NOTE = `${GKE_CAVEAT}. They can show a violation of ${listed(SHOWN_ONLY_BROKEN)}, but not that these hold, and nothing of ${listed(NEED_CERTAIN_LOOPS)}.`;

export function neverHeld(verdict: Verdict): Verdict {
  const { property, severity, status } = verdict;
  if (status === 'violated' || ![...SHOWN_ONLY_BROKEN, ...NEED_CERTAIN_LOOPS].includes(property))
    return verdict;
  const reason = "GKE's audit entries cannot show that this holds.";
  return { property, severity, status: 'not-exercised', exercised: 0, offenders: [], reason };
}
