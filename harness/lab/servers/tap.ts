/** A gRPC relay between kube-apiserver and etcd, which counts what etcd serves and can get in its way. */
import http2 from 'node:http2';
import { noteAnswer, readCall, sumCalls, type EtcdCall, type Served } from './etcd-calls.ts';
import { STATUS_RESPONSE } from './etcd-messages.ts';
import { frame, unframing } from './grpc-frames.ts';
import { freePort, ignoreError, listen, LOOPBACK } from './loopback.ts';
import { connectWide } from './wide-session.ts';

/** Ends what a method of the tap began. */
export type Undo = () => void;

/** A `prefix` is the start of etcd keys, as `keyPrefix` gives it. */
export interface Tap {
  readonly url: string;
  /** Every call so far, in order of arrival. Its length is a mark to pass as `since`. */
  readonly calls: readonly EtcdCall[];
  /** Reads of objects on behalf of requests: no fills, and no counting of keys. */
  served(prefix: string, since?: number): Served;
  onAnswer(listener: (call: EtcdCall) => void): Undo;
  /** Keeps back the calls that match, but for streams. */
  hold(matches: (call: EtcdCall) => boolean): Undo;
  /** Keeps a cache warming from its next fill on. */
  holdFill(prefix: string): Undo;
  /** The same, but etcd reads at once and its answer is kept back: a slow fill at an early revision. */
  stallFill(prefix: string): Undo;
  /** Keeps back what etcd sends on the watches of a resource. Nothing is lost. */
  stallFeed(prefix: string): Undo;
  /** Drops the connections that carry those watches, with anything stalled in them. */
  cutFeed(prefix: string): void;
  /** Delays every call but for streams. 0 ends it. */
  slow(delayMs: number): void;
  /** Drops every connection and refuses new ones, until `restore`. */
  cut(): void;
  restore(): Promise<void>;
}

interface Relayed {
  readonly session: http2.Http2Session;
  readonly calls: EtcdCall[];
  /** Looks again at whether it is held or stalled. */
  reconsider(): void;
}

interface Rules {
  readonly calls: EtcdCall[];
  readonly holds: Set<{ matches(call: EtcdCall): boolean }>;
  readonly stalls: Set<{ matches(call: EtcdCall): boolean }>;
  readonly listeners: Set<(call: EtcdCall) => void>;
  readonly open: Set<Relayed>;
  readonly presentAs: string | undefined;
  delayMs: number;
}

const STREAMS = new Set(['Watch', 'LeaseKeepAlive']);
// In megabytes. Node's default of 10 resets a connection that carries one large list.
const SESSION = { maxSessionMemory: 4096 };

/** `presentAs` is the version that etcd seems to report. */
export async function startTap(etcdUrl: string, presentAs?: string): Promise<Tap> {
  const rules: Rules = {
    calls: [],
    holds: new Set(),
    stalls: new Set(),
    listeners: new Set(),
    open: new Set(),
    presentAs,
    delayMs: 0,
  };
  const sessions = new Set<http2.Http2Session>();
  const server = http2.createServer(SESSION).on('session', (session) => {
    const etcd = connectWide(etcdUrl, SESSION);
    sessions.add(session);
    etcd.on('error', ignoreError).on('close', () => session.destroy());
    session.on('error', ignoreError).on('close', () => {
      sessions.delete(session);
      etcd.destroy();
    });
    session.on('stream', (stream, headers) => relay(rules, session, etcd, stream, headers));
  });
  const port = await freePort();
  await listen(server, port);

  const reconsider = (): void => rules.open.forEach((relayed) => relayed.reconsider());
  const during = <Rule>(set: Set<Rule>, rule: Rule): Undo => {
    set.add(rule);
    reconsider();
    return () => {
      set.delete(rule);
      reconsider();
    };
  };
  return {
    url: `http://${LOOPBACK}:${port}`,
    calls: rules.calls,
    served: (prefix, since = 0) =>
      sumCalls(
        rules.calls
          .slice(since)
          .filter(({ reads, key }) => (reads === 'one' || reads === 'many') && key.startsWith(prefix)),
      ),
    onAnswer: (listener) => during(rules.listeners, listener),
    hold: (matches) => during(rules.holds, { matches }),
    holdFill: (prefix) => during(rules.holds, { matches: fills(prefix) }),
    stallFill: (prefix) => during(rules.stalls, { matches: fills(prefix) }),
    stallFeed: (prefix) => during(rules.stalls, { matches: (call) => feeds([call], prefix) }),
    cutFeed(prefix) {
      for (const { session, calls } of rules.open) if (feeds(calls, prefix)) session.destroy();
    },
    slow(delayMs) {
      rules.delayMs = delayMs;
    },
    cut() {
      server.close();
      for (const session of sessions) session.destroy();
    },
    async restore() {
      if (!server.listening) await listen(server, port);
    },
  };
}

