/**
 * A weighted request reaches a server in parts, each too small to upset its priority level. One part is the
 * request itself. The others are its echoes: they queue, cost and write like any request, and answer no one.
 */
import type { Flow } from '../apf/classify.ts';
import { mostTogether } from '../apf/limiter.ts';
import type { Work } from '../apf/work.ts';
import { between } from '../kernel/random.ts';
import { MILLISECOND } from '../kernel/units.ts';
import { apiRequest, type ApiRequest } from '../protocol.ts';
import type { World } from '../world.ts';
import { recordOf } from './callers.ts';
import { continueAfter, openExchange, type Exchange } from './exchange.ts';
import { intakeTime } from './intake.ts';
import { setupOf, type Server } from './server.ts';

/** About what a small request takes, so that steady traffic does not queue behind itself. */
const GAP = 5 * MILLISECOND;
const LONGEST_SPREAD = 200 * MILLISECOND;

export function isEcho({ weight }: ApiRequest): boolean {
  return weight === 0;
}

/** Whether it came in parts, each of which is yet to arrive. */
export function splits(world: World, server: Server, exchange: Exchange, flow: Flow, work: Work): boolean {
  const { request } = exchange;
  const most = mostTogether(server.limiter, setupOf(world, server).flowControl, flow, work);
  if (exchange.isPart || exchange.count <= most) return false;
  const parts = Math.ceil(request.weight / most);
  // One that waited for its turn is in a herd, and so are all its members.
  const spread = exchange.waitedForIntake ? 0 : Math.min(GAP, LONGEST_SPREAD / parts);
  const gap = recordOf(world, request.caller).spread
    ? spread
    : Math.max(spread, intakeTime(server, request.weight / parts));
  // Its own turn is anywhere among them, so that its fate is a fair sample of theirs.
  const turn = between(world.random, 0, parts);
  for (let index = 0; index < parts; index++) {
    const part = index === 0 ? exchange : openExchange(world, echoOf(world, request));
    part.server = server.index;
    part.isPart = true;
    part.first = Math.floor((index * request.weight) / parts);
    part.count = Math.floor(((index + 1) * request.weight) / parts) - part.first;
    continueAfter(world, part, ((index + turn) % parts) * gap, 'request-arrives');
  }
  return true;
}

function echoOf(world: World, request: ApiRequest): ApiRequest {
  return apiRequest(world.fleet.nextRequest++, request.at, request.caller, request.verb, request, 0);
}

/** The users that an echo stands for are not known by name, and any hand is as likely for them. */
export function flowOfPart(world: World, server: Server, { request }: Exchange, flow: Flow): Flow {
  const { caller } = request;
  if (!isEcho(request) || recordOf(world, caller).users === 1 || flow.distinguisher !== caller.user)
    return flow;
  const { queues } = setupOf(world, server).flowControl.levels[flow.level];
  const shift = between(world.random, 0, queues);
  return { ...flow, hand: flow.hand.map((queue) => (queue + shift) % queues) };
}
