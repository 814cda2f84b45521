import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { figure } from '../../text/words.ts';
import { KINDS } from '../commands.ts';
import type { Field } from './fields.ts';

const PAGE = new URL('../../docs/search.md', import.meta.url);

function describeField([name, field]: [string, Field]) {
  const quoted = (words: readonly string[]) => words.map((word) => `\`${word}\``);
  const values =
    field.is === 'amount'
      ? ` ${figure(field.min)} to ${figure(field.max)}`
      : field.is === 'choice'
        ? ` (${quoted(field.values).join(' or ')})`
        : field.is === 'server'
          ? ` (${['a number', ...quoted(field.words)].join(' or ')})`
          : '';
  return `\`${name}\`${field.optional ? '?' : ''}${values}`;
}

// `npx vitest run model/faults/manual -u` writes the table.
test("the manual's table of commands is what the faults declare", async () => {
  const rows = KINDS.map(({ type, fields, manual }) => {
    const cells = [
      `\`${type}\``,
      Object.entries(fields).map(describeField).join(', '),
      manual.does,
      manual.excuses ?? '',
    ];
    return `| ${cells.join(' | ')} |\n`;
  });
  const table = `| \`type\` | Fields | Effect | Excuses |\n|-|-|-|-|\n${rows.join('')}`;
  const page = readFileSync(PAGE, 'utf8');
  expect(page).toContain('| `type` |');
  await expect(page.replace(/\| `type` \|.*\n(\|.*\n)+/, () => table)).toMatchFileSnapshot(PAGE.pathname);
});

test('the architecture page shows a real fault', () => {
  const [, module] = readFileSync(new URL('kinds/backend-outage.ts', import.meta.url), 'utf8').split(
    "';\n\n",
  );
  expect(readFileSync(new URL('architecture.md', PAGE), 'utf8')).toContain(module);
});

test('a fault is met only by commands that exist', () => {
  expect(KINDS.map(({ type }) => type)).toEqual(
    expect.arrayContaining(KINDS.flatMap(({ metBy = [] }) => metBy)),
  );
});