function fills(prefix: string): (call: EtcdCall) => boolean {
  return ({ reads, key }) => reads === 'fill' && key.startsWith(prefix);
}

function feeds(calls: readonly EtcdCall[], prefix: string): boolean {
  return calls.some(({ method, key }) => method === 'Watch' && key.startsWith(prefix));
}

function relay(
  rules: Rules,
  session: http2.Http2Session,
  etcd: http2.ClientHttp2Session,
  down: http2.ServerHttp2Stream,
  headers: http2.IncomingHttpHeaders,
): void {
  const method = headers[':path']?.split('/').at(-1) ?? '';
  const streaming = STREAMS.has(method);
  const calls: EtcdCall[] = [];
  const unsent: Buffer[] = [];
  let up: http2.ClientHttp2Stream | undefined;
  let due = streaming;

  const reconsider = (): void => {
    if (down.destroyed || etcd.destroyed || etcd.closed || !due) return;
    if (up === undefined) {
      if (!streaming && [...rules.holds].some((hold) => calls.some(hold.matches))) return;
      up = etcd.request(headers);
      passAnswer(rules, up, down, calls);
    }
    for (const message of unsent.splice(0)) up.write(frame(message));
    if (down.readableEnded) up.end();
    if ([...rules.stalls].some((stall) => calls.some(stall.matches))) up.pause();
    else up.resume();
  };
  const relayed = { session, calls, reconsider };
  rules.open.add(relayed);

  const onMessage = (message: Buffer): void => {
    const call = readCall(method, message);
    // A stream also carries cancellations and requests for progress, which name no key.
    if (!streaming || call.key !== '') {
      calls.push(call);
      rules.calls.push(call);
    }
    unsent.push(message);
    reconsider();
  };
  const send = (): void => {
    due = true;
    reconsider();
  };
  down.on('data', unframing(onMessage)).on('error', ignoreError);
  down.on('end', () => (rules.delayMs > 0 ? setTimeout(send, rules.delayMs).unref() : send()));
  down.on('close', () => {
    rules.open.delete(relayed);
    up?.close(http2.constants.NGHTTP2_CANCEL);
  });
}

function passAnswer(
  rules: Rules,
  up: http2.ClientHttp2Stream,
  down: http2.ServerHttp2Stream,
  calls: readonly EtcdCall[],
): void {
  let trailers: http2.IncomingHttpHeaders = {};
  const onMessage = (message: Buffer): void => {
    const call = calls.at(-1);
    if (call !== undefined) {
      noteAnswer(call, message);
      for (const listener of rules.listeners) listener(call);
    }
    // Of two values for one field the last counts, so the version is replaced by adding another.
    const version = call?.method === 'Status' ? rules.presentAs : undefined;
    if (down.writable)
      down.write(frame(version ? Buffer.concat([message, STATUS_RESPONSE.encode({ version })]) : message));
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
