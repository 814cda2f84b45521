/** A bare client for the lab's apiserver. It never retries, so every request is one that the caller made. */
import http2 from 'node:http2';
import type { NetworkFailure } from '../../../model/protocol.ts';
import { ignoreError } from './loopback.ts';
import { connectWide } from './wide-session.ts';

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: {
    name?: string;
    namespace?: string;
    resourceVersion?: string;
    annotations?: Record<string, string>;
    [field: string]: unknown;
  };
  [field: string]: unknown;
}

export interface RequestOptions {
  readonly method?: string;
  /** A string is sent as it is, anything else as JSON. */
  readonly body?: unknown;
  readonly headers?: http2.OutgoingHttpHeaders;
  /** For the whole answer: by default 60 s. */
  readonly timeoutMs?: number;
  /** Hangs up. */
  readonly signal?: AbortSignal;
}

export interface Answer {
  /** 0 when no whole answer came, and `failure` says why. */
  readonly status: number;
  readonly failure: NetworkFailure | null;
  readonly headers: http2.IncomingHttpHeaders;
  /** In seconds; 0 without the header. */
  readonly retryAfter: number;
  readonly body: string;
  readonly elapsedMs: number;
}

export interface StreamedEvent {
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK' | 'ERROR';
  /** For an `ERROR`, a Status with its `code`. */
  readonly object: KubeObject;
}

export interface WatchOptions {
  readonly headers?: http2.OutgoingHttpHeaders;
  /** With a listener, events are not kept in `events`. */
  readonly onEvent?: (event: StreamedEvent) => void;
  /** Reads no event until `resume`. */
  readonly paused?: boolean;
}

export interface Watch {
  /** Settles with the headers of a 200, or with the whole of any other answer. It has no time limit. */
  readonly answer: Promise<Answer>;
  readonly events: readonly StreamedEvent[];
  readonly ended: Promise<'closed' | 'broken' | 'hung-up'>;
  state(): 'pending' | 'open' | 'closed' | 'broken' | 'hung-up';
  resume(): void;
  close(): void;
}

/** One HTTP/2 connection, made again when it is next needed after a break. */
export interface ApiClient {
  /** Never rejects. `url` is a path with its query. */
  request(url: string, options?: RequestOptions): Promise<Answer>;
  /** The parsed body of a request that has to succeed. */
  json<Body = KubeObject>(url: string, options?: RequestOptions): Promise<Body>;
  /** `url` has `watch=true` in it. */
  watch(url: string, options?: WatchOptions): Watch;
  close(): void;
}

export interface Endpoint {
  readonly url: string;
  /** The certificates to trust, as PEM. */
  readonly ca: string;
  /** Sent with every request. */
  readonly headers: http2.OutgoingHttpHeaders;
  /** Takes megabytes ahead of its reader. Without it, a paused watch soon holds up the server. */
  readonly wide?: boolean;
}

/** Returns a function that opens streams on one connection, and one that drops the connection. */
export function connection({ url, ca, headers: always, wide }: Endpoint): {
  open(headers: http2.OutgoingHttpHeaders): http2.ClientHttp2Stream;
  close(): void;
} {
  const sessions = new Set<http2.ClientHttp2Session>();
  const connect = (): http2.ClientHttp2Session => {
    const session = (wide ? connectWide : http2.connect)(url, { ca, maxSessionMemory: 4096 });
    sessions.add(session);
    return session.on('error', ignoreError).on('close', () => sessions.delete(session));
  };
  return {
    open(headers) {
      const session = [...sessions].find(({ closed, destroyed }) => !closed && !destroyed) ?? connect();
      return session.request({ ...always, ...headers }, { endStream: false });
    },
    close: () => sessions.forEach((session) => session.destroy()),
  };
}

