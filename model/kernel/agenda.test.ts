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
