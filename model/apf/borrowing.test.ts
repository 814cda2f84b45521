import { expect, test } from 'vitest';
import { SECOND } from '../kernel/units.ts';
import { flowControlConfig } from './config.ts';
import { releaseOf } from '../versions.ts';
import { closePeriod } from './level.ts';
import { ADJUSTMENT_PERIOD, release } from './limiter.ts';
import { currentLimits, smoothDemand } from './seats.ts';
import { poolConfig, Server, wide } from './testing/fixtures.ts';

const base = flowControlConfig({ release: releaseOf('1.34') });

/** An exempt level and two of 50 seats, which keep 10 and 30. Each demand is a peak and a smoothed value. */
function limits(demands: number[][], { exemptSeatsSetAside = true, upper = 150, exemptSeats = 0 } = {}) {
  const [exempt, limited] = base.levels;
  const levels = [
    { ...exempt, nominal: exemptSeats, lower: exemptSeats },
    ...[10, 30].map((lower) => ({ ...limited, nominal: 50, lower, upper })),
  ];
  return currentLimits(
    { ...base, levels, exemptSeatsSetAside },
    demands.map(([highWatermark = 0, smoothed = 0]) => ({ highWatermark, smoothed })),
  );
}

test.each([
  ['idle levels share the seats in proportion to what they keep', [[], [], []], {}, [0, 25, 75]],
  ['a busy level borrows all that the other lends', [[], [200, 200], []], {}, [0, 70, 30]],
  ['a peak takes lent seats back', [[], [200, 200], [45]], {}, [0, 55, 45]],
  ['a peak gives no more than the nominal seats', [[], [200, 200], [90]], {}, [0, 50, 50]],
  ['spare seats follow smoothed demand', [[], [0, 80], [0, 120]], {}, [0, 40, 60]],
  ['what one may not borrow goes to the other', [[], [200, 200], []], { upper: 60 }, [0, 60, 40]],
  [
    'levels that may not borrow stay at nominal',
    [[], [200, 200], []],
    { upper: 50, exemptSeats: 20 },
    [20, 50, 50],
  ],
  ['light exempt load comes on top', [[59], [], []], {}, [59, 25, 75]],
  ['exempt load that leaves just the floors gives just those', [[40], [20], [40]], {}, [40, 20, 40]],
  ['more of it cuts what was taken back, in proportion', [[45], [50], [50]], {}, [45, 20, 35]],
  ['idle levels are at their lower bounds when just those are left', [[60], [], []], {}, [60, 10, 30]],
  ['no exempt load cuts below the lower bounds', [[500], [50], [50]], {}, [500, 10, 30]],
  [
    'on 1.30 the exempt level competes like any other',
    [[500, 500], [20], [40]],
    { exemptSeatsSetAside: false },
    [40, 20, 40],
  ],
])('%s', (_, demands, options, expected) => {
  expect(limits(demands, options)).toEqual(expected);
});

test('smoothed demand rises at once, and falls by 2.3% of the difference', () => {
  expect(smoothDemand(10, 20, 5)).toBe(25);
  expect(smoothDemand(125, 20, 5)).toBeCloseTo(122.7, 6);
});

test('demand is measured over each period of 10 s, also in a level with no queues', () => {
  const server = new Server(poolConfig({ shares: 20, queues: 0 }));
  server.now = 8 * SECOND;
  server.send('a', 1, wide(10));
  // 10 seats for a fifth of the time have a mean of 2 and a deviation of 4.
  expect(closePeriod(server.level(), ADJUSTMENT_PERIOD)).toEqual({ highWatermark: 10, smoothed: 6 });
  server.now = 15 * SECOND;
  server.finish(0);
  expect(closePeriod(server.level(), 20 * SECOND)).toEqual({ highWatermark: 10, smoothed: 10 });
  expect(closePeriod(server.level(), 30 * SECOND)).toEqual({ highWatermark: 0, smoothed: 9.77 });
});

test('a Reject level takes what fits exactly, and a write keeps its seats until they are released', () => {
  const server = new Server(poolConfig({ shares: 4, queues: 0 }));
  server.send('a', 1, { initialSeats: 1, finalSeats: 3, additionalLatency: 500 });
  expect(server.finish(0)).toBe(500);
  expect([...server.send('a', 1, wide(2)), ...server.send('a', 2)]).toEqual([
    'concurrency-limit',
    'accepted',
    'concurrency-limit',
  ]);
  release(server.limiter, server.config, 500, server.limiter.started[0]);
  expect(server.send('a', 1, wide(3))).toEqual(['accepted']);
});
