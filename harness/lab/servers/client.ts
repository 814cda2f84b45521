/** A bare client for the lab's apiserver. It never retries, so every request is one that the caller made. */
import http2 from 'node:http2';
import type { NetworkFailure } from '../../../model/protocol.ts';
import { LINES, splitting } from './frames.ts';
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

export interface List {
  readonly metadata: { readonly resourceVersion?: string; readonly continue?: string };
  readonly items: readonly KubeObject[];
}

export interface RequestOptions {
  readonly method?: string;
  readonly body?: object | number;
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
  /** With a listener, events are not kept in `events`. */
  readonly onEvent?: (event: StreamedEvent) => void;
  /** Reads no event until `resume`. */
  readonly paused?: boolean;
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

/** One HTTP/2 connection, made again when it is next needed after a break. A `url` is a path with its query. */
export class ApiClient {
  private readonly sessions = new Set<http2.ClientHttp2Session>();

  constructor(private readonly endpoint: Endpoint) {}

  open(headers: http2.OutgoingHttpHeaders): http2.ClientHttp2Stream {
    const session =
      [...this.sessions].find(({ closed, destroyed }) => !closed && !destroyed) ?? this.connect();
    return session.request({ ...this.endpoint.headers, ...headers }, { endStream: false });
  }

  /** Never rejects. */
  request(url: string, options: RequestOptions = {}): Promise<Answer> {
    const { method = 'GET', body, headers, timeoutMs = 60_000, signal } = options;
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const stream = this.open({ ':method': method, ':path': url, 'content-type': type, ...headers });
    const call = new Call(stream.end(JSON.stringify(body)));
    const timer = setTimeout(() => call.close('client-timeout'), timeoutMs);
    const hangUp = (): void => call.close();
    if (signal?.aborted) hangUp();
    signal?.addEventListener('abort', hangUp);
    return call.whole().finally(() => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', hangUp);
    });
  }

  /** The parsed body of a request that has to succeed. */
  async json<Body = KubeObject>(url: string, options?: RequestOptions): Promise<Body> {
    const answer = await this.request(url, options);
    if (isSuccess(answer)) return JSON.parse(answer.body) as Body;
    throw new Error(`${options?.method ?? 'GET'} ${url}: ${describeAnswer(answer)}`);
  }

  /** `url` has `watch=true` in it. */
  watch(url: string, options: WatchOptions = {}): Watch {
    return new Watch(this.open({ ':path': url }).end(), options);
  }

  close(): void {
    for (const session of this.sessions) session.destroy();
  }

  private connect(): http2.ClientHttp2Session {
    const { url, ca, wide } = this.endpoint;
    const session = (wide ? connectWide : http2.connect)(url, { ca, maxSessionMemory: 4096 });
    this.sessions.add(session);
    return session.on('error', ignoreError).on('close', () => this.sessions.delete(session));
  }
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

class Call {
  /** Settles when the stream is over, with null after a clean end. */
  readonly ended: Promise<NetworkFailure | null>;
  private readonly startedAt = performance.now();
  private headers: http2.IncomingHttpHeaders = {};
  private failure: NetworkFailure | null = null;

  constructor(protected readonly stream: http2.ClientHttp2Stream) {
    const { session } = stream;
    stream.on('response', (sent) => (this.headers = sent));
    stream.on('error', ({ cause }: { cause?: NodeJS.ErrnoException }) => {
      this.failure ??= cause?.code === 'ECONNREFUSED' ? 'refused' : 'reset';
    });
    this.ended = new Promise((resolve) => {
      stream.on('close', () => {
        const clean = ':status' in this.headers && stream.rstCode === http2.constants.NGHTTP2_NO_ERROR;
        resolve(this.failure ?? (clean && (!session?.destroyed || session.closed) ? null : 'reset'));
      });
    });
  }

  async whole(): Promise<Answer> {
    let body = '';
    this.stream.setEncoding('utf8').on('data', (text: string) => (body += text));
    return this.answerWith(await this.ended, body);
  }

  close(why: NetworkFailure = 'hung-up'): void {
    this.failure ??= why;
    this.stream.close(http2.constants.NGHTTP2_CANCEL);
    this.stream.destroy();
  }

  protected answerWith(failure: NetworkFailure | null, body = ''): Answer {
    const { headers } = this;
    const status = failure === null ? Number(headers[':status']) : 0;
    const retryAfter = Number(headers['retry-after'] ?? 0);
    return { status, failure, headers, retryAfter, body, elapsedMs: performance.now() - this.startedAt };
  }
}

export class Watch extends Call {
  /** Settles with the headers of a 200, or with the whole of any other answer. It has no time limit. */
  readonly answer: Promise<Answer>;
  /** The same, for a look that does not wait. */
  answered?: Answer;
  readonly events: StreamedEvent[] = [];
  state: 'open' | 'closed' | 'broken' = 'open';
  private paused: boolean;

  constructor(stream: http2.ClientHttp2Stream, { onEvent, paused = false }: WatchOptions) {
    super(stream);
    this.paused = paused;
    const take = onEvent ?? ((event) => this.events.push(event));
    const onChunk = splitting(LINES, (line) => take(JSON.parse(line.toString()) as StreamedEvent));
    this.answer = new Promise<Answer>((resolve) => {
      stream.on('response', (headers) => {
        if (headers[':status'] !== 200) return resolve(this.whole());
        resolve(this.answerWith(null));
        if (this.paused) stream.pause();
        stream.on('data', onChunk);
      });
      void this.ended.then((failure) => {
        this.state = failure === null ? 'closed' : 'broken';
        resolve(this.answerWith(failure));
      });
    }).then((answer) => (this.answered = answer));
  }

  resume(): void {
    this.paused = false;
    if (this.answered) this.stream.resume();
  }
}
