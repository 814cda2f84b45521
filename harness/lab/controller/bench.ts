/** Everything that stays in place from one fault to the next. */
import type { Micros } from '../../../model/kernel/units.ts';
import { apiPath } from '../servers/apply.ts';
import type { KubeObject } from '../servers/client.ts';
import type { Lab } from '../servers/lab.ts';
import { waitUntil } from '../servers/waiting.ts';
import { describeExit, type Child } from '../servers/workspace.ts';
import type { Launcher } from './command.ts';
import { leasesHeld } from './leases.ts';
import type { Exchange } from './proxy/exchange.ts';
import type { Proxy } from './proxy/proxy.ts';

export interface Bench {
  readonly lab: Lab;
  readonly proxy: Proxy;
  readonly applied: readonly KubeObject[];
  readonly launcher: Launcher;
  readonly command: readonly string[];
  /** The user's own check of the controller's view. */
  readonly check: { readonly launcher: Launcher; readonly command: string } | null;
  readonly startTimeout: Micros;
  readonly convergeWithin: Micros;
  readonly signal: AbortSignal | undefined;
}

const CHECK_MS = { limit: 30_000, pause: 500 };
const WARM_MS = 60_000;

/** Like `waitUntil`, in microseconds. It throws when the run is interrupted. */
export function waitFor(
  { signal }: Bench,
  condition: () => boolean | Promise<boolean>,
  timeout: Micros,
): Promise<boolean> {
  return waitUntil(() => {
    signal?.throwIfAborted();
    return condition();
  }, timeout / 1000);
}

export async function pause(bench: Bench, length: Micros): Promise<void> {
  await waitFor(bench, () => false, length);
}

/** Null when the user's check passes or there is none; else how it failed, and its last output. */
export async function runCheck(bench: Bench): Promise<{ how: string; output: string } | null> {
  if (bench.check === null) return null;
  const child = bench.check.launcher.start(['/bin/sh', '-c', bench.check.command]);
  await waitFor(bench, () => child.exit() !== null, CHECK_MS.limit * 1000);
  const exit = child.exit();
  await bench.check.launcher.stop(child);
  if (exit?.code === 0) return null;
  await pause(bench, CHECK_MS.pause * 1000);
  const how = exit === null ? `did not end in ${CHECK_MS.limit / 1000} s` : describeExit(exit);
  return { how, output: child.lastOutput(5) };
}

/** So that a controller meets no cold cache but the one that is meant for it. */
export async function warmCaches(
  bench: Bench,
  resources: readonly { apiVersion: string; resource: string }[],
): Promise<void> {
  for (const { apiVersion, resource } of resources) {
    const url = `${apiPath(apiVersion)}/${resource.split('.')[0]}?resourceVersion=0`;
    await waitFor(bench, async () => (await bench.lab.admin.request(url)).status !== 429, WARM_MS * 1000);
  }
}

/** Also gives up its leases, so that the next process need not wait for them to run out. */
export async function stopController(
  bench: Bench,
  child: Child,
  exchanges: readonly Exchange[],
): Promise<void> {
  await bench.launcher.stop(child);
  bench.proxy.cut('reset', () => true);
  const body = { spec: { holderIdentity: '', renewTime: '2000-01-01T00:00:00.000000Z' } };
  for (const url of leasesHeld(exchanges)) await bench.lab.admin.request(url, { method: 'PATCH', body });
}
