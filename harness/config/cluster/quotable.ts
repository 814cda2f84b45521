/** Which lines of a user's cluster file a report may show: those that say nothing beyond the redacted cluster. */
import { CST, Lexer } from 'yaml';

/** kubeadm's form of a flag, YAML's other booleans, and the fields that a file may leave out. */
const COMMON_WORDS = 'name value yes no on off true false manifests clients';
/** What a smaller fleet or another release changes. */
const VARIED = /(nodes|replicas|objects|kubernetesVersion)["']?: *["']?v?[\d._]+/gi;
const INCLUDED_FILE = /^["']?[\w./\\-]+\.(ya?ml|json)["']?$/;
/** The comments with which `import` says where a value came from. */
const IMPORTED_FROM =
  /^# ([\w./\\ -]+:\d+(: [\w .,'-]+)?|--kubernetes-version|assumed: no file names the release)$/;

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** A test for a line of a diff, with its sign. */
export function quotableFrom(...clusters: unknown[]): (line: string) => boolean {
  const known = new Set(wordsOf(`${COMMON_WORDS} ${JSON.stringify(clusters)}`));
  const isHarmless = (lexeme: string): boolean =>
    ['anchor', 'alias'].includes(CST.tokenType(lexeme) ?? '') ||
    INCLUDED_FILE.test(lexeme) ||
    IMPORTED_FROM.test(lexeme) ||
    wordsOf(lexeme).every((word) => known.has(word));
  return (line) => [...new Lexer().lex(line.slice(1).replace(VARIED, '$1: '))].every(isHarmless);
}
