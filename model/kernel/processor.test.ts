import { expect, test } from 'vitest';
import { emptyAgenda, takeDue } from './agenda.ts';
import { idleProcessor, onProcessorTimer, runShort, startJob } from './processor.ts';
import { HOUR, MILLISECOND, SECOND } from './units.ts';

function withJobs(cores: number, works: number[]) {
  const clock = { now: 0, agenda: emptyAgenda() };
  const processor = idleProcessor(cores, 'cpu', 0);
  works.forEach((work, id) =>
    startJob(clock, processor, work * SECOND, { bytes: 10, notBefore: 0, kind: 'done', id, token: 0 }),
  );
  const finishes = () => {
    const at: number[] = [];
    for (let timer = takeDue(clock, HOUR); timer; timer = takeDue(clock, HOUR)) {
      if (timer.kind === 'done') at[timer.id] = clock.now / SECOND;
      else onProcessorTimer(clock, processor, timer.token);
    }
    return at;
  };
  return { processor, finishes };
}

test('a job never runs on more than one core', () => {
  expect(withJobs(4, [1, 2]).finishes()).toEqual([1, 2]);
});

test('jobs share the cores equally, and give back their memory', () => {
  const { processor, finishes } = withJobs(1, [1, 2, 3]);
  expect(processor.bytes).toBe(30);
  expect(finishes()).toEqual([3, 5, 6]);
  expect(processor.bytes).toBe(0);
});

test('short work waits a turn at each hand-off once there are more jobs than cores', () => {
  expect(runShort(withJobs(2, [1, 1]).processor, 0, 100, 2)).toBe(100);
  expect(runShort(withJobs(2, Array(8).fill(1)).processor, 0, 100, 2)).toBe(60 * MILLISECOND + 100);
});

test('short work queues behind short work, and takes time from the jobs', () => {
  const { processor, finishes } = withJobs(1, [1]);
  const latencies = Array.from({ length: 100 }, () => runShort(processor, 0, 2 * MILLISECOND, 0));
  expect(latencies.at(-1)).toBe(200 * MILLISECOND);
  expect(finishes()).toEqual([1.2]);
});
