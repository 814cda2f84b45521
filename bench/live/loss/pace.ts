/** How much one TCP connection carries while packets are lost. */
import { once } from 'node:events';
import net from 'node:net';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort, ignoreError, listen, LOOPBACK } from '../../../harness/lab/servers/loopback.ts';
import { withLoss } from './network.ts';

export interface PaceRow {
  readonly input: { readonly percent: number; readonly connections: number; readonly seconds: number };
  /** The mean over the connections. */
  readonly observed: { readonly bytesPerSecond: number };
}

const SECONDS = 20;

function* endless(): Generator<Buffer> {
  const chunk = Buffer.alloc(64 * 1024);
  for (;;) yield chunk;
}

export async function measurePace(percent: number): Promise<PaceRow> {
  // Under little loss, many connections would measure the cores.
  const connections = percent < 5 ? 2 : 16;
  const server = net.createServer((socket) =>
    socket.on('error', ignoreError).once('data', () => Readable.from(endless()).pipe(socket)),
  );
  const port = await freePort();
  await listen(server, port);
  const sockets = Array.from({ length: connections }, () => net.connect(port, LOOPBACK));
  await Promise.all(sockets.map((socket) => once(socket, 'connect')));
  await withLoss(percent, [port], async () => {
    for (const socket of sockets) socket.resume().write('go');
    await sleep(SECONDS * 1000);
  });
  const bytes = sockets.reduce((sum, { bytesRead }) => sum + bytesRead, 0);
  for (const socket of sockets) socket.resetAndDestroy();
  server.close();
  return {
    input: { percent, connections, seconds: SECONDS },
    observed: { bytesPerSecond: Math.round(bytes / connections / SECONDS) },
  };
}
