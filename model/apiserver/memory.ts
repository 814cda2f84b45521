/** A server's memory: its caches, its watches, and the lists that it is putting together. */
import { after, type World } from '../world.ts';
import { MEMORY } from './costs.ts';
import type { Exchange } from './exchange.ts';
import { setupOf, type Server } from './server.ts';

export function holdMemory(world: World, server: Server, exchange: Exchange, bytes: number): void {
  exchange.bytesHeld += bytes;
  server.requestBytes += bytes;
  checkMemory(world, server);
}

export function freeMemory(server: Server, exchange: Exchange): void {
  server.requestBytes -= exchange.bytesHeld;
  exchange.bytesHeld = 0;
}

/** Counts again what changes slowly. */
export function measureMemory(world: World, server: Server): void {
  let bytes = MEMORY.idleServer;
  world.setup.resources.forEach(({ objectBytes }, resource) => {
    const cache = server.caches[resource];
    const cached = cache === null || cache.revision === 0 ? 0 : world.catalog.collections[resource].count;
    const watches = server.storeWatches[resource].watchers.count + (cache?.watchers.count ?? 0);
    bytes += cached * objectBytes * MEMORY.decodedFactor + watches * MEMORY.watch;
  });
  server.residentBytes = bytes;
  checkMemory(world, server);
}

function checkMemory(world: World, server: Server): void {
  if (server.residentBytes + server.requestBytes > setupOf(world, server).memoryBytes) {
    after(world, 0, 'out-of-memory', server.index, server.epoch);
  }
}
