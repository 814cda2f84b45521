import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { MIB } from '../../model/kernel/units.ts';
import { InputError } from './input-error.ts';
import { FILE_LIMITS } from './limits.ts';

const READ_FAILURES = new Map([
  ['ENOENT', 'no such file'],
  ['ENOTDIR', 'no such file'],
  ['EISDIR', 'is a folder, not a file'],
  ['EACCES', 'permission denied'],
  ['ENAMETOOLONG', 'the name is too long for a file'],
]);

/** How a file is named in messages. */
export function displayName(file: string): string {
  return file === '-' ? 'standard input' : file;
}

/** Turns a failure to open or read a file into an error for the user. */
export function unreadable(file: string, error: unknown): InputError {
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

/** Tells UTF-16 by its byte order mark or, lacking one, by the zero byte beside a first ASCII letter. */
export function encodingOf([first, second]: Uint8Array): 'utf-8' | 'utf-16le' | 'utf-16be' {
  if ((first === 0xff && second === 0xfe) || (first > 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second > 0)) return 'utf-16be';
  return 'utf-8';
}

/** Reads UTF-8, UTF-16 or Windows-1252, with any line endings, and drops byte order marks. */
export function decodeText(bytes: Uint8Array, file?: string): string {
  const refuse = (message: string): InputError => new InputError([{ file, message }]);
  if (bytes.length > FILE_LIMITS.bytes) {
    throw refuse(`is larger than the limit of ${FILE_LIMITS.bytes / MIB} MiB`);
  }
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) throw refuse('is compressed with gzip; unpack it first');
  const encoding = encodingOf(bytes);
  const legacy = encoding === 'utf-8' && !isUtf8(bytes);
  const text = new TextDecoder(legacy ? 'windows-1252' : encoding).decode(bytes);
  if (text.includes('\0')) throw refuse('is not a text file in UTF-8 or UTF-16');
  // Files joined with `cat` keep their marks, at the start of a line.
  return text.replace(/\r\r?\n|\r/g, '\n').replace(/^(?:\uFEFF|ï»¿)+/gm, '');
}
