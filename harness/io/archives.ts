/** gzip, tar and zip as streams. Each throws, once it has given what it can, if its data is cut or damaged. */
import { pipeline, Readable } from 'node:stream';
import { crc32, createGunzip } from 'node:zlib';
import { createTarDecoder } from 'modern-tar';
import yauzl, { type Entry, type ZipFile } from 'yauzl';
import { FILE_LIMITS } from './limits.ts';

type Bytes = AsyncIterable<Uint8Array>;

export interface Member {
  readonly name: string;
  /** In milliseconds since 1970. */
  readonly modified: number;
  readonly content: Bytes;
}

export const isTar = (start: Buffer): boolean => /^ustar(\0| {2}\0)/.test(start.toString('latin1', 257, 265));
export const isZip = (start: Buffer): boolean => start.toString('latin1', 0, 4) === 'PK\x03\x04';

export async function* gunzipped(bytes: Bytes): AsyncGenerator<Uint8Array> {
  let given = 0;
  let endOfData = 0;
  async function* measured(): AsyncGenerator<Uint8Array> {
    for await (const chunk of bytes) {
      // Some programs pad their output with zeros.
      const last = chunk.findLastIndex((byte) => byte !== 0);
      if (last !== -1) endOfData = given + last + 1;
      given += chunk.length;
      yield chunk;
    }
  }
  const gunzip = createGunzip({ chunkSize: 64 * 1024 });
  yield* pipeline(measured, gunzip, () => undefined);
  // zlib takes a zero after its data for the end, whatever follows.
  if (gunzip.bytesWritten < endOfData) throw new Error('something else follows its compressed data');
}

export async function* tarMembers(bytes: Bytes): AsyncGenerator<Member> {
  const stream = Readable.toWeb(Readable.from(bytes, { objectMode: false }));
  for await (const { header, body } of stream.pipeThrough(createTarDecoder({ strict: true }))) {
    if (header.type === 'file') yield { name: header.name, modified: Number(header.mtime), content: body };
    await body.cancel();
  }
}

/** A zip file has its index at its end, so one that is not on a disk is held whole. */
export async function* zipMembers(pathOrBytes: string | Bytes): AsyncGenerator<Member> {
  const zip = await (typeof pathOrBytes === 'string'
    ? yauzl.openPromise(pathOrBytes)
    : yauzl.fromBufferPromise(await held(pathOrBytes)));
  for await (const entry of zip.eachEntry()) {
    if (entry.fileName.endsWith('/')) continue;
    yield { name: entry.fileName, modified: Number(entry.getLastModDate()), content: checked(zip, entry) };
  }
}

async function held(bytes: Bytes): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of bytes) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > FILE_LIMITS.bytes) throw new Error('a zip file of this size has to be a file of its own');
  }
  return Buffer.concat(chunks);
}

async function* checked(zip: ZipFile, entry: Entry): AsyncGenerator<Uint8Array> {
  let sum = 0;
  for await (const chunk of (await zip.openReadStreamPromise(entry)) as Bytes) {
    sum = crc32(chunk, sum);
    yield chunk;
  }
  if (sum !== entry.crc32) throw new Error('its checksum is wrong');
}
