/** Each cache is compared with etcd now and then, which reads its whole collection (`Checker.Run`, 1.34–1.37). */
import { between } from '../kernel/random.ts';
import { MINUTE, type Micros } from '../kernel/units.ts';
import type { World } from '../world.ts';
import { costsOf, HAND_OFFS } from './costs.ts';
import { perform } from './exchange.ts';
import { scanAll } from './scans.ts';
import { spend } from './memory.ts';
import { cacheId, setupOf, type Server } from './server.ts';
import { answersFor, readTask, reportScan } from './store-link.ts';

const CHECK_PERIOD = 5 * MINUTE;
const CHECK_JITTER = 0.5;

function drawPause({ random }: Server): Micros {
  return between(random, CHECK_PERIOD, CHECK_PERIOD * (1 + CHECK_JITTER));
}

/** A new process waits a whole pause. One that has run for a while is somewhere within one. */
export function planChecks(world: World, server: Server, process: 'new' | 'steady'): void {
  if (!setupOf(world, server).behavior.gates.DetectCacheInconsistency) return;
  server.caches.forEach((cache, resource) => {
    if (cache === null) return;
    const pause = drawPause(server);
    server.checksAt[resource] = world.now + (process === 'new' ? pause : between(server.random, 0, pause));
  });
}

/** Called once a second. It reads at the cache's revision. The model's caches are never found wrong. */
export function checkWhenDue(world: World, server: Server, resource: number): void {
  const cache = server.caches[resource];
  if (world.now < server.checksAt[resource] || cache === null || !answersFor(world, server, resource)) return;
  server.checksAt[resource] = world.now + drawPause(server);
  const { store, objectBytes } = world.setup.resources[resource];
  if (!cache.ready || cache.revision < world.stores[store].compacted) return;
  const { scanned, walked, largestBatch } = scanAll(
    world,
    server,
    resource,
    world.catalog.collections[resource].count,
  );
  server.counts[resource].listed = true;
  reportScan(world, server, resource, scanned, null);
  const task = readTask(world, store, scanned * objectBytes, walked, largestBatch * objectBytes);
  perform(world, task, 'check-read', cacheId(world, server, resource), cache.fillToken);
}

export function decodeCheck(world: World, server: Server, resource: number): void {
  const setup = world.setup.resources[resource];
  const { count } = world.catalog.collections[resource];
  const work = spend(world, server, costsOf(setup).decode, setup.objectBytes, count);
  const task = { processor: server.processor, work, handOffs: HAND_OFFS.server, bytes: 0, notBefore: 0 };
  perform(world, task, 'check-done', 0, 0);
}
