import { backoffOnFailure } from './clients/backoff-on-failure.ts';
import { clientsStayUp } from './clients/clients-stay-up.ts';
import { eventualConvergence } from './clients/eventual-convergence.ts';
import { noRetryStorm } from './clients/no-retry-storm.ts';
import { retriesDesynchronized } from './clients/retries-desynchronized.ts';
import { retryAfterHonored } from './clients/retry-after-honored.ts';
import { terminalErrorsStop } from './clients/terminal-errors-stop.ts';
import { watchesResume } from './clients/watches-resume.ts';
import { consistentReads } from './consistency/consistent-reads.ts';
import { noTimeTravel } from './consistency/no-time-travel.ts';
import { watchGapless } from './consistency/watch-gapless.ts';
import { adminGetsThrough } from './fairness/admin-gets-through.ts';
import { clientsAreServed } from './fairness/clients-are-served.ts';
import { fairQueueIsolation } from './fairness/fair-queue-isolation.ts';
import { heartbeatsSurvive } from './fairness/heartbeats-survive.ts';
import { leadersKeepLeases } from './fairness/leaders-keep-leases.ts';
import type { Property } from './property.ts';
import { boundedEtcdLoad } from './recovery/bounded-etcd-load.ts';
import { noSeatStarvation } from './recovery/no-seat-starvation.ts';
import { readsHitTheCache } from './recovery/reads-hit-the-cache.ts';
import { readyMeansWarm } from './recovery/ready-means-warm.ts';
import { serversStayUp } from './recovery/servers-stay-up.ts';
import { webhooksRecover } from './recovery/webhooks-recover.ts';
import { aggregatedIsolated } from './storage/aggregated-isolated.ts';
import { etcdLeaderStable } from './storage/etcd-leader-stable.ts';
import { etcdWithinQuota } from './storage/etcd-within-quota.ts';
import { eventsIsolated } from './storage/events-isolated.ts';

/** In the order of docs/properties.md, which reports follow. */
export const PROPERTIES: readonly Property[] = [
  boundedEtcdLoad,
  noSeatStarvation,
  serversStayUp,
  readyMeansWarm,
  readsHitTheCache,
  webhooksRecover,
  noRetryStorm,
  retryAfterHonored,
  terminalErrorsStop,
  eventualConvergence,
  clientsStayUp,
  backoffOnFailure,
  retriesDesynchronized,
  watchesResume,
  watchGapless,
  consistentReads,
  noTimeTravel,
  fairQueueIsolation,
  clientsAreServed,
  heartbeatsSurvive,
  leadersKeepLeases,
  adminGetsThrough,
  etcdWithinQuota,
  etcdLeaderStable,
  eventsIsolated,
  aggregatedIsolated,
];
