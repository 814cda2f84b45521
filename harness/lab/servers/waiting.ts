import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 50;

/** Whether `condition` came true in time. */
export async function waitUntil(
  condition: () => boolean | Promise<boolean>,
  timeoutMs: number,
  pollMs = POLL_MS,
): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  while (!(await condition())) {
    if (performance.now() >= deadline) return false;
    await sleep(pollMs);
  }
  return true;
}
