/** Reads YAML and JSON with the place of every value. */
import { Composer, CST, Lexer, LineCounter, Parser, type YAMLError } from 'yaml';
import { InputError, type Problem } from './input-error.ts';
import { FILE_LIMITS } from './limits.ts';
import { decodeText, displayName, readBytes, readText, savedFormOf, type SavedForm } from './text.ts';
import { TOO_DEEP, isRecord, offsetOf, plainValue, startReading, type Path } from './yaml-value.ts';

export { isRecord, type Path };
export type Place = Omit<Problem, 'message'>;

/** Plain data that knows where it was written. */
export interface InputDocument {
  /** A number under a key that ends in "version" is kept as text, so `1.30` stays "1.30". */
  readonly value: unknown;
  /** The whole file, when it holds this document alone. */
  readonly text?: string;
  readonly savedAs?: SavedForm;
  /** The place of a field or item; for one that is absent, of the nearest thing around it. */
  locate(path?: Path): Place;
}

const MOST_SYNTAX_ERRORS = 20;
/** The lexer adds these to the text. */
const LEXER_MARKS: string[] = [CST.DOCUMENT, CST.FLOW_END, CST.SCALAR];
/** Braces outside quotes and comments, which mean a template once the file has failed to parse. */
const TEMPLATE_ACTION = /^[^"'#\n]*?\{[{%]/m;
/** A quoted value that is a template parses well. */
const QUOTED_HELM_VALUE =
  /^[ -]*(?:name|namespace|user): +["']\{\{-? *(?:\$?\.(?:Values|Release|Chart)\b|include )/m;
/** Go's templates, which Helm uses, reach their data by a dot or a `$`, and Jinja's by a bare name. */
const HELM_ACTION = /\{\{(?:[^{}\n]{0,200}?[\s(])?-?(?:\$|\.[A-Z]|(?:include|template) +")/;

/** What editors and web pages leave in a file. The parser's own words for these name neither line nor cause. */
const STRAY_TEXT = [
  [/^ *```/m, 'has a Markdown code fence; remove it'],
  [/^[ -]*(?:\w[\w.-]*:)?\u00a0/m, 'has a no-break space where YAML needs a plain one'],
  [/^ *\/[/*]/m, 'has a comment that YAML and JSON do not allow; remove it, or begin it with #'],
  [/^ *\t[ \t]*[\w-]/m, 'is indented with a tab; YAML allows only spaces'],
] as const;

export async function readDocuments(file: string): Promise<InputDocument[]> {
  return parseDocuments(await readText(file), displayName(file));
}

/** For a file that holds exactly one thing, such as a `cluster`. `refusalOf` may spare it the parsing. */
export async function readDocument(
  file: string,
  what: string,
  refusalOf?: (text: string) => string | undefined,
): Promise<InputDocument> {
  const bytes = await readBytes(file);
  const text = decodeText(bytes, displayName(file));
  const refusal = refusalOf?.(text);
  if (refusal) throw new InputError([{ file: displayName(file), message: refusal }]);
  const [first, second] = parseDocuments(text, displayName(file));
  if (!first) throw new InputError([{ file: displayName(file), message: `is empty; expected a ${what}` }]);
  if (second) {
    const message = `a second document begins here, but a ${what} file holds only one`;
    throw new InputError([{ ...second.locate(), message }]);
  }
  return { ...first, text, savedAs: savedFormOf(bytes) };
}

export interface ParseOptions {
  /** The line of the file on which the text begins. */
  readonly firstLine?: number;
  /** True for an object that nothing will read, in which a repeated key or a lost anchor does no harm. */
  readonly isUnrelated?: (object: InputDocument) => boolean;
}

/** The documents of a YAML or JSON text, without the empty ones. Throws all its syntax errors together. */
export function parseDocuments(text: string, file?: string, options: ParseOptions = {}): InputDocument[] {
  const { firstLine = 1, isUnrelated = () => false } = options;
  const lines = new LineCounter();
  const placeOf = (offset: number): Place => {
    const { line, col } = lines.linePos(offset);
    return { file, line: firstLine + line - 1, column: col };
  };
  const reading = startReading();
  const documents: InputDocument[] = [];
  let malformed = false;
  const syntaxFault = (error: YAMLError): void => {
    malformed = true;
    reading.faults.push({ offset: error.pos[0], message: describeSyntax(error) });
  };
  // Repeated keys are found while reading values: the library's own check is quadratic.
  const composer = new Composer({ uniqueKeys: false, schema: 'core', resolveKnownTags: false });
  for (const { contents, errors } of composer.compose(tokens(text, lines, placeOf), true)) {
    errors.forEach(syntaxFault);
    if (errors.length > 0 || contents === null) continue;
    reading.anchors.clear();
    const earlier = reading.faults.length;
    const value = plainValue(reading, contents);
    if (value === null) continue;
    const document = { value, locate: (path: Path = []) => placeOf(offsetOf(reading, contents, path)) };
    const own = reading.faults.slice(earlier);
    if (own.length > 0 && own.every(({ local }) => local) && objectsOf(document).every(isUnrelated))
      reading.faults.length = earlier;
    documents.push(document);
  }
  const template = templateIn(text, !reading.faults.every(({ local }) => local));
  if (template) {
    const message = HELM_ACTION.test(text)
      ? 'is an unrendered Helm template; render it with `helm template` first'
      : 'is an unrendered template, such as Jinja or Ansible uses; give the file that is made from it';
    const offset = template.index + template[0].search(/\{[{%]/);
    throw new InputError([{ ...placeOf(offset), message }]);
  }
  if (reading.faults.length === 0) return documents;
  const stray = STRAY_TEXT.flatMap(([pattern, message]) => {
    const offset = text.search(pattern);
    return offset < 0 ? [] : [{ ...placeOf(offset), message }];
  });
  if (stray.length > 0 && malformed) throw new InputError(stray);
  // One slip in the syntax sets off several errors on its line.
  const byLine = new Map<number | undefined, Problem>();
  for (const { offset, message } of reading.faults) {
    const place = placeOf(offset);
    if (!byLine.has(place.line)) byLine.set(place.line, { ...place, message });
  }
  throw new InputError([...byLine.values()].slice(0, MOST_SYNTAX_ERRORS));
}

/** Braces in a text of several lines, such as a ConfigMap holds, are for another program to fill in. */
function templateIn(text: string, failedToParse: boolean): RegExpExecArray | null {
  const search = (within: string): RegExpExecArray | null =>
    (failedToParse && TEMPLATE_ACTION.exec(within)) || QUOTED_HELM_VALUE.exec(within);
  if (!search(text)) return null;
  const lexemes = [...new Lexer().lex(text)].filter((lexeme) => !LEXER_MARKS.includes(lexeme));
  return search(lexemes.map((one) => (one.includes('\n') ? one.replace(/./g, '#') : one)).join(''));
}

/** Stops at the nesting limit, before anything recurses. */
function* tokens(text: string, lines: LineCounter, placeOf: (offset: number) => Place): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > FILE_LIMITS.nesting + 2) {
      throw new InputError([{ ...placeOf(parser.offset), message: TOO_DEEP }]);
    }
  }
  yield* parser.end();
}

function describeSyntax({ message }: YAMLError): string {
  // Some of the library's messages go on to quote the source, which may hold a key.
  const [cause] = message.split(/: (?=\S)|\n|(?<=escape sequence|tag|directive|version) /);
  return `is not valid YAML or JSON: ${cause.slice(0, 200).replace(/\p{Cc}/gu, ' ')}`;
}

/** Data that came from a program, and so has no lines. */
export function documentOf(value: unknown, file?: string): InputDocument {
  return { value, locate: () => (file === undefined ? {} : { file }) };
}

/** A part of a document, as a document. */
export function partOf(document: InputDocument, path: Path): InputDocument {
  const child = (parent: unknown, step: PropertyKey): unknown =>
    typeof parent === 'object' && parent !== null && Object.hasOwn(parent, step)
      ? (parent as Record<PropertyKey, unknown>)[step]
      : undefined;
  return {
    value: path.reduce(child, document.value),
    locate: (inner = []) => document.locate([...path, ...inner]),
  };
}

/** The objects of a document: itself, or the items of a `List`, a typed list or a bare array. */
export function objectsOf(document: InputDocument): InputDocument[] {
  const { value } = document;
  if (Array.isArray(value)) return value.flatMap((_, index) => objectsOf(partOf(document, [index])));
  if (!isList(value)) return [document];
  if (!Array.isArray(value.items)) return value.items === null ? [] : [document];
  return objectsOf(partOf(document, ['items'])).map((item) => asItemOf(value, item));
}

/** client-go leaves the kind out of a list that it has decoded. */
export function isList(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && (typeof value.kind === 'string' ? value.kind.endsWith('List') : 'items' in value);
}

/** The server leaves the kind out of the items of a typed list. */
export function asItemOf({ apiVersion, kind }: Record<string, unknown>, item: InputDocument): InputDocument {
  if (typeof kind !== 'string' || kind === 'List' || !isRecord(item.value)) return item;
  return { ...item, value: { apiVersion, kind: kind.slice(0, -'List'.length), ...item.value } };
}
