import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';

export const LOOPBACK = '127.0.0.1';

// Below the range that outgoing connections draw from, so that none takes the port of a restarting server.
const PORTS = [10_300, 30_000] as const;
const handedOut = new Set<number>();

export async function listen(server: net.Server, port: number): Promise<void> {
  await once(server.listen(port, LOOPBACK), 'listening');
}

export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(...PORTS);
    if (handedOut.has(port)) continue;
    const probe = net.createServer();
    try {
      await listen(probe, port);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') continue;
      throw error;
    }
    handedOut.add(port);
    await once(probe.close(), 'close');
    return port;
  }
}

/** For the errors of a connection whose end is noticed in another way. */
export function ignoreError(): void {}
