import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { written, type Files } from '../ingest/import/testing/files.ts';
import { filesOf } from './files.ts';
import { tarOf, zipOf } from './testing/archives.ts';
import { wholeText } from './text-source.ts';

// Longer than a chunk, with characters that the ends of chunks cut.
const LONG = 'é€😀\n'.repeat(30_000);

async function contentsOf(folder: string) {
  const found: Record<string, string> = {};
  for await (const { file, open } of filesOf([folder])) {
    found[path.relative(folder, file)] = await open()
      .then(wholeText)
      .catch(({ problems }) => `! ${problems[0].message}`);
  }
  return found;
}
const folderOf = (files: Files) => path.dirname(written(files).paths[0]);

test('reads through gzip, tar and zip, one inside another', async () => {
  const tar = await tarOf({ './a': LONG, 'b.zip': zipOf({ 'c.gz': gzipSync('c') }), '.git/d': LONG, e: '' });
  const padded = Buffer.concat([gzipSync(tar), Buffer.alloc(999)]);
  const zip = zipOf({ 'x/f': Buffer.from(`\uFEFF${LONG}`, 'utf16le'), '__MACOSX/._f': '' });
  expect(await contentsOf(folderOf({ 'bundle.tgz': padded, z: zip }))).toEqual({
    'bundle.tgz/a': LONG,
    'bundle.tgz/b.zip/c.gz': 'c',
    'bundle.tgz/e': '',
    'z/x/f': LONG,
  });
});

test('a member that is left unread does not hold up the next', async () => {
  const names = [];
  const members = { a: LONG, 'b.gz': gzipSync(LONG.repeat(9)), c: 'c' };
  const { paths } = written({ tar: await tarOf(members), zip: zipOf(members) });
  for await (const { file } of filesOf(paths)) names.push(path.basename(file));
  expect(names).toEqual(['a', 'b.gz', 'c', 'a', 'b.gz', 'c']);
});

test('whatever cannot be read is named, and the rest is read', async () => {
  const folder = folderOf({
    '1252': Buffer.from('café au lait', 'latin1'),
    'cut.gz': gzipSync(LONG).subarray(0, -20),
    'cut.tar': (await tarOf({ a: 'a', b: 'b' })).subarray(0, 1024),
    'cut.zip': zipOf({ a: LONG }).subarray(0, -30),
    'joined.gz': Buffer.concat([gzipSync('a'), Buffer.from('\0more')]),
    'flipped.zip': Buffer.from(
      zipOf({ a: 'hello' }, 0).toString('latin1').replace('hello', 'jello'),
      'latin1',
    ),
    whole: 'whole',
  });
  symlinkSync('nowhere', path.join(folder, 'link'));
  expect(await contentsOf(folder)).toEqual({
    '1252': expect.stringContaining('save it as UTF-8'),
    'cut.gz': '! its compressed data is cut short',
    'cut.tar/a': 'a',
    'cut.tar': expect.stringContaining('truncated'),
    'cut.zip': expect.stringContaining('truncated'),
    'joined.gz': expect.stringContaining('something else follows'),
    'flipped.zip/a': expect.stringContaining('checksum'),
    link: '! no such file',
    whole: 'whole',
  });
});
