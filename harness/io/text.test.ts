import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { FILE_LIMITS } from './limits.ts';
import { decodeText, readText } from './text.ts';

const TEXT = 'name: café\nnodes: 5\n';
const utf16 = (text: string) => Buffer.from(text, 'utf16le');

describe('decodeText', () => {
  test.each([
    ['UTF-8', Buffer.from(TEXT)],
    ['CRLF', Buffer.from(TEXT.replaceAll('\n', '\r\n'))],
    ['CRLF converted twice', Buffer.from(TEXT.replaceAll('\n', '\r\r\n'))],
    ['CR', Buffer.from(TEXT.replaceAll('\n', '\r'))],
    ['a byte order mark', Buffer.from(`\uFEFF${TEXT}`)],
    ['marks left by cat', Buffer.from('\uFEFFname: café\n\uFEFFnodes: 5\n')],
    ['UTF-16 from PowerShell', utf16(`\uFEFF${TEXT.replaceAll('\n', '\r\n')}`)],
    ['big-endian UTF-16', utf16(`\uFEFF${TEXT}`).swap16()],
  ])('reads %s', (_, bytes) => expect(decodeText(bytes)).toBe(TEXT));

  test.each([
    [gzipSync(TEXT), 'a.yaml: is compressed with gzip'],
    [Buffer.from([1, 2, 0, 0, 3]), 'a.yaml: is not a text file'],
    [Buffer.from(TEXT, 'latin1'), 'save it as UTF-8'],
    [utf16('nodes: 5'), 'save it as UTF-8'],
    [new Uint8Array(FILE_LIMITS.bytes + 1), 'a.yaml: is larger than the limit of 64 MiB'],
  ])('names what it cannot read (%#)', (bytes, message) => {
    expect(() => decodeText(bytes, 'a.yaml')).toThrow(message);
  });
});

test('readText says why a file cannot be read', async () => {
  await expect(readText('absent.yaml')).rejects.toThrow('absent.yaml: no such file');
  await expect(readText(import.meta.dirname)).rejects.toThrow('is a folder');
});
