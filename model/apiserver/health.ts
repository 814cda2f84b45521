/** `/readyz` and `/livez`, and the balancer and supervisor that act on them, with kubeadm's thresholds. */
import { waitForCores } from '../kernel/processor.ts';
import { SECOND } from '../kernel/units.ts';
import type { World } from '../world.ts';
import { HAND_OFFS } from './costs.ts';
import { crash, reportServer } from './lifecycle.ts';
import { hasListed } from './own-lists.ts';
import { isListening, setupOf, type Server } from './server.ts';
import { readLatency, storeAnswers } from './store-link.ts';

const STORE_CHECK_TIMEOUT = 2 * SECOND;
const PROBE_TIMEOUT = 15 * SECOND;
const READINESS_FAILURES = 3;
const LIVENESS_PERIOD = 10 * SECOND;
const LIVENESS_FAILURES = 8;
const STARTUP_FAILURES = 24;

interface Health {
  readonly passes: boolean;
  /** The stores whose checks fail. */
  readonly stores: readonly number[];
}

export function healthOf(
  world: World,
  server: Server,
  path: 'readyz' | 'livez',
  excludeEtcd = false,
): Health {
  const { probesOverrideStores } = setupOf(world, server).behavior.release;
  const stores: number[] = [];
  world.setup.stores.forEach(({ role }, store) => {
    if (excludeEtcd || !(role === 'core' || (role === 'override' && probesOverrideStores))) return;
    const isAnswered = server.probeRedials[store] === null && storeAnswers(world, server, store);
    if (!isAnswered || readLatency(world, store) > STORE_CHECK_TIMEOUT) stores.push(store);
  });
  const answers = waitForCores(server.processor, world.now, HAND_OFFS.server) <= PROBE_TIMEOUT;
  const serving = path === 'livez' || (server.phase === 'up' && hasListed(server, 'informer'));
  const started = hookHasPassed(world, server) && hasListed(server, 'repair');
  return { passes: answers && serving && started && stores.length === 0, stores };
}

/** Waits once for the built-in caches, up to its timeout (`StorageReadinessHook.Hook`, 1.31–1.37). */
function hookHasPassed(world: World, server: Server): boolean {
  server.hookPassed ||=
    world.now >= server.startedAt + setupOf(world, server).storageInitializationTimeout ||
    server.caches.every(
      (cache, resource) => cache?.ready !== false || world.setup.resources[resource].servedBy !== 'built-in',
    );
  return server.hookPassed;
}

/** Called once a second for a server that runs. */
export function probeServer(world: World, server: Server): void {
  const ready = isListening(server) && probe(world, server, 'readyz');
  server.readinessFailures = ready ? 0 : server.readinessFailures + 1;
  if (ready !== server.ready && (ready || server.readinessFailures >= READINESS_FAILURES)) {
    server.ready = ready;
    reportServer(world, server, ready ? 'ready' : 'unready');
  }
  if (world.now % LIVENESS_PERIOD >= SECOND || server.phase !== 'up') return;
  const live = probe(world, server, 'livez');
  server.livenessFailures = live ? 0 : server.livenessFailures + 1;
  server.startupProbePassed ||= live;
  if (server.livenessFailures >= (server.startupProbePassed ? LIVENESS_FAILURES : STARTUP_FAILURES)) {
    crash(world, server, 'liveness-probe');
  }
}

function probe(world: World, server: Server, path: 'readyz' | 'livez'): boolean {
  const excludeEtcd = path === 'livez' && setupOf(world, server).livenessExcludesEtcd;
  const { passes, stores } = healthOf(world, server, path, excludeEtcd);
  if (passes) return true;
  const names = stores.map((store) => world.setup.stores[store].name);
  world.observations.push({ kind: 'probe-failed', at: world.now, server: server.index, path, stores: names });
  return false;
}
