/** Requests whose answers are counted and thrown away, so that the client takes little of the machine. */
import { once } from 'node:events';
import type { ClientHttp2Stream, OutgoingHttpHeaders } from 'node:http2';
import { buffer } from 'node:stream/consumers';
import type { ApiClient } from '../../../harness/lab/servers/client.ts';
import { ignoreError } from '../../../harness/lab/servers/loopback.ts';
import { MARKS } from './specimens.ts';

export const PROTOBUF = 'application/vnd.kubernetes.protobuf';
export const JSON_TYPE = 'application/json';

export interface Format {
  readonly encoding: 'protobuf' | 'json';
  readonly gzip: boolean;
}

/** Custom resources come as JSON whatever is asked for. */
export function headersFor({ encoding, gzip }: Format): OutgoingHttpHeaders {
  const accept = encoding === 'json' ? JSON_TYPE : `${PROTOBUF},${JSON_TYPE}`;
  return { accept, ...(gzip && { 'accept-encoding': 'gzip' }) };
}

export interface Drained {
  /** 0 when no answer came. */
  readonly status: number;
  readonly retryAfter: number;
  readonly bytes: number;
  /** The first chunk of the body. */
  readonly start: Buffer;
  /** The stream or its connection broke. */
  readonly cut: boolean;
}

export function get(client: ApiClient, url: string, format: Format): ClientHttp2Stream {
  return client
    .open({ ':path': url, ...headersFor(format) })
    .on('error', ignoreError)
    .end();
}

export function drain(stream: ClientHttp2Stream): Promise<Drained> {
  const drained = { status: 0, retryAfter: 0, bytes: 0, start: Buffer.alloc(0) as Buffer, cut: false };
  const { session } = stream;
  stream.on('response', (headers) => {
    drained.status = Number(headers[':status']);
    drained.retryAfter = Number(headers['retry-after'] ?? 0);
  });
  stream.on('data', (chunk: Buffer) => {
    if (drained.bytes === 0) drained.start = chunk;
    drained.bytes += chunk.length;
  });
  return new Promise((resolve) =>
    stream.on('close', () =>
      resolve({ ...drained, cut: stream.rstCode !== 0 || Boolean(session?.destroyed) }),
    ),
  );
}

/** The whole body of a request that has to succeed, and its type. */
export async function bodyOf(stream: ClientHttp2Stream): Promise<{ body: Buffer; type: string }> {
  const [[headers], body] = await Promise.all([once(stream, 'response'), buffer(stream)]);
  if (headers[':status'] !== 200) throw new Error(`${headers[':status']}: ${body.toString().slice(0, 300)}`);
  return { body, type: headers['content-type'] };
}

let edits = 0;
const nextEdit = (): string => `edit-${String(++edits).padStart(7, '0')}`;

/** Reads an object once, and then sends it back with one change each time, as a controller does. */
export async function updater(
  client: ApiClient,
  url: string,
): Promise<(through?: ApiClient) => Promise<void>> {
  let last = await bodyOf(get(client, url, { encoding: 'protobuf', gzip: false }));
  return async (through = client) => {
    const { body, type } = last;
    body.write(nextEdit(), body.indexOf(MARKS.edit.slice(0, 5)));
    const headers = { ':method': 'PUT', ':path': url, 'content-type': type, accept: type };
    last = await bodyOf(through.open(headers).on('error', ignoreError).end(body));
  };
}

/** A strategic merge patch, as kubelets send, or a plain one for a custom resource. */
export function patchStream(client: ApiClient, url: string): ClientHttp2Stream {
  const kind = url.includes('example.com') ? 'merge-patch' : 'strategic-merge-patch';
  const headers = { ':method': 'PATCH', ':path': url, 'content-type': `application/${kind}+json` };
  const change = JSON.stringify({ metadata: { annotations: { 'example.com/patched': `${++edits}` } } });
  const stream = client.open({ ...headers, ...headersFor({ encoding: 'protobuf', gzip: false }) });
  return stream.on('error', ignoreError).end(change);
}
