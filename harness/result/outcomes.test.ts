import { expect, test } from 'vitest';
import { outcomesOf } from './outcomes.ts';

const lane = (...values) => ({ name: '', values });
const states = ['ready', 'ready, a cache cold', 'not ready', 'down'];
const timeline = {
  stepSeconds: 2,
  points: 5,
  charts: [
    { id: 'servers', states, series: [lane(0, 3, 3, 2, 1), lane(0, 0, 3, 3, 0)] },
    { id: 'memory', series: [lane(1, null, 2), lane(3, 1)], budget: { value: 8 } },
  ],
  spans: [{ from: 2, to: 7 }],
  clients: [],
  healedAt: 7,
  convergedAfter: 20,
};

test('the API is away only while no server is ready, and recovery counts from the start of the restart', () => {
  expect(outcomesOf(timeline, [])).toEqual({
    apiAwaySeconds: 4,
    caughtUpSeconds: 25,
    peakMemoryBytes: 3 * 2 ** 20,
    memoryLimitBytes: 8 * 2 ** 20,
    clients: [],
  });
});

test('clients that never catch up give no time', () => {
  expect(outcomesOf({ ...timeline, convergedAfter: undefined }, []).caughtUpSeconds).toBeNull();
});
