/** JSON of any size: one value or several in a row, however they are laid out. */
import { Tokenizer, TokenParser, TokenType } from '@streamparser/json';
import { MIB } from '../../model/kernel/units.ts';
import { InputError } from './input-error.ts';
import { FILE_LIMITS } from './limits.ts';
import type { TextSource } from './text-source.ts';

export interface JsonPlace {
  /** The keys and indexes that lead to the value: `['items', 7]`. Empty at the top. */
  readonly path: readonly (string | number)[];
  /** What holds the value, outermost first, as far as it has been read. */
  readonly parents: readonly unknown[];
  /** Where the value begins. */
  readonly line: number;
}

/**
 * Offers `take` each item of each array as soon as it is whole, and each value at the top. An item for which
 * it returns true is left out of its array, so that a long list is never held. Throws an `InputError` at the
 * first fault, which quotes nothing of the file.
 */
export async function eachJsonValue(
  { file, chunks }: Pick<TextSource, 'file' | 'chunks'>,
  take: (value: unknown, place: JsonPlace) => boolean,
): Promise<void> {
  // With a separator the tokenizer reports line ends, which the parser has no use for.
  const tokenizer = new Tokenizer({ separator: '\n' });
  const parser = new TokenParser({ separator: '' });
  const openedOn: number[] = [];
  let line = 1;
  let held = 0;
  let ownFailure: Error | undefined;
  const refusal = (message: string): InputError => new InputError([{ file, line, message }]);

  tokenizer.onToken = (token) => {
    if (token.token === TokenType.SEPARATOR) return void line++;
    const opens = token.token === TokenType.LEFT_BRACE || token.token === TokenType.LEFT_BRACKET;
    if (opens && openedOn.push(line) > FILE_LIMITS.nesting)
      throw (ownFailure = refusal(`is nested deeper than the limit of ${FILE_LIMITS.nesting} levels`));
    parser.write(token);
  };
  parser.onValue = ({ value, key, parent, stack }) => {
    const began = typeof value === 'object' && value !== null ? (openedOn.pop() ?? line) : line;
    if (typeof key === 'string') return;
    const outer = stack.slice(1);
    const path = key === undefined ? [] : [...outer.map((level) => level.key ?? ''), key];
    const parents = key === undefined ? [] : [...outer.map((level) => level.value), parent];
    try {
      if (!take(value, { path, parents, line: began }) && key !== undefined) return;
    } catch (error) {
      throw (ownFailure = error as Error);
    }
    if (Array.isArray(parent)) parent.pop();
    held = 0;
  };
  const attempt = (step: () => void, fault: string): void => {
    try {
      step();
    } catch {
      throw ownFailure ?? refusal(fault);
    }
  };

  for await (const chunk of chunks) {
    // Files joined with `cat` keep their byte order marks.
    attempt(() => tokenizer.write(chunk.replaceAll('\uFEFF', '')), 'is not valid JSON here');
    if ((held += chunk.length) > FILE_LIMITS.bytes)
      throw refusal(`a value is larger than the limit of ${FILE_LIMITS.bytes / MIB} MiB`);
  }
  attempt(() => tokenizer.end(), 'the JSON is cut short here');
  attempt(() => parser.end(), 'the JSON is cut short here');
}
