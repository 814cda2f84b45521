/** Files of Kubernetes objects as tools write them: rendered by Helm, joined in a row, or of a whole cluster. */
import { boolCoreTag, FAILSAFE_SCHEMA, intCoreTag, load, nullCoreTag, YAMLException } from 'js-yaml';
import { KIB, MIB } from '../../model/kernel/units.ts';
import { InputError } from './input-error.ts';
import { eachJsonValue } from './json-stream.ts';
import { FILE_LIMITS } from './limits.ts';
import type { TextSource } from './text-source.ts';
import { asItemOf, isList, parseDocuments, type InputDocument, type ParseOptions } from './yaml.ts';

/** Keeping every value's place costs ten times the time and the memory, so a longer file is first read without. */
const LONGEST_PLACED_AT_ONCE = 64 * KIB;
/** In a longer document no place is ever looked for. */
export const LONGEST_PLACED = 2 * MIB;
/** Fractions stay text, so that the release 1.30 does not become 1.3. */
const SCHEMA = FAILSAFE_SCHEMA.withTags(nullCoreTag, boolCoreTag, intCoreTag);

/** Strings are matched so as to be stepped over. */
const NEXT_JSON_VALUE = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|(?<end>[}\]]\s*(?=[{[]))/g;
const NEXT_YAML_DOCUMENT = /(?<end>\n(?=---\s))/g;

interface Piece {
  readonly text: string;
  readonly firstLine: number;
}

export function looksLikeJson(head: string): boolean {
  return /^\s*(\{\s*["}]|\[\s*[{\]])/.test(head);
}

export function parseManifests(
  written: string,
  file: string,
  isUnrelated: ParseOptions['isUnrelated'],
): InputDocument[] {
  const text = withoutHelmsRemarks(written);
  const placed = ({ text, firstLine }: Piece): InputDocument[] =>
    parseDocuments(text, file, { firstLine, isUnrelated });
  const whole = [{ text, firstLine: 1 }];
  const values = looksLikeJson(text) ? split(whole, NEXT_JSON_VALUE) : whole;
  if (text.length <= LONGEST_PLACED_AT_ONCE) return values.flatMap(placed);
  return split(values, NEXT_YAML_DOCUMENT).flatMap((piece) => parseQuickly(piece, file, placed));
}

/** What `helm install --dry-run` and a chart from a registry print around the manifests. Lines stay in place. */
function withoutHelmsRemarks(text: string): string {
  const blank = (remark: string): string => remark.replace(/[^\n]+/g, '');
  const pulled = text.replace(/^Pulled: .*\nDigest: .*/gm, blank);
  if (!/^MANIFEST:$/m.test(pulled)) return pulled;
  return pulled.replace(/^[^]*?(?<=^|\n)(HOOKS|MANIFEST):\n|(?<=\n)(MANIFEST:\n|NOTES:\n[^]*)/g, blank);
}

function split(pieces: readonly Piece[], boundary: RegExp): Piece[] {
  return pieces.flatMap(({ text, firstLine }) => {
    const parts: Piece[] = [];
    let from = 0;
    let line = firstLine;
    for (const { groups, index } of text.matchAll(boundary)) {
      if (groups?.end === undefined) continue;
      const part = text.slice(from, index + groups.end.length);
      parts.push({ text: part, firstLine: line });
      from += part.length;
      line += part.split('\n').length - 1;
    }
    return [...parts, { text: text.slice(from), firstLine: line }];
  });
}

/** `placed` is called only when a field's place is asked for, or there is a fault to explain. */
function parseQuickly(
  piece: Piece,
  file: string,
  placed: (piece: Piece) => InputDocument[],
): InputDocument[] {
  const { text, firstLine } = piece;
  const isLong = text.length > LONGEST_PLACED;
  const start = text.search(/^(?!---\s*(#|$)) *[^\s#]/m);
  if (start === -1) return [];
  let value: unknown;
  try {
    value = load(text, { schema: SCHEMA, maxAliases: 0, maxDepth: FILE_LIMITS.nesting });
  } catch (error) {
    if (!isLong) return placed(piece);
    const line = firstLine + ((error instanceof YAMLException && error.mark?.line) || 0);
    const message = `is not valid YAML or JSON here, or has a repeated key or an alias; a document over ${LONGEST_PLACED / MIB} MiB may have neither`;
    throw new InputError([{ file, line, message }]);
  }
  if (value === null) return [];
  const line = firstLine + text.slice(0, start).split('\n').length - 1;
  let exact: InputDocument | undefined;
  const locate: InputDocument['locate'] = (path = []) => {
    if (path.length === 0) return { file, line };
    return isLong ? { file } : ((exact ??= placed(piece).at(0))?.locate(path) ?? { file, line });
  };
  return [{ value, locate }];
}

/** JSON of any size. The items of a list come one by one, each placed on its first line, and then the rest. */
export function eachJsonDocument(source: TextSource, take: (document: InputDocument) => void): Promise<void> {
  return eachJsonValue(source, (value, { path, parents: [list], line }) => {
    const document = { value, locate: () => ({ file: source.file, line }) };
    if (path.length <= 1) take(document);
    else if (path.length === 2 && path[0] === 'items' && isList(list)) take(asItemOf(list, document));
    else return false;
    return true;
  });
}
