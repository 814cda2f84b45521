import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { escapeMarkdown, escapeTerminal, escapeXml, quoteShell } from './escape.ts';
import { HOSTILE } from '../harness/report/testing/results.ts';

const awkward = fc.string({
  unit: fc.constantFrom(...'ab1. \\`*_[]()|~$#-+=<>&!:/@"\'\n\t\u001b\u0085é', 'www', '://'),
});

test('a terminal is shown its escapes and does not obey them', () => {
  expect(escapeTerminal('a\u001b[2J\r\n\u009b\u202e\ud800é😀')).toBe(
    'a\\x1b[2J\\x0d\\x0a\\u009b\\u202e\\ud800é😀',
  );
});

test('XML gets no markup and no character that it forbids', () => {
  expect(escapeXml('<a b="c">\'&\0\uffff')).toBe('&lt;a b=&quot;c&quot;&gt;&#39;&amp;\\x00\\uffff');
});

test('a Markdown renderer gives back the same text, in one paragraph', () => {
  const entities = { lt: '<', gt: '>', amp: '&', quot: '"', '#39': "'" };
  fc.assert(
    fc.property(awkward, (text) => {
      fc.pre(text.trim() !== '');
      const html = (marked.parse(escapeMarkdown(text)) as string).replaceAll('<!---->', '');
      const [, inner] = /^<p>([^<]*)<\/p>\n$/.exec(html) ?? [];
      expect(
        inner?.replace(/&(lt|gt|amp|quot|#39);/g, (_, name: keyof typeof entities) => entities[name]),
      ).toBe(escapeTerminal(text).trim());
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('a shell reads a quoted word back as it was', () => {
  const words = [
    'out/a.json',
    '',
    'a b',
    '~',
    'A=b',
    "it's",
    HOSTILE,
    ...fc.sample(awkward, { seed: 1, numRuns: 200 }),
  ];
  const quoted = words.map(quoteShell).join(' ');
  expect(quoted).toBe(escapeTerminal(quoted));
  expect(quoted.startsWith('out/a.json ')).toBe(true);
  expect(
    execFileSync('bash', ['-c', `printf '%s\\0' ${quoted}`], { encoding: 'utf8' })
      .split('\0')
      .slice(0, -1),
  ).toEqual(words);
});
