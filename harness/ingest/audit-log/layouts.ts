/** Cuts a file into records: lines, the items of JSON documents, or the rows of a table. */
import { pipeline } from 'node:stream/promises';
import { CsvError, parse } from 'csv-parse';
import { InputError } from '../../io/input-error.ts';
import { eachJsonValue } from '../../io/json-stream.ts';
import { FILE_LIMITS } from '../../io/limits.ts';
import { eachLine, type TextSource } from '../../io/text-source.ts';
import { fieldsOf, itemsOf } from './event.ts';
import { BODIES, labeled, parsed } from './records.ts';

export interface Sink {
  /** Whether the record held an event, whole or not. */
  record(value: unknown, line: number): boolean;
  /** Text that is no record. */
  stray(text: string, line: number): void;
  /** A whole JSON value, once its records are in. `lengthOf` counts those of one of its arrays. */
  page(value: unknown, lengthOf: (array: unknown) => number): void;
}

/** An apiserver's own line, as it stands between events when both go to standard output. */
const KLOG = /(?:^|\s)[IWEF]\d{4} \d\d:\d\d:\d\d\.\d+ /;
const QUOTED_JSON = /\{\s*""[\w@]/;

export function readRecords(source: TextSource, sink: Sink): Promise<void> {
  const { head } = source;
  if (!/^\s*(\{\s*["}]|\[\s*[[{"\]])/.test(head))
    return QUOTED_JSON.test(head) ? readTable(source, sink) : readLines(source, sink);
  // JSON Lines are several times faster by line, and a damaged line then costs only itself. The first may be cut.
  const [first, second = ''] = head.trimStart().split(/[\r\n]\s*/, 2);
  const isByLine =
    parsed(first) !== undefined ||
    (!first.trimEnd().endsWith('[') && second.startsWith('{') && parsed(second));
  return isByLine ? readLines(source, sink) : readDocuments(source, sink);
}

function readLines(source: TextSource, sink: Sink): Promise<void> {
  return eachLine(source, (text, line) => {
    if (text.trim() === '') return;
    const value = text.startsWith('{') ? parsed(text) : undefined;
    const heldEvent = sink.record(value ?? text, line);
    if (value !== undefined) sink.page(value, (array) => itemsOf(array).length);
    else if (!heldEvent && !text.startsWith('#') && !KLOG.test(text.slice(0, 200))) sink.stray(text, line);
  });
}

function readDocuments(source: TextSource, sink: Sink): Promise<void> {
  const taken = new WeakMap<object, number>();
  const lengthOf = (array: unknown): number => itemsOf(array).length + (taken.get(itemsOf(array)) ?? 0);
  return eachJsonValue(source, (value, { path, parents, line }) => {
    if (path.length === 0) {
      sink.record(value, line);
      sink.page(value, lengthOf);
      return true;
    }
    // A cell is read with its row, and a row needs the names of its columns.
    if (typeof path.at(-2) === 'number' || path.at(-2) === 'columns') return false;
    if (path.some((key) => typeof key === 'string' && BODIES.test(key))) return true;
    const heldEvent = sink.record(labeled(value, fieldsOf(parents.at(-2)).columns), line);
    // Other text may be part of an event, such as a user's group.
    if (!heldEvent && typeof value !== 'object') return false;
    const array = itemsOf(parents.at(-1));
    taken.set(array, (taken.get(array) ?? 0) + 1);
    return true;
  });
}

async function readTable({ file, head, chunks }: TextSource, sink: Sink): Promise<void> {
  const [, before, after] = /([,;\t|]) ?"\{\s*""|\}"([,;\t|])/.exec(head) ?? [];
  const delimiter = before ?? after ?? ',';
  let columns: string[] | undefined;
  let width = 0;
  const parser = parse({
    delimiter,
    ltrim: delimiter !== '\t',
    record_delimiter: ['\r\n', '\n', '\r'],
    relax_column_count: true,
    relax_quotes: true,
    skip_records_with_empty_values: true,
    max_record_size: FILE_LIMITS.bytes,
    on_record(row: string[], { lines }) {
      if (row.some((cell) => /^\s*request ?URI\s*$/i.test(cell))) columns = row;
      else if (sink.record(labeled(row, columns), lines)) width = row.length;
      else if (width > 0 && !row[width - 1]) sink.stray(row.join(), lines);
      return null;
    },
  });
  await pipeline(chunks, parser.resume()).catch((error: unknown) => {
    // Its message quotes the file.
    if (!(error instanceof CsvError)) throw error;
    throw new InputError([
      { file, line: parser.info.lines, message: 'the CSV is cut short or damaged here' },
    ]);
  });
}
