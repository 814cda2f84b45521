import { distance } from 'fastest-levenshtein';

const LONGEST_QUOTE = 80;

const plain = (word: string): string => word.toLowerCase().replace(/[-_\s]/g, '');
const sorted = (word: string): string => [...word].sort().join('');

/** The known word that `word` is most likely a slip for. Case, dashes and underscores cost nothing. */
export function closest(word: string, known: Iterable<string>, maxEdits?: number): string | undefined {
  const typed = plain(word.slice(0, 300));
  let best: string | undefined;
  let fewest = (maxEdits ?? Math.min(3, Math.max(1, Math.floor(typed.length / 3)))) + 1;
  for (const candidate of known) {
    const meant = plain(candidate);
    const apart = distance(typed, meant);
    // Two letters swapped are one slip.
    const edits = apart === 2 && sorted(typed) === sorted(meant) ? 1 : apart;
    if (edits < fewest) [best, fewest] = [candidate, edits];
  }
  return best;
}

/** The end of a message: `; did you mean "nodes"?`, or nothing when no known word is near. */
export function didYouMean(word: string, known: Iterable<string>): string {
  const meant = closest(word, known);
  return meant === undefined ? '' : `; did you mean ${quote(meant)}?`;
}

/** The end of a message that suggests a near word, or else lists the choices if they are few. */
export function suggestion(word: string, known: readonly string[]): string {
  const listed = known.length > 0 && known.length <= 25 ? `; the choices are ${known.join(', ')}` : '';
  return didYouMean(word, known) || listed;
}

/** A user's value as it appears in a message: short, on one line, and free of control characters and credentials. */
export function quote(value: unknown): string {
  if (Array.isArray(value)) return 'a list';
  if (value === null || value === undefined) return 'nothing';
  if (typeof value === 'object') return 'a map';
  if (typeof value !== 'string') return String(value);
  const safe = withoutCredentials(value);
  const short = safe.length > LONGEST_QUOTE ? `${safe.slice(0, LONGEST_QUOTE)}…` : safe;
  return JSON.stringify(short).replace(
    /[\p{Cc}\p{Cf}\u00a0\u2028\u2029]/gu,
    (character) => `\\u${(character.codePointAt(0) ?? 0).toString(16).padStart(4, '0')}`,
  );
}

function withoutCredentials(text: string): string {
  const [scheme, at] = [text.indexOf(':/'), text.lastIndexOf('@')];
  return scheme >= 0 && at > scheme ? `${text.slice(0, scheme)}://…${text.slice(at)}` : text;
}
