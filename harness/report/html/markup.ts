/** HTML in which text is escaped unless it went through `markup` itself. */
import { escapeXml, printableLines } from '../../../text/escape.ts';
import { asCell, type Cell, type Table } from '../tables.ts';

export class Markup {
  constructor(readonly html: string) {}
}

export type Content = Markup | string | number | false | undefined | readonly Content[];

function htmlOf(content: Content): string {
  if (content instanceof Markup) return content.html;
  if (content === false || content === undefined) return '';
  return typeof content === 'object' ? content.map(htmlOf).join('') : escapeXml(String(content));
}

export function markup(literals: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(
    literals.map((literal, index) => literal.replace(/\n\s*/g, '\n') + htmlOf(values[index])).join(''),
  );
}

/** Data for the page's script. Without a `<`, nothing in it can end the element. */
export function jsonScript(value: unknown): Markup {
  const json = JSON.stringify(value, (_, part: unknown) =>
    typeof part === 'string' ? printableLines(part).join(' ') : part,
  );
  return new Markup(`<script type="application/json">${json.replaceAll('<', '\\u003c')}</script>`);
}

export function list(items: readonly Content[], className = ''): Content {
  return (
    items.length > 0 && markup`<ul class="${className}">${items.map((item) => markup`<li>${item}</li>`)}</ul>`
  );
}

export function definitions(entries: readonly (readonly [string, Content])[]): Content {
  return (
    entries.length > 0 &&
    markup`<dl>${entries.map(([term, text]) => markup`<dt>${term}</dt><dd>${text}</dd>`)}</dl>`
  );
}

export function folded(summary: string, content: Content, className = ''): Markup {
  return markup`<details class="${className}"><summary>${summary}</summary>${content}</details>`;
}

export function preformatted(lines: readonly Content[]): Markup {
  return markup`<pre>${lines.map((line) => markup`${line}\n`)}</pre>`;
}

/** `name` is what a screen reader calls it. The first cell of a row is its heading. */
export function htmlTable(name: string, { columns, rows }: Table): Markup {
  const classOf = (column: number): string => (columns[column].numeric ? 'number' : '');
  const content = ({ text, tone, link }: Cell): Content => {
    const linked = link === undefined ? text : markup`<a href="${link}">${text}</a>`;
    return tone ? markup`<span class="standing ${tone}">${linked}</span>` : linked;
  };
  const row = ([first, ...rest]: Cell[]): Markup =>
    markup`<tr><th scope="row">${content(first)}</th>${rest.map(
      (cell, index) => markup`<td class="${classOf(index + 1)}">${content(cell)}</td>`,
    )}</tr>`;
  return markup`<div class="table" role="region" tabindex="0" aria-label="${name}"><table>
    <thead><tr>${columns.map(({ title }, column) => markup`<th scope="col" class="${classOf(column)}">${title}</th>`)}</tr></thead>
    <tbody>${rows.map((cells) => row(cells.map(asCell)))}</tbody>
  </table></div>`;
}
