import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { eachJsonValue } from './json-stream.ts';

async function taken(text: string) {
  const found: unknown[] = [];
  await eachJsonValue({ file: 'a.json', chunks: Readable.from([...text]) }, (value, { path, line }) => {
    const isWanted = path.length === 0 || (path.length === 2 && path[0] === 'items');
    if (isWanted) found.push([line, path.join('.'), value]);
    return isWanted;
  });
  return found;
}

test('gives the items of a list, then what is left of it, then the next value', async () => {
  const list = JSON.stringify({ items: [{ ports: [1] }, 'é'], kind: 'List' }, null, 1);
  expect(await taken(`${list}{}\r\n\uFEFF7`)).toEqual([
    [3, 'items.0', { ports: [1] }],
    [8, 'items.1', 'é'],
    [1, '', { items: [], kind: 'List' }],
    [11, '', {}],
    [12, '', 7],
  ]);
});

test.each([
  ['[{}\n', 'a.json:2: the JSON is cut short here'],
  ['{"a": "b', 'a.json:1: the JSON is cut short here'],
  ['{\n"a" "hunter2"}', /^a.json:2: is not valid JSON here$/],
  ['['.repeat(999), 'nested deeper'],
])('names the fault in %#', (text, message) => expect(taken(text)).rejects.toThrow(message));
