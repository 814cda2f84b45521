import { expect, test } from 'vitest';
import { startProgress } from './progress.ts';

function drawn(isTTY) {
  const written = [];
  const bar = startProgress({ isTTY, columns: 41, write: (text) => written.push(text) });
  bar.update(0.5, 'a\u001b[2Jb, and more than fits');
  bar.stop();
  return written;
}

test('on a terminal it draws one line that fits, and clears it', () => {
  expect(drawn(true)).toEqual([`\r\u001b[K${'█'.repeat(12)}${'░'.repeat(12)}  50%  a [2Jb, a`, '\r\u001b[K']);
});

test('elsewhere it writes nothing', () => {
  expect(drawn(false)).toEqual([]);
});
