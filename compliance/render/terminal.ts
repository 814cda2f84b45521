import { wrap } from '../../text/wrap.ts';
import { plainTable } from '../../text/table.ts';
import type { Compliance } from '../compliance.ts';
import * as content from './content.ts';

export function renderTerminal(report: Compliance): string {
  const conditions = report.claims.flatMap(({ number, verdicts }) =>
    content
      .alike(verdicts, content.describeVerdict)
      .filter(([{ status }]) => status === 'conditional')
      .flatMap((group) =>
        wrap(`on ${content.spanOf(group)} ${content.describeVerdict(group[0])}`, `${number}. `.padStart(6)),
      ),
  );
  const { columns, rows } = content.cascadeTable(report, String);
  const narrow = <Item>(cells: Item[]): Item[] => cells.slice(0, 2);
  const paragraphs = [
    wrap(content.answerOf(report)),
    plainTable(content.overviewTable(report)),
    conditions,
    [content.CASCADE_TITLE, ...plainTable({ columns: narrow(columns), rows: rows.map(narrow) })],
    content.basisOf(report).flatMap(([topic, text]) => wrap(text, topic.padEnd(13))),
  ];
  return `${paragraphs.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}
