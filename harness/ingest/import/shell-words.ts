/** Splits text as a shell or systemd would, and never runs any of it. */

export interface Word {
  readonly text: string;
  readonly line: number;
}

const PIECE = new RegExp(
  [
    // Inside a here-document, people double the backslash.
    /(?<continuation>\\\\?[ \t]*\n(?:[ \t]*[#;].*\n)*)/,
    /(?<end>\n|&&|\|\|?|;(?=\s|$))/,
    /(?<space>[^\S\n]+)/,
    /"(?<doubleQuoted>[^"\\]*(?:\\[^][^"\\]*)*)"/,
    // An apostrophe inside a word of prose opens no quotation.
    /(?<![a-z])'(?<singleQuoted>[^']*)'/,
    /\\(?<escaped>.)/,
    /\{\{.{0,200}?\}\}|\$\([^()\n]{0,200}\)|[^\s"'\\&|;$#{]+|[^]/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'y',
);

/** The words of each statement, without their quotes. Variables are left as they are written. */
export function statementsOf(text: string, firstLine = 1): Word[][] {
  const statements: Word[][] = [[]];
  let line = firstLine;
  let word: { text: string; line: number } | undefined;
  for (let at = 0; at < text.length;) {
    if (text[at] === '#' && !word) {
      const end = text.indexOf('\n', at);
      at = end === -1 ? text.length : end;
      continue;
    }
    PIECE.lastIndex = at;
    const { 0: piece, groups = {} } = PIECE.exec(text) as RegExpExecArray;
    const current = statements[statements.length - 1];
    if (groups.end !== undefined || groups.space !== undefined) {
      word = undefined;
      if (groups.end !== undefined && current.length > 0) statements.push([]);
    } else if (groups.continuation !== undefined) {
      // systemd puts a space there. A shell does not, which shows only where a value goes on.
      if (text[at + piece.length] === '-') word = undefined;
    } else {
      if (!word) current.push((word = { text: '', line }));
      word.text += unescaped(groups.doubleQuoted) ?? groups.singleQuoted ?? groups.escaped ?? piece;
    }
    line += piece.split('\n').length - 1;
    at += piece.length;
  }
  return statements.filter((words) => words.length > 0);
}

/** Line breaks are kept, so that the words inside the quotes can be placed on their lines. */
function unescaped(quoted: string | undefined): string | undefined {
  return quoted?.replace(/\\\\?[ \t]*(\n)|\\(["\\$`])/g, '$1$2');
}

export function wordsOf({ text, line }: Word): Word[] {
  return statementsOf(text, line).flat();
}
