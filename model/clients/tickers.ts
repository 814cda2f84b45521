/** Polls and writes on a ticker. A tick that comes while the last request is still out is skipped. */
import { between } from '../kernel/random.ts';
import type { Micros } from '../kernel/units.ts';
import type { Reply, RequestOptions } from '../protocol.ts';
import { call } from './call.ts';
import { clientOf, processOf, setLoopTimer, type ClientWorld, type Loop } from './fleet.ts';
import { sendNextPage } from './informer-requests.ts';

export function intervalOf(world: ClientWorld, loop: Loop): Micros {
  const { polls, writes } = clientOf(world, loop);
  return (loop.role === 'poll' ? polls : writes)[loop.slot].interval;
}

export function startStaggered(world: ClientWorld, loop: Loop, interval: Micros): void {
  setLoopTimer(world, loop, between(processOf(world, loop).random, 1, interval), 'client-wake');
}

export function pollOptions(world: ClientWorld, loop: Loop): RequestOptions {
  const { polls, profile } = clientOf(world, loop);
  const { resourceVersion, limit } = polls[loop.slot];
  return { resourceVersion, limit, timeout: profile.requests.timeout };
}

export function tick(world: ClientWorld, loop: Loop): void {
  const { writes, profile } = clientOf(world, loop);
  loop.since = world.now;
  if (loop.role === 'poll') call(world, loop, 'list', pollOptions(world, loop));
  else call(world, loop, writes[loop.slot].verb, { timeout: profile.requests.timeout });
}

export function onScheduledReply(world: ClientWorld, loop: Loop, { request, next }: Reply): void {
  if (next !== null) sendNextPage(world, loop, request.limit, next);
  else setLoopTimer(world, loop, untilNextTick(world, loop, intervalOf(world, loop)), 'client-wake');
}

export function untilNextTick(world: ClientWorld, loop: Loop, interval: Micros): Micros {
  return interval - ((world.now - loop.since) % interval);
}
