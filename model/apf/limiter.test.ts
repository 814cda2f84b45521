import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE, SECOND } from '../kernel/units.ts';
import { releaseOf } from '../versions.ts';
import { flowControlConfig } from './config.ts';
import { admit, retryAfter, waitLimit, withdraw } from './limiter.ts';
import { flowFor, flowSchema, poolConfig, priorityLevel, Server, wide } from './testing/fixtures.ts';
import { ONE_SEAT } from './work.ts';

const release = releaseOf('1.34');
const MASTERS = ['system:masters'];

/** The header of each second's first refusal. */
function refuse(server: Server, perSecond: number[]) {
  return perSecond.flatMap((count) => {
    server.now += SECOND;
    return Array.from({ length: count }, () =>
      retryAfter(server.limiter, server.config, server.now, 1),
    ).slice(0, 1);
  });
}

describe('claims that are tempting, and false', () => {
  test('seats in use never exceed the limit', () => {
    const server = new Server(poolConfig({ shares: 2, queues: 0 }));
    server.send('a', 1, wide(100));
    expect(server.level()).toMatchObject({ limit: 2, seatsInUse: 100 });
  });

  test('a lowered limit takes effect at once', () => {
    const server = new Server(poolConfig({ shares: 4, borrowingLimitPercent: 100 }));
    server.send('a', 8);
    server.send('admin', 300, ONE_SEAT, MASTERS);
    server.adjust();
    expect(server.level()).toMatchObject({ limit: 4, seatsInUse: 8, executing: 8 });
  });

  test('a queue never exceeds queueLengthLimit; no seat is idle while requests wait', () => {
    const server = new Server(poolConfig({ shares: 4, queueLengthLimit: 2 }));
    server.send('a');
    server.send('a', 1, wide(4));
    server.send('a', 5);
    expect(server.level()).toMatchObject({ limit: 4, seatsInUse: 1, waiting: 6 });
  });

  test('a level always has its nominal seats', () => {
    const server = new Server(poolConfig({ shares: 3, lendablePercent: 100 }));
    server.send('a', 5);
    expect(server.level()).toMatchObject({ limit: 0, executing: 0 });
    server.adjust();
    expect(server.level()).toMatchObject({ limit: 3, executing: 3 });
  });

  test.each([
    ['1.30', 10],
    ['1.31', 5],
  ] as const)('exempt load cannot keep a busy level at its lower bound (on %s it gets %i)', (name, limit) => {
    const server = new Server(poolConfig({ shares: 10, lendablePercent: 50 }, name));
    server.send('a', 20);
    server.send('admin', 200, ONE_SEAT, MASTERS);
    server.adjust();
    expect(server.level().limit).toBe(limit);
  });

  test('the limits add up to the two flags', () => {
    const server = new Server(flowControlConfig({ release }));
    expect(server.config.levels.reduce((sum, level) => sum + level.nominal, 0)).toBe(602);
    server.send('admin', 50, ONE_SEAT, MASTERS);
    server.adjust();
    expect(server.limiter.levels.reduce((sum, level) => sum + level.limit, 0)).toBeGreaterThan(648);
  });

  test('a flow can queue queueLengthLimit requests at most', () => {
    const server = new Server(poolConfig({ shares: 1, queues: 64, handSize: 4, queueLengthLimit: 2 }));
    expect(server.send('a', 10).indexOf('queue-full')).toBe(9);
    expect(server.level().waiting).toBe(8);
  });

  test("a light flow is served next; one flow's requests start in order", () => {
    const server = new Server(poolConfig({ shares: 1, queues: 64, handSize: 4 }));
    server.send('heavy', 8);
    server.now += SECOND;
    server.send('light');
    server.drain();
    expect(server.startedIds.indexOf(8)).toBe(4);
    const heavy = server.startedIds.filter((id) => id < 8);
    expect(heavy).not.toEqual(heavy.toSorted());
  });

  test('shuffle sharding always isolates', () => {
    const levels = [priorityLevel('pool', { shares: 1, queues: 64, handSize: 4, queueLengthLimit: 1 })];
    const schemas = [flowSchema('tenants', { distinguisherMethod: undefined })];
    const outcome = (config: Server['config'], heavyFlows: number) => {
      const server = new Server(config);
      for (let flow = 0; flow < heavyFlows; flow++) server.send(`heavy-${flow}`, 20);
      return server.send('light')[0];
    };
    const byUser = flowControlConfig({ release, levels, schemas: [flowSchema('tenants')] });
    expect(outcome(byUser, 1)).toBe('accepted');
    expect(outcome(byUser, 80)).toBe('queue-full');
    expect(outcome(flowControlConfig({ release, levels, schemas }), 1)).toBe('queue-full');
  });

  test('Retry-After is 1', () => {
    const headers = refuse(new Server(poolConfig({ shares: 1 })), Array(70).fill(3));
    expect([1, 2, 4, 8, 16, 32].map((value) => headers.indexOf(value))).toEqual([0, 1, 3, 7, 15, 31]);
    expect(headers.at(-1)).toBe(32);
  });

  test('zero shares block a level', () => {
    expect(new Server(poolConfig({ shares: 0, queues: 0 })).send('a', 2)).toEqual([
      'accepted',
      'concurrency-limit',
    ]);
  });

  test('administrators are exempt', () => {
    const config = flowControlConfig({ release });
    expect(flowFor(config, 'admin', ['kubeadm:cluster-admins'])?.schema).toBe('global-default');
    expect(flowFor(config, 'admin', MASTERS)?.schema).toBe('exempt');
  });
});

