/** A file as a stream of text, so that its kind can be told before it is read, and its size is no limit. */
import { MIB } from '../../model/kernel/units.ts';
import { InputError } from './input-error.ts';
import { FILE_LIMITS } from './limits.ts';
import { decoderFor, NOT_TEXT, plainText, tooLarge, unreadable } from './text.ts';

const HEAD_LENGTH = 64 * 1024;

export interface TextSource {
  /** The name to show. */
  readonly file: string;
  /** The first 64 KiB or more, which `chunks` yields again. */
  readonly head: string;
  /** Can be read once. Throws an `InputError` where the file is cut short or damaged. */
  readonly chunks: AsyncIterable<string>;
}

export async function openText(
  file: string,
  start: Uint8Array,
  bytes: AsyncIterable<Uint8Array>,
): Promise<TextSource> {
  const decode = decoderFor(start, file);
  async function* decoded(): AsyncGenerator<string> {
    try {
      for await (const chunk of bytes) yield decode(chunk, true);
      yield decode(new Uint8Array(), false);
    } catch (error) {
      throw unreadable(file, error);
    }
  }
  const { head: pieces, all: chunks } = await peek(decoded());
  const head = pieces.join('');
  // Nothing to read and a failure to read must not look alike.
  if (head === '') await chunks.next();
  if (head.includes('\0')) throw new InputError([{ file, message: NOT_TEXT }]);
  return { file, head, chunks };
}

/** The first chunks of a stream, and the stream again from its start. A failure waits for its place in `all`. */
export async function peek<Chunk extends { length: number }>(
  stream: AsyncIterable<Chunk>,
  headLength = HEAD_LENGTH,
): Promise<{ head: Chunk[]; all: AsyncGenerator<Chunk>; close: () => Promise<unknown> }> {
  const iterator = stream[Symbol.asyncIterator]();
  const rest = { [Symbol.asyncIterator]: () => ({ next: () => iterator.next() }) };
  const head: Chunk[] = [];
  let failure: Error | undefined;
  try {
    let length = 0;
    for await (const chunk of rest) {
      if (chunk.length > 0) head.push(chunk);
      if ((length += chunk.length) >= headLength) break;
    }
  } catch (error) {
    failure = error as Error;
  }
  async function* all(): AsyncGenerator<Chunk> {
    yield* head;
    if (failure) throw failure;
    yield* rest;
  }
  return { head, all: all(), close: async () => iterator.return?.().catch(() => undefined) };
}

/** For a file that is parsed at once, and so has to be within the limit of size. Its lines end in `\n`. */
export async function wholeText({ chunks, file }: TextSource): Promise<string> {
  let text = '';
  for await (const chunk of chunks) {
    text += chunk;
    if (text.length > FILE_LIMITS.bytes) throw tooLarge(file);
  }
  return plainText(text, file);
}

/** Calls `onLine` for every line, without its ending. */
export async function eachLine(
  { file, head, chunks }: TextSource,
  onLine: (text: string, line: number) => void,
): Promise<void> {
  const ending = head.includes('\r') && !head.includes('\n') ? '\r' : '\n';
  let rest = '';
  let line = 0;
  const emit = (text: string): void => {
    // Files joined with `cat` keep their marks, at the start of a line.
    const from = text.charCodeAt(0) === 0xfeff ? 1 : 0;
    onLine(text.slice(from, text.endsWith('\r') ? -1 : undefined), ++line);
  };
  for await (const text of chunks) {
    let from = 0;
    for (let end; (end = text.indexOf(ending, from)) !== -1; from = end + 1) {
      emit(rest + text.slice(from, end));
      rest = '';
    }
    rest += text.slice(from);
    if (rest.length > FILE_LIMITS.bytes) {
      const message = `this line is longer than ${FILE_LIMITS.bytes / MIB} MiB`;
      throw new InputError([{ file, line: line + 1, message }]);
    }
  }
  if (rest !== '') emit(rest);
}
