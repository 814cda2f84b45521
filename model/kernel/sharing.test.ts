import { expect, test } from 'vitest';
import { emptyAgenda, takeDue } from './agenda.ts';
import { idleProcessor, onProcessorTimer, runShort, startJob, waitForCores } from './processor.ts';
import { MILLISECOND } from './units.ts';

/** All its times are in milliseconds. */
function machine(cores: number) {
  const clock = { now: 0, agenda: emptyAgenda() };
  const processor = idleProcessor(cores, 'cpu', 4);
  const done: number[][] = [];
  return {
    clock,
    processor,
    start(id: number, work: number, notBefore = 0) {
      const job = { bytes: id, notBefore: notBefore * MILLISECOND, kind: 'done', id, token: 9 };
      startJob(clock, processor, work * MILLISECOND, job);
    },
    short: (work: number) => runShort(processor, clock.now, work * MILLISECOND, 0) / MILLISECOND,
    /** The id and the end of each job that is done by then. */
    until(moment: number) {
      const until = moment * MILLISECOND;
      for (let timer = takeDue(clock, until); timer; timer = takeDue(clock, until)) {
        if (timer.kind === 'cpu' && timer.id === 4) onProcessorTimer(clock, processor, timer.token);
        else if (timer.token === 9) done.push([timer.id, clock.now / MILLISECOND]);
      }
      clock.now = until;
      return done;
    },
  };
}

test('a job that comes late shares the core from then on, and idle time is no credit', () => {
  const cpu = machine(1);
  cpu.until(1000);
  cpu.start(1, 100);
  cpu.until(1060);
  cpu.start(2, 100);
  expect(cpu.until(2000)).toEqual([
    [1, 1140],
    [2, 1200],
  ]);
});

test('four equal jobs on two cores take twice as long, and end in the order started', () => {
  const cpu = machine(2);
  for (const id of [3, 1, 4, 2]) cpu.start(id, 100);
  expect(cpu.until(1000)).toEqual([3, 1, 4, 2].map((id) => [id, 200]));
});

test('a job on a machine with spare cores gains only the time that has passed', () => {
  const cpu = machine(4);
  cpu.start(1, 100);
  cpu.until(50);
  cpu.start(2, 20);
  expect(cpu.until(1000)).toEqual([
    [2, 70],
    [1, 100],
  ]);
});

test('a job is not reported before its `notBefore`, but frees its core and memory', () => {
  const cpu = machine(1);
  cpu.start(1, 100, 500);
  cpu.start(2, 300, 50);
  cpu.until(200);
  expect(cpu.processor.bytes).toBe(2);
  expect(cpu.until(1000)).toEqual([
    [2, 400],
    [1, 500],
  ]);
});

test.each([
  [101, 100],
  [102, 102],
])('beside one of 100 ms, a job of %i ms ends at %i: the last millisecond is forgiven', (work, end) => {
  const cpu = machine(2);
  cpu.start(1, 100);
  cpu.start(2, work);
  expect(cpu.until(1000)[1]).toEqual([2, end]);
});

test('short work takes at most half of the cores from the jobs', () => {
  const cpu = machine(1);
  cpu.start(1, 100);
  for (let count = 0; count < 100; count++) cpu.short(5);
  expect(cpu.until(1000)).toEqual([[1, 150]]);
});

test('short work that was done before a job began costs it nothing', () => {
  const cpu = machine(1);
  cpu.short(5);
  cpu.until(10);
  cpu.start(1, 100);
  expect(cpu.until(1000)).toEqual([[1, 110]]);
});

test('a backlog of short work drains on all cores, and an idle spell is no credit', () => {
  const cpu = machine(4);
  expect([cpu.short(8), cpu.short(8)]).toEqual([8, 10]);
  cpu.until(3);
  expect(cpu.short(8)).toBe(9);
  cpu.until(100);
  expect([cpu.short(8), cpu.short(8)]).toEqual([8, 10]);
});

test.each([
  [1, 0],
  [2, 0],
  [3, 15],
  [6, 60],
])('with %i jobs on two cores, three hand-offs wait %i ms', (jobs, wait) => {
  const cpu = machine(2);
  for (let id = 0; id < jobs; id++) cpu.start(id, 100);
  expect(waitForCores(cpu.processor, 0, 3)).toBe(wait * MILLISECOND);
});

test('a processor that replaces another ignores the timers of the old one', () => {
  const cpu = machine(1);
  const fresh = idleProcessor(1, 'cpu', 4, 50);
  startJob(cpu.clock, fresh, 100, { bytes: 7, notBefore: 0, kind: 'done', id: 0, token: 0 });
  const { token } = takeDue(cpu.clock, 100)!;
  onProcessorTimer(cpu.clock, fresh, 1);
  expect([token > 50, fresh.bytes]).toEqual([true, 7]);
  onProcessorTimer(cpu.clock, fresh, token);
  expect([fresh.bytes, takeDue(cpu.clock, 1e6)?.kind, takeDue(cpu.clock, 1e6)]).toEqual([
    0,
    'done',
    undefined,
  ]);
});
