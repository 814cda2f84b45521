/** Which mechanisms were at work in a run. They tell what a violation comes from, and which remedies bear on it. */
import { SECOND, type Micros } from '../model/kernel/units.ts';
import { UNSET } from '../model/protocol.ts';
import type { Handlers } from './property.ts';
import { ColdCaches, FRESHNESS_WAIT } from './recovery/cold-caches.ts';
import { Dense } from './shared/dense.ts';

export type Sign =
  | 'cold-cache'
  | 'failed-fill'
  /** etcd served lists to clients. */
  | 'scans'
  /** etcd served a consistent list that had waited in vain for a warm cache. */
  | 'lagging-cache'
  /** Flow control refused a request, or kept it waiting for long. */
  | 'queues'
  /** Something other than a lease was held back in the level of leader election. */
  | 'crowded-leaders'
  /** kube-proxy filled its queues in the controllers' level. */
  | 'crowded-controllers'
  /** Events took most of the nodes' level while others were refused there. */
  | 'crowded-nodes'
  | 'alarm'
  | 'election'
  /** A call to an admission webhook failed, or took long. */
  | 'webhook'
  /** A server listened for long before it turned ready. */
  | 'slow-start'
  /** A server served long lists soon after a start in which their cache missed the first count of objects. */
  | 'late-count'
  /** A server exited because a post-start hook had failed. */
  | 'failed-start'
  /** An informer listed at one version again and again, and its watch was told 410 each time. */
  | 'relist-loop';

const LOOP = 3;
const SLOW_START = 30 * SECOND;
/** How long the first count waits for a cache, and the longest that the next one can take to come. */
const COUNTS = { first: 3 * SECOND, next: 135 * SECOND };
/** About what one seat is meant for. */
const LONG_LIST = 100;

export function signsIn(signs: Set<Sign>): Handlers {
  const caches = new ColdCaches();
  const listed = new Dense<number>();
  const listening = new Map<number, Micros>();
  const startedAt = new Map<number, Micros>();
  const uncountedUntil = new Map<string, Micros>();
  const expired = new Dense<{ version: number; times: number }>();
  return {
    cache(seen) {
      const { server, resource, state, at } = seen;
      caches.note(seen);
      const start = startedAt.get(server) ?? Infinity;
      if (state !== 'warm') signs.add(state === 'cold' ? 'cold-cache' : 'failed-fill');
      else if (at > start + COUNTS.first) uncountedUntil.set(`${server} ${resource}`, start + COUNTS.next);
    },
    scan({ at, request, server, resource }) {
      if (request?.verb !== 'list') return;
      signs.add('scans');
      const isConsistent = request.resourceVersion === UNSET && request.continue === null;
      if (
        isConsistent &&
        at - request.at >= FRESHNESS_WAIT &&
        !caches.coldAfter(server, resource, request.at)
      )
        signs.add('lagging-cache');
    },
    'seat-wait'({ outcome, waited, level, request, heldForEvents, seatsInUse }) {
      if (outcome === 'started' && waited <= SECOND) return;
      signs.add('queues');
      if (level === 'leader-election' && request.caller.purpose !== 'leader-lease')
        signs.add('crowded-leaders');
      if (outcome !== 'queue-full') return;
      if (level === 'workload-high' && request.caller.client === 'kube-proxy')
        signs.add('crowded-controllers');
      if (level === 'system' && 2 * heldForEvents > seatsInUse) signs.add('crowded-nodes');
    },
    server({ server, state, reason, at }) {
      if (reason === 'startup-hook') signs.add('failed-start');
      if (state === 'ready' && at - (listening.get(server) ?? at) > SLOW_START) signs.add('slow-start');
      if (state === 'up') startedAt.set(server, at);
      if (state === 'up') listening.set(server, at);
      else listening.delete(server);
    },
    alarm: () => signs.add('alarm'),
    election: () => signs.add('election'),
    'webhook-call': ({ outcome, takes }) =>
      (outcome !== 'answered' || takes > SECOND) && signs.add('webhook'),
    response({ at, request: { verb, caller }, server, status, revision, items }) {
      if (verb !== 'list' || status !== 200) return;
      listed.set(caller.id, revision);
      if (items > LONG_LIST && at < (uncountedUntil.get(`${server} ${caller.resource}`) ?? 0))
        signs.add('late-count');
    },
    'watch-end'({ request: { caller, resourceVersion: version }, status }) {
      if (status !== 410 || listed.get(caller.id) !== version) return;
      listed.delete(caller.id);
      const before = expired.get(caller.id);
      const { times } = expired.set(caller.id, {
        version,
        times: before?.version === version ? before.times + 1 : 1,
      });
      if (times >= LOOP) signs.add('relist-loop');
    },
  };
}
