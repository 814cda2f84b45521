/** The event loop: the one place where time moves. */
import { accept, hangUp } from './apiserver/connections.ts';
import { exchangeAt } from './apiserver/exchange.ts';
import { takeGrant } from './apiserver/seats.ts';
import { serve } from './apiserver/serve.ts';
import { onClientTimer, type ClientTimerKind } from './clients/index.ts';
import { takeDue, type Timer } from './kernel/agenda.ts';
import type { Micros } from './kernel/units.ts';
import { CONTROL_PLANE_TIMERS } from './timers.ts';
import type { TimerKind, World } from './world.ts';

/** A timer for which `intercept` returns true is not fired: a driver has taken it, to hold something up. */
export function advance(world: World, until: Micros, intercept?: (timer: Timer<TimerKind>) => boolean): void {
  passOn(world);
  for (let timer = takeDue(world, until); timer !== undefined; timer = takeDue(world, until)) {
    if (intercept?.(timer)) continue;
    world.events++;
    const fire = CONTROL_PLANE_TIMERS.get(timer.kind);
    if (fire) fire(world, timer.id, timer.token);
    else onClientTimer(world, timer as Timer<ClientTimerKind>);
    passOn(world);
  }
  world.now = until;
}

/** Takes what clients have sent to the servers, and starts the requests that have been given seats. */
function passOn(world: World): void {
  const { outbox, servers } = world;
  for (let busy = true; busy;) {
    busy = false;
    for (let place = 0; place < outbox.length; place++) {
      const sent = outbox[place];
      if (sent.kind === 'request') accept(world, sent);
      else hangUp(world, sent.request);
    }
    while (outbox.length > 0) outbox.pop();
    for (const server of servers) {
      const { started } = server.limiter;
      for (let grant = started.shift(); grant !== undefined; grant = started.shift()) {
        const exchange = exchangeAt(world, grant.id);
        takeGrant(world, server, exchange, grant);
        serve(world, exchange);
        busy = true;
      }
    }
  }
}
