/** Tables in a fixed-width font, with or without color. */
import picocolors from 'picocolors';
import { escapeTerminal } from './escape.ts';
import { WIDTH } from './wrap.ts';
import { asCell, type Table } from '../harness/report/tables.ts';
import type { Tone } from '../harness/report/wording.ts';

export type Paint = Record<Tone | 'heading', (text: string) => string>;

export function paintOf(color: boolean): Paint {
  const { green, red, yellow, dim, bold } = picocolors.createColors(color);
  return { good: green, bad: red, warning: yellow, neutral: dim, heading: bold };
}

export function plainTable(content: Table): string[] {
  return paintedTable(content, paintOf(false));
}

export function paintedTable({ columns, rows }: Table, paint: Paint): string[] {
  const body = rows.map((row) => row.map(asCell));
  const grid = [columns.map(({ title }) => asCell({ text: title, tone: 'neutral' })), ...body].map((row) =>
    row.map((cell) => ({ ...cell, text: escapeTerminal(cell.text) })),
  );
  const widths = columns.map((_, column) => Math.max(...grid.map((row) => row[column].text.length)));
  const width = widths.reduce((sum, each) => sum + each + 2, 2);
  // Verdicts on many releases come in pieces. Columns of figures belong together.
  if (width > WIDTH && columns.length > 3 && !columns.some(({ numeric }) => numeric)) {
    const half = Math.ceil(columns.length / 2);
    const part = (from: number, to: number): string[] => {
      const pick = <Item>(items: Item[]): Item[] => [items[0], ...items.slice(from, to)];
      return paintedTable({ columns: pick(columns), rows: rows.map(pick) }, paint);
    };
    return [...part(1, half), '', ...part(half, columns.length)];
  }
  return grid.map((row) => {
    const cells = row.map(({ text, tone }, column) => {
      const padding = ' '.repeat(widths[column] - text.length);
      const painted = tone ? paint[tone](text) : text;
      const gap = columns[column - 1]?.numeric && !columns[column].numeric ? '  ' : '';
      return gap + (columns[column].numeric ? padding + painted : painted + padding);
    });
    return `  ${cells.join('  ')}`.trimEnd();
  });
}
