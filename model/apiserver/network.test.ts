import { describe, expect, test } from 'vitest';
import { MILLISECOND, SECOND } from '../kernel/units.ts';
import { lossAt, paceUnder, retransmitDelay, transferTime } from './network.ts';
import { labOf, took } from './testing/lab.ts';

function losing(...losses: [percent: number, seconds: number][]) {
  const lab = labOf({ etcd: { members: 1 }, resources: { pods: { objects: 1000, writesPerSecond: 0 } } });
  for (const [percent, seconds] of losses) lab.inject({ type: 'packet-loss', percent, seconds });
  return lab;
}

test('a packet must get past each loss, for as long as that lasts', () => {
  const { world } = losing([50, 2], [20, 1]);
  expect([0, 1, 2].map((second) => lossAt(world, second * SECOND))).toEqual([expect.closeTo(0.6), 0.5, 0]);
});

describe('a message', () => {
  test('is delayed by 200 ms, doubling with each further loss', () => {
    const { world } = losing([25, 60]);
    const delays = Array.from({ length: 4000 }, () => retransmitDelay(world) / MILLISECOND);
    const shares = [0, 200, 600].map((delay) => delays.filter((each) => each === delay).length / 4000);
    expect(shares).toEqual([3 / 4, 3 / 16, 3 / 64].map((share) => expect.closeTo(share, 1.3)));
  });

  test.each([
    [0.1, 200],
    [0.5, 600],
    [10, 12_600],
    [600, 204_600],
  ])('that is lost for %d s comes with the next retransmission, after %d ms', (seconds, delay) => {
    expect(retransmitDelay(losing([100, seconds]).world)).toBe(delay * MILLISECOND);
  });

  test.each([
    ['a read from the cache', 'get', { resourceVersion: 0 }],
    ['a write', 'update', {}],
    ['a read from etcd', 'get', {}],
  ] as const)('that is lost for long enough holds %s beyond its deadline', (_, verb, options) => {
    expect(losing([100, 60]).ask('pods', verb, options).cause).toBe('deadline');
  });
});

describe('a long answer', () => {
  test('has a pace between the recorded ones, and beyond them', () => {
    const paces = [0.001, 0.01, 0.04, 0.05, 0.4, 0.5, 1].map(paceUnder);
    expect(paces).toEqual(paces.toSorted((one, other) => other - one));
    expect(new Set(paces).size).toBe(paces.length);
  });

  test('goes at the pace of each loss in turn, and at once when the last has ended', () => {
    const { world } = losing([10, 20], [100 * (1 - 0.8 / 0.9), 10]);
    const seconds = (bytes) => transferTime(world, bytes) / SECOND;
    expect([0, 21_000, 210_000 + 310_000, 1e9].map(seconds)).toEqual(
      [0, 1, 11, 20].map((each) => expect.closeTo(each)),
    );
    expect(transferTime(losing().world, 1e9)).toBe(0);
  });

  test('keeps its seats while it trickles out', () => {
    const lab = losing([30, 20]);
    const list = lab.send('pods', 'list', { resourceVersion: 0 });
    lab.until(19);
    expect(lab.world.exchanges.filter((open) => open?.request.id === list.id)).toMatchObject([
      { stage: 'working' },
    ]);
    expect(took(lab.answer(list)) / SECOND).toBeCloseTo(20, -1);
  });

  test.each([30, 100])('from etcd keeps a cache cold until a loss of %d%% ends', (percent) => {
    const lab = losing([percent, 60]);
    lab.chill('pods');
    lab.until(59);
    expect(lab.cacheLog('pods')).toHaveLength(1);
    lab.until(62);
    expect(lab.cacheLog('pods')).toHaveLength(2);
  });
});