export function createClient(endpoint: Endpoint): ApiClient {
  const { open, close } = connection(endpoint);
  const request: ApiClient['request'] = (url, options = {}) => {
    const { method = 'GET', body, headers, timeoutMs = 60_000, signal } = options;
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const exchange = follow(open({ ':method': method, ':path': url, 'content-type': type, ...headers }));
    const timer = setTimeout(() => exchange.giveUp('client-timeout'), timeoutMs);
    const hangUp = (): void => exchange.giveUp('hung-up');
    exchange.stream.end(typeof body === 'string' ? body : JSON.stringify(body));
    if (signal?.aborted) hangUp();
    signal?.addEventListener('abort', hangUp);
    return exchange.whole().finally(() => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', hangUp);
    });
  };
  return {
    request,
    async json<Body>(url: string, options?: RequestOptions) {
      const answer = await request(url, options);
      if (isSuccess(answer)) return JSON.parse(answer.body) as Body;
      throw new Error(`${options?.method ?? 'GET'} ${url}: ${describeAnswer(answer)}`);
    },
    watch: (url, options = {}) => watch(follow(open({ ':path': url, ...options.headers }).end()), options),
    close,
  };
}

export function isSuccess({ status }: Answer): boolean {
  return status >= 200 && status < 300;
}

/** The status, and the server's own message if it sent one. */
export function describeAnswer({ status, failure, body }: Answer): string {
  if (failure !== null) return `no answer (${failure})`;
  try {
    return `${status} ${(JSON.parse(body) as { message?: string }).message ?? ''}`;
  } catch {
    return `${status} ${body.trim()}`;
  }
}

interface Exchange {
  readonly stream: http2.ClientHttp2Stream;
  /** Settles when the stream is over, with null after a clean end. */
  readonly over: Promise<NetworkFailure | null>;
  answer(body: string, failure: NetworkFailure | null): Answer;
  whole(): Promise<Answer>;
  giveUp(why: NetworkFailure): void;
}

function follow(stream: http2.ClientHttp2Stream): Exchange {
  const startedAt = performance.now();
  const { session } = stream;
  let headers: http2.IncomingHttpHeaders = {};
  let failure: NetworkFailure | null = null;
  stream.setEncoding('utf8').on('response', (sent) => (headers = sent));
  stream.on('error', (error: Error) => {
    failure ??=
      (error.cause as NodeJS.ErrnoException | undefined)?.code === 'ECONNREFUSED' ? 'refused' : 'reset';
  });
  const over = new Promise<NetworkFailure | null>((resolve) => {
    stream.on('close', () => {
      const clean = ':status' in headers && stream.rstCode === http2.constants.NGHTTP2_NO_ERROR;
      resolve(failure ?? (clean && (!session?.destroyed || session.closed) ? null : 'reset'));
    });
  });
  const answer: Exchange['answer'] = (body, failed) => ({
    status: failed === null ? Number(headers[':status']) : 0,
    failure: failed,
    headers,
    retryAfter: Number(headers['retry-after'] ?? 0),
    body,
    elapsedMs: performance.now() - startedAt,
  });
  return {
    stream,
    over,
    answer,
    async whole() {
      let body = '';
      stream.on('data', (text: string) => (body += text));
      const failed = await over;
      return answer(body, failed);
    },
    giveUp(why) {
      failure ??= why;
      stream.close(http2.constants.NGHTTP2_CANCEL);
      stream.destroy();
    },
  };
}

function watch(exchange: Exchange, { onEvent, paused = false }: WatchOptions): Watch {
  const { stream } = exchange;
  const events: StreamedEvent[] = [];
  let state: ReturnType<Watch['state']> = 'pending';
  let partial = '';
  const onText = (text: string): void => {
    const lines = (partial + text).split('\n');
    partial = lines.pop() ?? '';
    for (const line of lines) {
      const event = JSON.parse(line) as StreamedEvent;
      if (onEvent === undefined) events.push(event);
      else onEvent(event);
    }
  };
  const answer = new Promise<Answer>((resolve) => {
    stream.on('response', (headers) => {
      if (headers[':status'] !== 200) return resolve(exchange.whole());
      state = 'open';
      resolve(exchange.answer('', null));
      if (paused) stream.pause();
      stream.on('data', onText);
    });
    void exchange.over.then((failure) => resolve(exchange.answer('', failure)));
  });
  const ended = exchange.over.then((failure) => {
    const how = failure === null ? 'closed' : failure === 'hung-up' ? 'hung-up' : 'broken';
    state = how;
    return how;
  });
  return {
    answer,
    events,
    ended,
    state: () => state,
    resume() {
      paused = false;
      if (state === 'open') stream.resume();
    },
    close: () => exchange.giveUp('hung-up'),
  };
}
