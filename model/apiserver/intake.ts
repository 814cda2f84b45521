/**
 * A server reads requests no faster than its cores could serve the cheapest. So a herd reaches flow control
 * over time, and few of its watches are refused, as in recordings/costs/bursts.jsonl.
 */
import type { Micros } from '../kernel/units.ts';
import type { World } from '../world.ts';
import { recordOf } from './callers.ts';
import { amountFor, ROUND_TRIP, SERVER_COST } from './costs.ts';
import { continueAfter, type Exchange } from './exchange.ts';
import type { Server } from './server.ts';

const REQUEST_WORK = amountFor(SERVER_COST.request.work, 0);

function timeFor({ processor }: Server, work: Micros): Micros {
  return work / (processor.cores * processor.speed);
}

export function intakeTime(server: Server, requests: number): Micros {
  return timeFor(server, requests * REQUEST_WORK);
}

/** Work that holds up every request behind it, such as a handshake. Returns how long until it begins. */
export function takeIn({ now }: World, server: Server, work: Micros): Micros {
  const wait = Math.max(0, server.intakeFreeAt - now);
  server.intakeFreeAt = now + wait + timeFor(server, work);
  return wait;
}

/** Whether it has to wait for its turn, and arrives again then. A flood has its own pace, and its own connections. */
export function awaitsIntake(world: World, server: Server, exchange: Exchange): boolean {
  if (exchange.waitedForIntake || exchange.isPart || recordOf(world, exchange.request.caller).spread)
    return false;
  const wait = takeIn(world, server, exchange.count * REQUEST_WORK);
  if (wait <= ROUND_TRIP) return false;
  exchange.waitedForIntake = true;
  continueAfter(world, exchange, wait, 'request-arrives');
  return true;
}
