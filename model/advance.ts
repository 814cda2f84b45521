/** The event loop: the one place where time moves. */
import { accept, hangUp } from './apiserver/connections.ts';
import { exchangeAt } from './apiserver/exchange.ts';
import { releaseLingering, takeGrant } from './apiserver/seats.ts';
import { serve } from './apiserver/serve.ts';
import { elect } from './apiserver/store-upkeep.ts';
import { onCacheTimer, onExchangeTimer, onServerTimer } from './apiserver/timers.ts';
import { onClientTimer, type ClientTimerKind } from './clients/index.ts';
import { endFault } from './faults/active.ts';
import { takeDue, type Timer } from './kernel/agenda.ts';
import { onProcessorTimer } from './kernel/processor.ts';
import type { Micros } from './kernel/units.ts';
import { tick } from './tick.ts';
import type { TimerKind, World } from './world.ts';

/** A timer for which `intercept` returns true is not fired: a driver has taken it, to hold something up. */
export function advance(world: World, until: Micros, intercept?: (timer: Timer<TimerKind>) => boolean): void {
  passOn(world);
  for (let timer = takeDue(world, until); timer !== undefined; timer = takeDue(world, until)) {
    if (intercept?.(timer)) continue;
    world.events++;
    fire(world, timer);
    passOn(world);
  }
  world.now = until;
}

function fire(world: World, timer: Timer<TimerKind>): void {
  const { kind, id, token } = timer;
  switch (kind) {
    case 'write-commits':
    case 'answer-ready':
    case 'answer-arrives':
    case 'request-arrives':
    case 'request-resumes':
    case 'queue-timeout':
    case 'deadline':
    case 'revision-read':
    case 'freshness-timeout':
    case 'range-read':
    case 'watch-due':
    case 'watch-read':
    case 'watch-drained':
    case 'watch-lost':
      return onExchangeTimer(world, kind, id, token);
    case 'watchers-closed':
    case 'fill-due':
    case 'fill-read':
    case 'fill-decoded':
    case 'progress-arrives':
    case 'etcd-watch-resumes':
      return onCacheTimer(world, kind, id, token);
    case 'server-drains':
    case 'server-exits':
    case 'server-starts':
    case 'server-listens':
    case 'own-lease-due':
    case 'out-of-memory':
      return onServerTimer(world, kind, id, token);
    case 'seats-released':
      return releaseLingering(world, world.servers[id], token);
    case 'server-cpu':
      return onProcessorTimer(world, world.servers[id].processor, token);
    case 'store-cpu':
      return onProcessorTimer(world, world.stores[id].processor, token);
    case 'wal-stalled':
      if (world.stores[id].term === token) elect(world, id, 'slow-wal', world.stores[id].patience);
      return;
    case 'fault-ends':
      return endFault(world, id);
    case 'tick':
      return tick(world);
    default:
      // Every kind that is left must be a client's, or this does not compile.
      kind satisfies ClientTimerKind;
      return onClientTimer(world, timer as Timer<ClientTimerKind>);
  }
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
