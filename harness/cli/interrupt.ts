import { setMaxListeners } from 'node:events';
import { warn } from './stderr.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Runs `work` with a signal that Ctrl-C aborts, so that it can keep what it has. A second Ctrl-C kills. */
export async function interruptibly<Value>(work: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
  const controller = new AbortController();
  // Every replay and search under it listens, and advice makes dozens.
  setMaxListeners(0, controller.signal);
  const abort = (): void => {
    // A terminal signals the whole process group and npm passes the signal on, so one press comes twice.
    if (controller.signal.aborted) return;
    setTimeout(stopListening, 500).unref();
    warn('\nInterrupted: saving what was found. Press Ctrl-C again to stop at once.');
    controller.abort();
  };
  const stopListening = (): void => SIGNALS.forEach((signal) => process.off(signal, abort));
  SIGNALS.forEach((signal) => process.on(signal, abort));
  try {
    return await work(controller.signal);
  } finally {
    if (!controller.signal.aborted) stopListening();
  }
}
