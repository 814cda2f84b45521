/** Resets connections just as their clients go away. The test is whether this process then exits. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import tls from 'node:tls';
import { startProxy } from '../proxy/proxy.ts';

const { cert, key } = JSON.parse(process.argv[2]);
const proxy = await startProxy({ url: '', ca: cert, headers: {} }, { cert, key });
const { hostname, port } = new URL(JSON.parse(proxy.kubeconfig).clusters[0].cluster.server);
const echo = spawn('cat');
for (const protocol of ['h2', 'http/1.1', 'h2', 'http/1.1']) {
  const socket = tls.connect({ host: hostname, port: Number(port), ca: cert, ALPNProtocols: [protocol] });
  await once(socket.on('error', () => {}).resume(), 'session');
  await new Promise((resolve) => setTimeout(resolve, 50));
  socket.destroy();
  // The end of the connection and the echo then arrive in one turn of the event loop.
  echo.stdin.write('.');
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
  await once(echo.stdout, 'data');
  proxy.cut('reset', () => true);
}
echo.stdin.end();
proxy.close();
