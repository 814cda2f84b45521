/** Blocks of GitHub's Markdown, made from plain text. */
import { escapeMarkdown, escapeXml, printableLines } from '../../text/escape.ts';
import { asCell, type Cell, type Table } from './tables.ts';
import type { Tone } from './wording.ts';

export const TONE_MARKS: Record<Tone, string> = { good: '✅ ', bad: '❌ ', warning: '⚠️ ', neutral: '' };

/** Joins blocks, and leaves out the empty ones. */
export function blocks(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

export function bullets(items: readonly string[]): string {
  return items.map((item) => `- ${escapeMarkdown(item)}`).join('\n');
}

export function labeledBullets(items: readonly (readonly [string, string])[]): string {
  return items.map(([label, text]) => `- **${escapeMarkdown(label)}:** ${escapeMarkdown(text)}`).join('\n');
}

export function codeBlock(text: string, language = 'text'): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return [fence + language, ...printableLines(text), fence].join('\n');
}

/** `markdown` is shown when the reader opens it. */
export function folded(summary: string, markdown: string): string {
  return `<details><summary>${escapeXml(summary)}</summary>\n\n${markdown}\n\n</details>`;
}

export function markdownTable({ columns, rows }: Table): string {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  const cell = ({ text, tone = 'neutral', link }: Cell): string =>
    TONE_MARKS[tone] + (link ? `[${escapeMarkdown(text)}](<${encodeURI(link)}>)` : escapeMarkdown(text));
  return [
    line(columns.map(({ title }) => escapeMarkdown(title))),
    line(columns.map(({ numeric }) => (numeric ? '--:' : ':--'))),
    ...rows.map((row) => line(row.map(asCell).map(cell))),
  ].join('\n');
}
