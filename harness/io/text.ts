import { createReadStream } from 'node:fs';
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding-lite.js';
import { MIB } from '../../model/kernel/units.ts';
import { InputError } from './input-error.ts';
import { FILE_LIMITS } from './limits.ts';

const READ_FAILURES = new Map([
  ['ENOENT', 'no such file'],
  ['ENOTDIR', 'no such file'],
  ['EISDIR', 'is a folder, not a file'],
  ['EACCES', 'permission denied'],
  ['ENAMETOOLONG', 'the name is too long for a file'],
  ['ELOOP', 'is a link that leads to itself'],
  ['Z_BUF_ERROR', 'its compressed data is cut short'],
  ['Z_DATA_ERROR', 'its compressed data is damaged'],
]);

export const NOT_TEXT =
  'is not a text file in UTF-8, or in UTF-16 with a byte order mark; if it is text, save it as UTF-8';

/** How a file is named in messages. */
export function displayName(file: string): string {
  return file === '-' ? 'standard input' : file;
}

/** Turns a failure to open or read a file into an error for the user. */
export function unreadable(file: string, error: unknown): InputError {
  if (error instanceof InputError) return error;
  const { code = '', message } = error as NodeJS.ErrnoException;
  const cause = READ_FAILURES.get(code) ?? `cannot be read: ${message}`;
  return new InputError([{ file: displayName(file), message: cause }]);
}

/** The text of a file, or of standard input for `-`, with `\n` ending its lines. */
export async function readText(file: string): Promise<string> {
  return decodeText(await readBytes(file), displayName(file));
}

/** Stops just past the size limit, which `decodeText` then reports. */
export async function readBytes(file: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    // A stream, since a pipe or a device has no size to check beforehand.
    for await (const chunk of file === '-' ? process.stdin : createReadStream(file)) {
      chunks.push(chunk as Buffer);
      size += (chunk as Buffer).length;
      if (size > FILE_LIMITS.bytes) break;
    }
  } catch (error) {
    throw unreadable(file, error);
  }
  return Buffer.concat(chunks);
}

/** What decoding drops from a file, and a patch of that file has to match. */
export interface SavedForm {
  readonly byteOrderMark: boolean;
  readonly crlf: boolean;
}

export function savedFormOf(bytes: Buffer): SavedForm {
  return { byteOrderMark: bytes.toString('utf8', 0, 3) === '\uFEFF', crlf: bytes.includes('\r\n') };
}

/** Decodes the bytes of one file, whole or piece by piece. What it cannot read exactly, it refuses. */
export function decoderFor(start: Uint8Array, file?: string): (bytes: Uint8Array, more: boolean) => string {
  const decoder = new TextDecoder(getBOMEncoding(start) ?? 'utf-8', { fatal: true });
  return (bytes, more) => {
    try {
      return decoder.decode(bytes, { stream: more });
    } catch {
      throw new InputError([{ file, message: NOT_TEXT }]);
    }
  };
}

/** The text of a whole file. */
export function decodeText(bytes: Uint8Array, file?: string): string {
  if (bytes.length > FILE_LIMITS.bytes) throw tooLarge(file);
  if (isGzip(bytes)) throw new InputError([{ file, message: 'is compressed with gzip; unpack it first' }]);
  return plainText(decoderFor(bytes, file)(bytes, false), file);
}

/** With `\n` ending its lines. */
export function plainText(text: string, file?: string): string {
  if (text.includes('\0')) throw new InputError([{ file, message: NOT_TEXT }]);
  // Files joined with `cat` keep their marks, at the start of a line.
  return text.replace(/\r\r?\n|\r/g, '\n').replace(/^\uFEFF+/gm, '');
}

export function isGzip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

export function tooLarge(file?: string): InputError {
  return new InputError([{ file, message: `is larger than the limit of ${FILE_LIMITS.bytes / MIB} MiB` }]);
}
