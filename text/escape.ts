/** Names and reasons come from users' files and logs. These keep them text in every format. */

// Controls, lone surrogates, line separators, marks that reorder text, and what XML forbids.
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\uFFFE\uFFFF]/gu;

function spelledOut(character: string): string {
  const code = character.charCodeAt(0);
  return code < 0x80
    ? `\\x${code.toString(16).padStart(2, '0')}`
    : `\\u${code.toString(16).padStart(4, '0')}`;
}

/** One line that a terminal prints and does not obey: an escape character reads `\x1b`. */
export function escapeTerminal(text: string): string {
  return text.replace(UNPRINTABLE, spelledOut);
}

/** The lines of a text that is meant to have several, such as a diff. */
export function printableLines(text: string): string[] {
  return text
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => escapeTerminal(line.replaceAll('\t', '  ')));
}

const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&#39;',
};

/** One line, for an element or a quoted attribute of XML or HTML. */
export function escapeXml(text: string): string {
  return escapeTerminal(text).replace(/[&<>"']/g, (character) => ENTITIES[character]);
}

/** One line, for a paragraph, a heading, a list item or a table cell of GitHub's Markdown. */
export function escapeMarkdown(text: string): string {
  return (
    escapeTerminal(text)
      .trim()
      .replace(/[&<>]/g, (character) => ENTITIES[character])
      .replace(/[\\`*_[\]|~$#]|^[-+=]|(?<=^\d+)[.)](?= |$)/g, '\\$&')
      // GitHub links addresses and notifies @names even after a backslash, but not across a comment.
      .replace(/@(?=\w)|:(?=\/\/)|www(?=\.)/gi, '$&<!---->')
  );
}

/** One word for a POSIX shell. Control characters need the `$'…'` of bash, zsh and ksh. */
export function quoteShell(word: string): string {
  if (/^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word)) return word;
  if (escapeTerminal(word) === word) return `'${word.replaceAll("'", `'\\''`)}'`;
  const asBytes = (character: string): string =>
    Buffer.from(character).toString('hex').replace(/../g, '\\x$&');
  return `$'${word.replace(/[\\']/g, '\\$&').replace(UNPRINTABLE, asBytes)}'`;
}
