/** One request on its way through the proxy. Each answer is stamped before it is sent, never after. */
import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import { constants, type ClientHttp2Stream } from 'node:http2';
import type { WatchEnd } from '../../../../model/protocol.ts';
import { ignoreError } from '../../servers/loopback.ts';
import type { Downstream } from './downstream.ts';
import { finishedAt, now, type Exchange } from './exchange.ts';
import { failureStatus, splitEvents, versionIn } from './payload.ts';

/** What a request gets in place of the server's plain answer. */
export type Injection =
  | { readonly status: number; readonly retryAfter?: number }
  /** A watch that is answered 200 and ends at once, with an `ERROR` event unless the code is 0. */
  | { readonly errorEvent: number }
  /** The real server's answer to other options. Null removes one. */
  | { readonly query: Readonly<Record<string, string | null>> };

export interface Relay {
  readonly exchange: Exchange;
  start(injection: Injection | null, send: (url: string) => ClientHttp2Stream): void;
  /** Passes on no more events. */
  mute(): void;
  /** Ends it. For `reset`, the caller resets the connection. */
  cut(how: 'closed' | 'reset' | 'stream-reset'): void;
}

const JSON_TYPE = { 'content-type': 'application/json' };
const NOT_PASSED_ON =
  /^(:|sec-websocket-|(host|connection|keep-alive|upgrade|te|expect|transfer-encoding|http2-settings|proxy-connection|content-length|accept-encoding|authorization)$)/;

/** Without those that belong to one hop. Nothing is compressed, so that bodies can be read. */
export function passedHeaders(headers: IncomingHttpHeaders): OutgoingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !NOT_PASSED_ON.test(name)));
}

export function createRelay(exchange: Exchange, down: Downstream): Relay {
  let up: ClientHttp2Stream | undefined;
  let muted = false;
  const isOver = (): boolean => finishedAt(exchange) !== undefined;
  const noteAnswer = (status: number, retryAfter = 0, revision = 0): void => {
    exchange.answer = { at: now(), status, retryAfter, revision };
  };
  const noteEnd = (how: WatchEnd['how'], status = 0): boolean => {
    if (isOver()) return false;
    if (exchange.answer === undefined) noteAnswer(0);
    exchange.end = { at: now(), how, status };
    up?.close(constants.NGHTTP2_CANCEL);
    return true;
  };
  const cut: Relay['cut'] = (how) => {
    if (!noteEnd(how)) return;
    if (how === 'closed') down.end();
    if (how === 'stream-reset') down.reset();
  };
  down.onClose(() => noteEnd('hung-up'));

  const stream = (headers: IncomingHttpHeaders, from: ClientHttp2Stream): void => {
    const split = splitEvents(headers['content-type'] ?? '');
    noteAnswer(200);
    down.open(passedHeaders(headers));
    from.on('data', (chunk: Buffer) => {
      for (const { bytes, revision, error, synced } of split(chunk)) {
        if (muted || isOver()) return;
        if (error > 0) noteEnd('error', error);
        else exchange.events.push({ revision, synced });
        down.write(bytes);
        if (error > 0) down.end();
      }
    });
    from.on('end', () => cut(from.rstCode ? 'stream-reset' : 'closed'));
  };
  const whole = (headers: IncomingHttpHeaders, from: ClientHttp2Stream): void => {
    const chunks: Buffer[] = [];
    from.on('data', (chunk: Buffer) => chunks.push(chunk));
    from.on('end', () => {
      if (isOver() || from.rstCode) return;
      const body = Buffer.concat(chunks);
      const status = Number(headers[':status']);
      const version = versionIn(body, exchange.asked.verb === 'list' ? 'list' : 'object');
      noteAnswer(status, Number(headers['retry-after'] ?? 0), status < 300 ? version : 0);
      down.answer(status, passedHeaders(headers), body);
    });
  };

  return {
    exchange,
    cut,
    mute: () => void (muted = true),
    start(injection, send) {
      if (isOver()) return;
      if (injection !== null && 'status' in injection) {
        const { status, retryAfter = 0 } = injection;
        const headers = { ...JSON_TYPE, ...(retryAfter > 0 && { 'retry-after': String(retryAfter) }) };
        noteAnswer(status, retryAfter);
        down.answer(status, headers, JSON.stringify(failureStatus(status, retryAfter)));
      } else if (injection !== null && 'errorEvent' in injection) {
        const code = injection.errorEvent;
        noteAnswer(200);
        noteEnd(code > 0 ? 'error' : 'closed', code);
        down.open(JSON_TYPE);
        if (code > 0) down.write(`${JSON.stringify({ type: 'ERROR', object: failureStatus(code) })}\n`);
        down.end();
      } else {
        const sent = send(
          injection === null ? exchange.asked.url : withQuery(exchange.asked.url, injection.query),
        );
        up = sent.on('error', ignoreError).on('close', () => cut('stream-reset'));
        sent.on('response', (headers) => {
          if (isOver()) sent.resume();
          else if (exchange.asked.verb === 'watch' && headers[':status'] === 200) stream(headers, sent);
          else whole(headers, sent);
        });
      }
    },
  };
}

function withQuery(url: string, changes: Readonly<Record<string, string | null>>): string {
  const [path] = url.split('?', 1);
  const query = new URLSearchParams(url.slice(path.length));
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) query.delete(name);
    else query.set(name, value);
  }
  return `${path}?${query}`;
}
