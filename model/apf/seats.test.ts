import fc from 'fast-check';
import { expect, test } from 'vitest';
import { releaseOf } from '../versions.ts';
import { flowControlConfig } from './config.ts';
import { currentLimits, idleLimits } from './seats.ts';
import { poolConfig } from './testing/fixtures.ts';

test('an idle server is not at nominal', () => {
  const config = flowControlConfig({ release: releaseOf('1.34') });
  const limits = Object.fromEntries(
    idleLimits(config).map((limit, index) => [config.levels[index].name, limit]),
  );
  expect(limits).toMatchObject({ 'workload-low': 56, 'node-high': 170 });
});

test('when exempt load leaves half of what levels want back, each gets half', () => {
  const config = poolConfig({ shares: 20, lendablePercent: 100 });
  const spare = config.levels.reduce((sum, level) => sum + level.nominal - level.lower, 0);
  const demands = config.levels.map(({ type }) => ({
    highWatermark: type === 'exempt' ? spare / 2 : 999,
    smoothed: 0,
  }));
  expect(currentLimits(config, demands).at(-1)).toBe(10);
});

test('whatever the demand, limits stay within their bounds and, with no exempt load, share out every seat', () => {
  const pool = fc.record({
    shares: fc.nat(300),
    lendablePercent: fc.nat(100),
    borrowingLimitPercent: fc.nat(300),
  });
  const demand = fc.record({
    highWatermark: fc.nat(300),
    smoothed: fc.nat(3000).map((tenths) => tenths / 10),
  });
  const demands = fc.array(demand, { minLength: 9, maxLength: 9 });
  fc.assert(
    fc.property(pool, fc.constantFrom('1.30', '1.34'), demands, (pool, release, demands) => {
      const config = poolConfig(pool, release);
      const limits = currentLimits(config, demands);
      const within = config.levels.every(
        ({ lower, upper }, at) => at === 0 || (lower <= limits[at] && limits[at] <= upper),
      );
      const shared = currentLimits(config, demands.with(0, { highWatermark: 0, smoothed: 0 })).reduce(
        (a, b) => a + b,
      );
      return within && Math.abs(shared - config.totalSeats) <= config.levels.length / 2;
    }),
    { seed: 1, numRuns: 300 },
  );
});