describe('Retry-After', () => {
  test('stays at 1 under three refusals a second', () => {
    expect(new Set(refuse(new Server(poolConfig({ shares: 1 })), Array(20).fill(2)))).toEqual(new Set([1]));
  });

  test('is not lowered by quiet time, only by one with each lone refusal', () => {
    const server = new Server(poolConfig({ shares: 1 }));
    expect(refuse(server, Array(8).fill(5)).at(-1)).toBe(8);
    server.now += HOUR;
    expect(refuse(server, [1, 0, 1, 0, 1])).toEqual([7, 6, 5]);
  });

  test('is always from 1 to 32', () => {
    const counts = fc.array(fc.nat(12), { maxLength: 120, size: 'max' });
    const inRange = (perSecond: number[]) =>
      refuse(new Server(poolConfig({ shares: 1 })), perSecond).every((value) => value >= 1 && value <= 32);
    fc.assert(fc.property(counts, inRange), { seed: 1, numRuns: 50 });
  });
});

describe('with APF off', () => {
  const config = flowControlConfig({
    release,
    enabled: false,
    maxRequestsInflight: 1,
    maxMutatingRequestsInflight: 0,
  });

  test('an administrator takes a free slot, and is served without one', () => {
    const server = new Server(config);
    expect(server.send('admin', 2, wide(9), MASTERS)).toEqual(['accepted', 'accepted']);
    server.finish(1);
    server.adjust();
    expect(server.send('a')).toEqual(['concurrency-limit']);
    server.finish(0);
    expect(server.send('a')).toEqual(['accepted']);
  });

  test('0 is no limit, a watch is not counted, and Retry-After stays at 1', () => {
    const server = new Server(config);
    const write = flowFor(config, 'a', [], 'POST /version')!;
    expect([0, 1, 2].map((id) => admit(server.limiter, config, 0, id, write, ONE_SEAT))).toEqual(
      Array(3).fill('accepted'),
    );
    expect(flowFor(config, 'a', [], 'GET /api/v1/pods?watch=1')).toBeNull();
    expect(refuse(server, [9, 9, 9])).toEqual([1, 1, 1]);
  });
});

test.each([0, 8])('withdrawing a request that has started does nothing (%i queues)', (queues) => {
  const server = new Server(poolConfig({ shares: 1, queues, handSize: 2 }));
  server.send('a');
  expect(withdraw(server.limiter, server.config, 0, 0, flowFor(server.config, 'a')!)).toBe(false);
  expect(server.level().seatsInUse).toBe(1);
});

test('a burst fades from smoothed demand by half in five minutes', () => {
  const server = new Server(poolConfig({ shares: 100 }));
  server.send('a', 100);
  server.adjust();
  for (const id of server.startedIds) server.finish(id);
  for (let period = 0; period < 30; period++) server.adjust();
  expect(server.level().smoothedDemand).toBeCloseTo(49.8, 1);
});

test.each([
  [MINUTE, 0, 15 * SECOND],
  [MINUTE, 6 * SECOND, 1.5 * SECOND],
  [MINUTE, HOUR, 15 * SECOND],
  [HOUR, 0, MINUTE],
])('with timeouts of %i and %i µs, a request waits %i µs', (server, own, expected) => {
  expect(waitLimit(server, own)).toBe(expected);
});
