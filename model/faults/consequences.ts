/** What breaks off when conditions worsen, and what carries on when they mend. */
import { probeBackend } from '../apiserver/aggregation.ts';
import { cutOff, reconnect } from '../apiserver/cut-off.ts';
import { exchangesWhere, selectionOf } from '../apiserver/exchange.ts';
import { resume } from '../apiserver/redial.ts';
import { storeAnswers, storeOf } from '../apiserver/store-link.ts';
import { endStream } from '../apiserver/streams.ts';
import type { World } from '../world.ts';
import type { Conditions } from './conditions.ts';

export function changeConditions(world: World, conditions: Conditions): void {
  const before = world.conditions;
  const answered = world.servers.map((server) =>
    world.stores.map((_, store) => storeAnswers(world, server, store)),
  );
  world.conditions = conditions;

  world.backends.forEach((backend, store) => {
    if (backend === null || conditions.stores[store].dead === before.stores[store].dead) return;
    // Its Service's endpoints change, which sets off a probe.
    probeBackend(world, store, backend);
    const watches = exchangesWhere(
      world,
      (exchange) =>
        exchange.stage === 'streaming' && storeOf(world, selectionOf(world, exchange).resource) === store,
    );
    for (const watch of watches) endStream(world, watch, 'closed');
  });
  for (const server of world.servers) {
    world.stores.forEach((_, store) => {
      const mended = !answered[server.index][store] && storeAnswers(world, server, store);
      if (mended && server.phase !== 'down')
        resume(world, server, (resource) => storeOf(world, resource) === store);
    });
  }
  for (const client of new Set([...before.cutClients, ...conditions.cutClients])) {
    const cut = conditions.cutClients.includes(client);
    if (cut !== before.cutClients.includes(client)) (cut ? cutOff : reconnect)(world, client);
  }
}
