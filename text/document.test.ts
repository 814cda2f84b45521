import { marked } from 'marked';
import { expect, test } from 'vitest';
import { except, facts, folded, numeric, only, paragraph, section, table } from './document.ts';
import { toHtml } from './html.ts';
import { toMarkdown } from './markdown.ts';
import { toPlainLines, toTerminal } from './terminal.ts';

test('wide and combining characters line up in a table', () => {
  const rows = [
    ['集群', '1'],
    ['e\u0301', '22'],
    ['🚀', '3'],
  ];
  expect(toPlainLines(table(['Name', ...numeric('N')], rows))).toEqual([
    '  Name   N',
    '  集群   1',
    '  e\u0301     22',
    '  🚀     3',
  ]);
});

test('wide text wraps by its columns, under the end of its label', () => {
  const [first, second] = toPlainLines(facts([['名', '集群 '.repeat(30)]]));
  expect(first).toBe(`名: ${'集群 '.repeat(19).trim()}`);
  expect(second).toBe(`    ${'集群 '.repeat(11).trim()}`);
});

test('a command stays on one line, and is code in Markdown', () => {
  const command = 'replay `x` '.repeat(20).trim();
  const content = facts([
    ['Replay', { command }],
    ['Unknown', ''],
  ]);
  expect(toPlainLines(content)).toEqual([`Replay: ${command}`]);
  expect(marked.parse(toMarkdown(content, 2))).toContain(`<code class="language-sh">${command}\n</code>`);
});

test('each format shows what is meant for it', () => {
  const content = section(
    { title: 'TITLE', titledOnPageOnly: true },
    only('terminal', paragraph('BRIEF')),
    except('terminal', paragraph('LONG')),
    folded('', paragraph('FOLDED')),
  );
  const page = toHtml(content)[0].html;
  expect([toTerminal(content), toMarkdown(content, 2), page].map((text) => text.match(/[A-Z]+/g))).toEqual([
    ['BRIEF'],
    ['LONG', 'FOLDED'],
    ['TITLE', 'LONG', 'FOLDED'],
  ]);
});
