/** The controller's end of one request, whether it speaks HTTP/2, HTTP/1.1 or WebSocket. */
import { ServerResponse, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import type { Http2ServerResponse } from 'node:http2';
import type { Socket } from 'node:net';
import { WebSocketServer, type WebSocket } from 'ws';
import { ignoreError } from '../../servers/loopback.ts';

export interface Downstream {
  answer(status: number, headers: OutgoingHttpHeaders, body: Buffer | string): void;
  /** Answers a watch with 200, at once. */
  open(headers: OutgoingHttpHeaders): void;
  write(event: Buffer | string): void;
  end(): void;
  /** Resets the stream. Where a connection has only one, that drops the connection. */
  reset(): void;
  onClose(listener: () => void): void;
}

export function overHttp(response: Http2ServerResponse | ServerResponse): Downstream {
  // The two classes agree on all that is used here but for how to reset.
  const common = response as ServerResponse;
  common.on('error', ignoreError);
  return {
    answer: (status, headers, body) => void common.writeHead(status, headers).end(body),
    open(headers) {
      common.writeHead(200, headers);
      if (response instanceof ServerResponse) response.flushHeaders();
    },
    write: (event) => void common.write(event),
    end: () => void common.end(),
    reset() {
      if (response instanceof ServerResponse) response.destroy();
      else response.stream.destroy(new Error('reset by the proxy'));
    },
    onClose: (listener) => void common.on('close', listener),
  };
}

const upgrader = new WebSocketServer({ noServer: true, clientTracking: false });

export function overWebSocket(request: IncomingMessage, socket: Socket, head: Buffer): Downstream {
  let upgraded: WebSocket | undefined;
  socket.on('error', ignoreError);
  return {
    answer(status, headers, body) {
      const response = new ServerResponse(request);
      response.assignSocket(socket);
      response.writeHead(status, { ...headers, connection: 'close' }).end(body, () => socket.end());
    },
    open: () =>
      upgrader.handleUpgrade(request, socket, head, (made) => (upgraded = made.on('error', ignoreError))),
    write: (event) => upgraded?.send(event.toString()),
    end: () => upgraded?.close(1000),
    reset: () => void socket.destroy(),
    onClose: (listener) => void socket.on('close', listener),
  };
}
