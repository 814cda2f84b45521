/** A gRPC relay between kube-apiserver and etcd, which counts what etcd serves and can get in its way. */
import http2 from 'node:http2';
import { noteAnswer, readCall, STATUS_RESPONSE, type EtcdCall } from './etcd-calls.ts';
import { frame, unframing } from './frames.ts';
import { ignoreError, listen, LOOPBACK } from './loopback.ts';
import { connectWide } from './wide-session.ts';

/** Ends what a method of the tap began. */
export type Undo = () => void;
type Rule = (call: EtcdCall) => boolean;

interface Relayed {
  readonly session: http2.Http2Session;
  readonly calls: EtcdCall[];
  /** Looks again at whether it is held or stalled. */
  reconsider(): void;
}

const STREAMS = new Set(['Watch', 'LeaseKeepAlive']);
const UNIMPLEMENTED = { ':status': 200, 'content-type': 'application/grpc', 'grpc-status': 12 };
// In megabytes. Node's default of 10 resets a connection that carries one large list.
const SESSION = { maxSessionMemory: 4096 };

/** A `prefix` is the start of etcd keys, as `keyPrefix` gives it. */
export class Tap {
  /** Every call so far, in order of arrival. Its length is a mark to pass as `since`. */
  readonly calls: EtcdCall[] = [];
  readonly url: string;
  readonly listening: Promise<void>;
  private readonly holds = new Set<Rule>();
  private readonly stalls = new Set<Rule>();
  private readonly open = new Set<Relayed>();
  private readonly sessions = new Set<http2.Http2Session>();
  private readonly server = http2.createServer(SESSION);

  /** `presentAs` is the version that etcd seems to be. It is too old to have `RangeStream`. */
  constructor(
    port: number,
    etcdUrl: string,
    readonly presentAs?: string,
  ) {
    this.url = `http://${LOOPBACK}:${port}`;
    this.listening = listen(this.server, port);
    this.server.on('session', (session) => {
      const etcd = connectWide(etcdUrl, SESSION);
      this.sessions.add(session);
      etcd.on('error', ignoreError).on('close', () => session.destroy());
      session.on('error', ignoreError).on('close', () => {
        this.sessions.delete(session);
        etcd.destroy();
      });
      session.on('stream', (stream, headers) => this.relay(session, etcd, stream, headers));
    });
  }

  /** The objects read on behalf of requests: no fills, and no counting of keys. */
  keysServed(prefix: string, since: number): number {
    return this.calls
      .slice(since)
      .filter(({ reads, key }) => (reads === 'one' || reads === 'many') && key.startsWith(prefix))
      .reduce((sum, { keys }) => sum + keys, 0);
  }

  /** Keeps a cache warming from its next fill on. */
  holdFill(prefix: string): Undo {
    return this.during(this.holds, fills(prefix));
  }

  /** The same, but etcd reads at once and its answer is kept back: a slow fill at an early revision. */
  stallFill(prefix: string): Undo {
    return this.during(this.stalls, fills(prefix));
  }

  /** Keeps a get of this very key from reaching etcd. */
  holdRead(key: string): Undo {
    return this.during(this.holds, (call) => call.reads === 'one' && call.key === key);
  }

  /** Keeps back what etcd sends on the watches of a resource. Nothing is lost. */
  stallWatches(prefix: string): Undo {
    return this.during(this.stalls, watches(prefix));
  }

  /** Drops the connections that carry those watches, with anything stalled in them. */
  cutWatches(prefix: string): void {
    for (const { session, calls } of this.open) if (calls.some(watches(prefix))) session.destroy();
  }

  /** Drops every connection and refuses new ones, as an etcd that is down. */
  refuseConnections(): Undo {
    this.close();
    return () => void listen(this.server, Number(new URL(this.url).port));
  }

  close(): void {
    this.server.close();
    for (const session of this.sessions) session.destroy();
  }

  private during(rules: Set<Rule>, rule: Rule): Undo {
    const reconsider = (): void => this.open.forEach((relayed) => relayed.reconsider());
    rules.add(rule);
    reconsider();
    return () => {
      rules.delete(rule);
      reconsider();
    };
  }

  private relay(
    session: http2.Http2Session,
    etcd: http2.ClientHttp2Session,
    down: http2.ServerHttp2Stream,
    headers: http2.IncomingHttpHeaders,
  ): void {
    const method = headers[':path']?.split('/').at(-1) ?? '';
    if (method === 'RangeStream' && this.presentAs !== undefined) {
      down.on('error', ignoreError).resume().respond(UNIMPLEMENTED, { endStream: true });
      return;
    }
    const streaming = STREAMS.has(method);
    const calls: EtcdCall[] = [];
    const unsent: Buffer[] = [];
    let up: http2.ClientHttp2Stream | undefined;

    const fallsUnder = (rules: Set<Rule>): boolean => [...rules].some((rule) => calls.some(rule));
    const reconsider = (): void => {
      if (down.destroyed || etcd.destroyed || etcd.closed || !(streaming || down.readableEnded)) return;
      if (up === undefined) {
        if (fallsUnder(this.holds)) return;
        up = etcd.request(headers);
        passAnswer(up, down, calls, this.presentAs);
      }
      for (const message of unsent.splice(0)) up.write(frame(message));
      if (down.readableEnded) up.end();
      if (fallsUnder(this.stalls)) up.pause();
      else up.resume();
    };
    const relayed = { session, calls, reconsider };
    this.open.add(relayed);

    const onMessage = (message: Buffer): void => {
      const call = readCall(method, message, 'grpc-timeout' in headers);
      // A stream also carries cancellations and requests for progress, which name no key.
      if (!streaming || call.key !== '') {
        calls.push(call);
        this.calls.push(call);
      }
      unsent.push(message);
      reconsider();
    };
    down.on('data', unframing(onMessage)).on('end', reconsider).on('error', ignoreError);
    down.on('close', () => {
      this.open.delete(relayed);
      up?.close(http2.constants.NGHTTP2_CANCEL);
    });
  }
}

function fills(prefix: string): Rule {
  return ({ reads, key }) => reads === 'fill' && key.startsWith(prefix);
}

function watches(prefix: string): Rule {
  return ({ method, key }) => method === 'Watch' && key.startsWith(prefix);
}

function passAnswer(
  up: http2.ClientHttp2Stream,
  down: http2.ServerHttp2Stream,
  calls: readonly EtcdCall[],
  version: string | undefined,
): void {
  let trailers: http2.IncomingHttpHeaders = {};
  const onMessage = (message: Buffer): void => {
    const call = calls.at(-1);
    if (call !== undefined) noteAnswer(call, message);
    // Of two values for one field the last counts, so the version is replaced by adding another.
    const added = call?.method === 'Status' && version ? STATUS_RESPONSE.encode({ version }) : undefined;
    if (down.writable) down.write(frame(added ? Buffer.concat([message, added]) : message));
  };
  up.on('error', () => down.destroy());
  up.on('trailers', (sent) => (trailers = sent));
  up.on('response', (sent) => {
    if (down.destroyed || down.closed) return;
    const failedAtOnce = 'grpc-status' in sent;
    down.respond(sent, failedAtOnce ? { endStream: true } : { waitForTrailers: true });
    down.on('wantTrailers', () => down.sendTrailers(trailers));
  });
  up.on('data', unframing(onMessage));
  up.on('end', () => (down.headersSent ? down.end() : down.destroy()));
}
