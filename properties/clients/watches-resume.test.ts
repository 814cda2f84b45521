import { expect, test } from 'vitest';
import { call, caller, HELD, judge, offenders, restarted, watch } from '../testing/history.ts';
import { watchesResume as property } from './watches-resume.ts';

const cut = watch(0, 10, caller(), 'reset');
const resume = (at: number, status: number) =>
  call(at, caller(), 'watch', { status }, { resourceVersion: 7 });
const list = call(20, caller(), 'list', { status: 200 });

test('resuming holds', () => {
  expect(judge(property, [cut, resume(11, 200)])).toMatchObject(HELD);
});

test.each([
  ['a list', list],
  [
    'a streaming list',
    call(20, caller(), 'watch', { status: 200 }, { resourceVersion: 7, sendInitialEvents: true }),
  ],
  ['a watch with no version', call(20, caller(), 'watch', { status: 200 })],
])('%s after a disconnect is a violation', (_, next) => {
  expect(judge(property, [cut, next]).violations[0].reason).toBe(
    'the watch of the pods informer of agent ended at 10 s (reset), and with no 410 it read every object again in place of resuming; agent did so 1 time',
  );
});

test('neither 429 nor a refused connection is a reason to list', () => {
  expect(offenders(judge(property, [cut, resume(11, 0), resume(12, 429), list]))).toEqual(['agent']);
});

test('an error, an empty watch or a restart is one', () => {
  for (const reason of [
    resume(11, 500),
    watch(11, 11.1, caller(), 'error', 410),
    watch(11, 11.1, caller(), 'closed'),
    restarted(11, caller()),
  ]) {
    expect(judge(property, [cut, reason, list]).violations).toEqual([]);
  }
});
