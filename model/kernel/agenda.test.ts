import fc from 'fast-check';
import { expect, test } from 'vitest';
import { emptyAgenda, schedule, takeDue } from './agenda.ts';
import { HOUR, SECOND } from './units.ts';

test('timers fire in order of time, then of scheduling, however far off and whenever they are set', () => {
  const delay = fc.oneof(
    fc.nat(3),
    fc.nat(SECOND),
    fc.nat(HOUR),
    fc.nat(40).map((pages) => pages * 2 ** 17),
  );
  const rounds = fc.array(fc.record({ delays: fc.array(delay), pause: delay }));
  fc.assert(
    fc.property(rounds, (all) => {
      const clock = { now: 0, agenda: emptyAgenda() };
      let pending: { at: number; id: number }[] = [];
      let id = 0;
      for (const { delays, pause } of all) {
        for (const length of delays) {
          pending.push({ at: clock.now + length, id });
          schedule(clock, length, 'any', id++, 0);
        }
        const until = clock.now + pause;
        const fired = [];
        for (let timer = takeDue(clock, until); timer; timer = takeDue(clock, until))
          fired.push({ at: clock.now, id: timer.id });
        expect(fired).toEqual(
          pending.filter(({ at }) => at <= until).sort((one, other) => one.at - other.at),
        );
        pending = pending.filter(({ at }) => at > until);
        clock.now = until;
      }
    }),
    { seed: 1, numRuns: 50 },
  );
});

test('a delay is rounded up to a whole microsecond, and the timer keeps its kind, id and token', () => {
  const clock = { now: 0, agenda: emptyAgenda() };
  schedule(clock, 10.2, 'wake', 3, 7);
  expect([takeDue(clock, 10), clock.now]).toEqual([undefined, 0]);
  expect(takeDue(clock, 11)).toMatchObject({ at: 11, kind: 'wake', id: 3, token: 7 });
  expect([takeDue(clock, SECOND), clock.now]).toEqual([undefined, 11]);
});

test('a timer is due at its very microsecond, also at a power of two', () => {
  const clock = { now: 0, agenda: emptyAgenda() };
  const moments = [0, ...Array.from({ length: 31 }, (_, power) => 2 ** power)];
  for (const at of moments) schedule(clock, at, 'any', 0, 0);
  expect(moments.map((at) => takeDue(clock, at)?.at)).toEqual(moments);
});
