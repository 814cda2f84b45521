/** When a client or a server gives up on a request, and what the client then hears. */
import { between } from '../kernel/random.ts';
import { NEVER, SECOND, type Micros } from '../kernel/units.ts';
import { isWrite, NONE, type ApiRequest } from '../protocol.ts';
import type { World } from '../world.ts';
import { answer } from './answers.ts';
import { dropConnection } from './connections.ts';
import type { Exchange } from './exchange.ts';
import { setupOf, type Server } from './server.ts';

const LONGEST_WRITE = 34 * SECOND;

/** `WithRequestDeadline` and `requestTimeoutUpperBound`; for a watch, `ListResource` (1.30–1.37). */
export function deadlineOf(world: World, server: Server, { at, verb, timeout }: ApiRequest): Micros {
  const { requestTimeout, minRequestTimeout } = setupOf(world, server);
  if (verb === 'watch') {
    return (
      world.now + (timeout > 0 ? timeout : between(world.random, minRequestTimeout, 2 * minRequestTimeout))
    );
  }
  const longest = isWrite(verb) ? Math.min(requestTimeout, LONGEST_WRITE) : requestTimeout;
  return Math.min(world.now + longest, timeout > 0 ? at + timeout : NEVER);
}

/** Ends a request that was not answered in time. A watch that is streaming has its own timer. */
export function onDeadline(world: World, exchange: Exchange): void {
  if (world.now < exchange.deadline || exchange.stage === 'streaming') return;
  const { at, verb, timeout } = exchange.request;
  if (verb !== 'watch' && timeout > 0 && world.now >= at + timeout) {
    answer(world, exchange, { status: 0, cause: 'client-timeout' });
  } else if (exchange.server === NONE || exchange.stage === 'waiting-for-network') {
    resetConnection(world, exchange);
  } else {
    answer(world, exchange, { status: verb === 'watch' ? 503 : 504, cause: 'deadline' });
  }
}

export function resetConnection(world: World, exchange: Exchange): void {
  dropConnection(world, exchange.request);
  answer(world, exchange, { status: 0, cause: 'reset' });
}
