import { expect, onTestFinished, test, vi } from 'vitest';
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

test('elsewhere it writes a line every half minute, with the time that its task has left', () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  expect(drawn(false)).toEqual([]);
  const written = [];
  const bar = startProgress({ isTTY: false, columns: 0, write: (text) => written.push(text) });
  for (const [seconds, share] of [
    [20, 0.1],
    [20, 0.4],
    [10, 0],
    [20, 0.5],
  ]) {
    vi.advanceTimersByTime(seconds * 1000);
    bar.update(share, 'runs');
  }
  bar.stop();
  expect(written).toEqual([' 40%  about 60 s left, runs\n', ' 50%  about 20 s left, runs\n']);
});
