import { SECOND, type Micros } from '../../model/kernel/units.ts';

/** Memory shared with a run, whose thread is too busy to read messages. */
export type Remote = Int32Array;

const STOP = 0;
const SIMULATED_SECONDS = 1;

export function remoteFor(signal?: AbortSignal): Remote {
  const remote = new Int32Array(new SharedArrayBuffer(2 * Int32Array.BYTES_PER_ELEMENT));
  const stop = (): number => Atomics.store(remote, STOP, 1);
  if (signal?.aborted) stop();
  signal?.addEventListener('abort', stop, { once: true });
  return remote;
}

/** For the run: says how far it has come, and learns whether to stop. */
export function checkIn(remote: Remote, now: Micros): boolean {
  Atomics.store(remote, SIMULATED_SECONDS, Math.floor(now / SECOND));
  return Atomics.load(remote, STOP) === 1;
}

export function simulatedSeconds(remote: Remote): number {
  return Atomics.load(remote, SIMULATED_SECONDS);
}
