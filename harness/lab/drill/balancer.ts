import net from 'node:net';
import { freePort, ignoreError, listen, LOOPBACK } from '../servers/loopback.ts';

/** Passes connections on to the apiserver, and refuses new ones while that is not ready, as the model's does. */
export interface Balancer {
  readonly url: string;
  admit(ready: boolean): Promise<void>;
  close(): void;
}

export async function startBalancer(apiServerUrl: string): Promise<Balancer> {
  const sockets = new Set<net.Socket>();
  const join = (from: net.Socket, to: net.Socket): void => {
    sockets.add(from);
    from.setNoDelay().on('error', ignoreError).pipe(to);
    from.on('close', () => {
      sockets.delete(from);
      to.destroySoon();
    });
  };
  const server = net.createServer((client) => {
    const upstream = net.connect(Number(new URL(apiServerUrl).port), LOOPBACK);
    join(client, upstream);
    join(upstream, client);
  });
  const port = await freePort();
  await listen(server, port);
  return {
    url: `https://${LOOPBACK}:${port}`,
    async admit(ready) {
      if (!ready) server.close();
      else if (!server.listening) await listen(server, port);
    },
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
