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

/** Gives the words of a diff's line, which has its sign, that none of the clusters has. */
export function wordsBeyond(...clusters: unknown[]): (line: string) => string[] {
  const known = new Set(wordsOf(`${COMMON_WORDS} ${JSON.stringify(clusters)}`));
  const isHarmless = (lexeme: string): boolean =>
    ['anchor', 'alias'].includes(CST.tokenType(lexeme) ?? '') ||
    INCLUDED_FILE.test(lexeme) ||
    IMPORTED_FROM.test(lexeme);
  return (line) =>
    [...new Lexer().lex(line.slice(1).replace(VARIED, '$1: '))]
      .filter((lexeme) => !isHarmless(lexeme))
      .flatMap(wordsOf)
      .filter((word) => !known.has(word));
}
