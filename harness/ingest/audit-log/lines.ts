import { StringDecoder } from 'node:string_decoder';
import { InputError } from '../../io/input-error.ts';
import { encodingOf } from '../../io/text.ts';
import type { ByteSource } from './byte-source.ts';

/** An event with two bodies of 3 MiB, the most that an apiserver takes, fits many times over. */
export const LONGEST_RECORD = 64 * 1024 * 1024;

/** Calls `onLine` for every line of a source of any size, without its line ending. */
export async function eachLine(
  source: ByteSource,
  onLine: (text: string, line: number) => void,
): Promise<void> {
  const decode = decoderFor(source.head);
  let rest = '';
  let line = 0;
  const emit = (text: string): void => {
    const from = text.charCodeAt(0) === 0xfeff ? 1 : 0;
    onLine(text.slice(from, text.endsWith('\r') ? -1 : undefined), ++line);
  };
  const ending = endingOf(headText(source));
  for await (const chunk of source.chunks) {
    const text = decode(chunk);
    let from = 0;
    for (let end; (end = text.indexOf(ending, from)) !== -1; from = end + 1) {
      emit(rest + text.slice(from, end));
      rest = '';
    }
    rest += text.slice(from);
    if (rest.length > LONGEST_RECORD) {
      throw new InputError([
        { file: source.file, line: line + 1, message: 'this line is longer than 64 MiB' },
      ]);
    }
  }
  if (rest !== '') emit(rest);
}

export function headText({ head }: ByteSource): string {
  return decoderFor(head)(head);
}

function endingOf(head: string): string {
  return head.includes('\r') && !head.includes('\n') ? '\r' : '\n';
}

function decoderFor(head: Buffer): (chunk: Buffer) => string {
  const encoding = encodingOf(head);
  if (encoding === 'utf-8') {
    // Several times faster than `TextDecoder`.
    const decoder = new StringDecoder('utf8');
    return (chunk) => decoder.write(chunk);
  }
  const decoder = new TextDecoder(encoding);
  return (chunk) => decoder.decode(chunk, { stream: true });
}
