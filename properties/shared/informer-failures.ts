import { MILLISECOND, SECOND } from '../../model/kernel/units.ts';
import { succeeded, type ApiRequest, type Reply, type WatchEnd } from '../../model/protocol.ts';

export type Failure = Reply | WatchEnd;

/** A shorter wait is no backoff: the request belongs to the attempt before it. */
export const AT_ONCE = 100 * MILLISECOND;

/** Like client-go, takes a watch that ends within a second for a refusal. */
export function endedAtOnce({ at, request }: WatchEnd): boolean {
  return at - request.at < SECOND;
}

export function isFailedReply(reply: Reply): boolean {
  return !succeeded(reply) && reply.cause !== 'hung-up' && reply.request.caller.purpose === 'informer';
}

export function isFailedWatch(end: WatchEnd): boolean {
  if (end.request.caller.purpose !== 'informer') return false;
  return end.how === 'error' || (end.how !== 'hung-up' && endedAtOnce(end));
}

/** A list, or a watch that begins with every object. */
export function readsEverything({ verb, sendInitialEvents, resourceVersion }: ApiRequest): boolean {
  return verb === 'list' || (verb === 'watch' && (sendInitialEvents || resourceVersion <= 0));
}
