/** Which mechanisms were at work in a run. They tell what a violation comes from, and which remedies bear on it. */
import { SECOND, type Micros } from '../model/kernel/units.ts';
import type { Handlers } from './property.ts';
import { Dense } from './shared/dense.ts';

export type Sign =
  | 'cold-cache'
  | 'failed-fill'
  /** etcd served lists to clients. */
  | 'scans'
  /** Flow control refused a request, or kept it waiting for long. */
  | 'queues'
  | 'alarm'
  | 'election'
  /** A call to an admission webhook failed, or took long. */
  | 'webhook'
  /** A server listened for long before it turned ready. */
  | 'slow-start'
  /** A server exited because a post-start hook had failed. */
  | 'failed-start'
  /** An informer listed at one version again and again, and its watch was told 410 each time. */
  | 'relist-loop';

const LOOP = 3;
const SLOW_START = 30 * SECOND;

export function signsIn(signs: Set<Sign>): Handlers {
  const listed = new Dense<number>();
  const listening = new Map<number, Micros>();
  const expired = new Dense<{ version: number; times: number }>();
  return {
    cache: ({ state }) => state !== 'warm' && signs.add(state === 'cold' ? 'cold-cache' : 'failed-fill'),
    scan: ({ request }) => request?.verb === 'list' && signs.add('scans'),
    'seat-wait': ({ outcome, waited }) => (outcome !== 'started' || waited > SECOND) && signs.add('queues'),
    server({ server, state, reason, at }) {
      if (reason === 'startup-hook') signs.add('failed-start');
      if (state === 'ready' && at - (listening.get(server) ?? at) > SLOW_START) signs.add('slow-start');
      if (state === 'up') listening.set(server, at);
      else listening.delete(server);
    },
    alarm: () => signs.add('alarm'),
    election: () => signs.add('election'),
    'webhook-call': ({ outcome, takes }) =>
      (outcome !== 'answered' || takes > SECOND) && signs.add('webhook'),
    response: ({ request, status, revision }) =>
      request.verb === 'list' && status === 200 && listed.set(request.caller.id, revision),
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
