/** Opens a file or standard input as a stream, so that its kind can be told before it is read whole. */
import { createReadStream } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { constants, createGunzip } from 'node:zlib';
import { InputError } from '../../io/input-error.ts';
import { FILE_LIMITS } from '../../io/limits.ts';
import { decodeText, displayName, unreadable } from '../../io/text.ts';

/** Small enough that a decoded chunk dies young, which keeps the heap flat. */
const CHUNK_BYTES = 64 * 1024;
const HEAD_BYTES = 64 * 1024;

export interface ByteSource {
  /** The name to show. */
  readonly file: string;
  /** The first bytes, which `chunks` yields again. */
  readonly head: Buffer;
  /** The whole content, with gzip undone. It can be read once. */
  readonly chunks: AsyncIterable<Buffer>;
  close(): void;
}

export async function openBytes(file: string): Promise<ByteSource> {
  const name = displayName(file);
  const stream = file === '-' ? process.stdin : createReadStream(file, { highWaterMark: CHUNK_BYTES });
  const close = (): void => void stream.destroy();
  const raw = await peek(name, stream);
  if (raw.head[0] !== 0x1f || raw.head[1] !== 0x8b) return { file: name, ...raw, close };
  // A log that was copied while it was being compressed just ends early, like any other cut log.
  const gunzip = createGunzip({ chunkSize: CHUNK_BYTES, finishFlush: constants.Z_SYNC_FLUSH });
  pipeline(Readable.from(raw.chunks, { objectMode: false }), gunzip, () => undefined);
  return { file: name, ...(await peek(name, gunzip)), close };
}

/** For a file that is parsed at once, and so has to be within the limit of size. */
export async function wholeText({ chunks, file }: ByteSource): Promise<string> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    parts.push(chunk);
    if ((size += chunk.length) > FILE_LIMITS.bytes) break;
  }
  return decodeText(Buffer.concat(parts), file);
}

async function peek(file: string, stream: Readable): Promise<Pick<ByteSource, 'head' | 'chunks'>> {
  const iterator = stream[Symbol.asyncIterator]() as AsyncIterator<Buffer, undefined>;
  const next = (): Promise<Buffer | undefined> =>
    iterator.next().then(
      ({ value }) => value,
      (error: unknown) => Promise.reject(readFailure(file, error)),
    );
  let head = Buffer.alloc(0);
  for (let chunk; head.length < HEAD_BYTES && (chunk = await next());) head = Buffer.concat([head, chunk]);
  async function* chunks(): AsyncGenerator<Buffer> {
    for (let chunk: Buffer | undefined = head; chunk; chunk = await next()) yield chunk;
  }
  return { head, chunks: chunks() };
}

function readFailure(file: string, error: unknown): InputError {
  if (error instanceof InputError) return error;
  const { code, message } = error as NodeJS.ErrnoException;
  if (!code?.startsWith('Z_')) return unreadable(file, error);
  return new InputError([{ file, message: `its gzip data is damaged: ${message}` }]);
}
