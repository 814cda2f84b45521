import assert from 'node:assert/strict';
import fc from 'fast-check';
import { produce } from 'immer';
import { expect, test } from 'vitest';
import { MILLISECOND } from '../kernel/units.ts';
import * as apf from './limiter.ts';
import { smoothDemand } from './seats.ts';
import { flowFor, poolConfig, Server, wide } from './testing/fixtures.ts';
import { NaiveLevel } from './testing/naive-level.ts';
import { ONE_SEAT, widthOf, type Work } from './work.ts';

interface Real {
  server: Server;
  sent: { user: string; work: Work }[];
  /** The situations that the runs reached. */
  seen: Set<string>;
}
type Command = fc.Command<NaiveLevel, Real>;
type Act = (naive: NaiveLevel, real: Real) => void;

/** Time passes, both do one thing, and then they must agree and the invariants must hold. */
function command(name: string, pause: number, act: Act, check: Command['check'] = () => true): Command {
  return {
    check,
    toString: () => `after ${pause} µs, ${name}`,
    run(naive, real) {
      const startedBefore = real.server.limiter.started.length;
      naive.pass(pause);
      real.server.now += pause;
      act(naive, real);
      assertAgreement(naive, real.server);
      assertInvariants(real, startedBefore);
    },
  };
}

function assertAgreement(naive: NaiveLevel, server: Server) {
  const { seatsInUse, executing, waiting, virtualTime, queues } = server.level();
  const starts = (start: (queue: number) => unknown) =>
    naive.S.map((_, queue) => naive.isActive(queue) && start(queue));
  assert.equal(
    JSON.stringify([
      seatsInUse,
      executing,
      waiting,
      virtualTime,
      starts((queue) => queues[queue]?.virtualStart),
    ]),
    JSON.stringify([
      naive.seatsInUse,
      naive.executing.length,
      naive.waiting.length,
      naive.R,
      starts((queue) => naive.S[queue]),
    ]),
  );
  assert.equal(
    String(
      server.limiter.started.map(({ id, queue, seats, additionalLatency }) => [
        id,
        queue,
        seats,
        additionalLatency,
      ]),
    ),
    String(naive.started.map((one) => [one.id, one.queue, widthOf(one), one.additionalLatency])),
  );
}

function assertInvariants({ server, sent, seen }: Real, startedBefore: number) {
  const level = server.level();
  const { lower, upper, queueLengthLimit } = server.config.levels[level.index];
  const { started } = server.limiter;
  assert.ok(lower <= level.limit && level.limit <= upper, 'the limit is within its bounds');
  for (const grant of started.slice(startedBefore)) {
    const { user, work } = sent[grant.id];
    assert.ok(flowFor(server.config, user)!.hand.includes(grant.queue), 'a request waits only in its hand');
    const sameQueue = started.filter(({ queue }) => queue === grant.queue).map(({ id }) => id);
    assert.deepEqual(
      sameQueue,
      sameQueue.toSorted((a, b) => a - b),
      'a queue is first in, first out',
    );
    const alone = widthOf(work) > level.limit && level.executing === 1;
    assert.ok(level.seatsInUse <= level.limit || alone, 'an admission leaves the seats within the limit');
    if (alone) seen.add('wider than the level');
    if (grant.seats < widthOf(work)) seen.add('final seats cut');
  }
  if (sent.every(({ work }) => widthOf(work) === 1) && level.waiting > 0) {
    assert.ok(level.seatsInUse >= level.limit, 'narrow requests wait only while every seat is taken');
    seen.add('narrow requests waiting');
  }
  if (level.waiting > 0 && level.seatsInUse < level.limit) seen.add('a blocked head');
  if (Object.values(level.queues).some((queue) => queue!.waiters.length > queueLengthLimit))
    seen.add('a long queue');
}

const pause = fc.constantFrom(0, 0, 1, 3 * MILLISECOND, 7_777, 900 * MILLISECOND);
const work = fc.oneof(
  { weight: 3, arbitrary: fc.constant(ONE_SEAT) },
  fc.integer({ min: 2, max: 6 }).map(wide),
  fc
    .integer({ min: 1, max: 7 })
    .map((finalSeats) => ({ ...ONE_SEAT, finalSeats, additionalLatency: 5 * MILLISECOND })),
);
const grantOf = (server: Server, id: number) => server.limiter.started.find((grant) => grant.id === id)!;

const arrive = fc.tuple(pause, fc.constantFrom('a', 'b', 'c', 'd'), work).map(([pause, user, work]) =>
  command(`${user} sends ${JSON.stringify(work)}`, pause, (naive, { server, sent, seen }) => {
    const expected = naive.arrive(sent.push({ user, work }) - 1, flowFor(server.config, user)!.hand, work);
    assert.deepEqual(server.send(user, 1, work), [expected]);
    seen.add(expected);
  }),
);

/** Acts on one of the requests in a given stage, if there is any. */
function pick(
  stage: 'waiting' | 'executing' | 'lingering',
  act: (naive: NaiveLevel, real: Real, request: NaiveLevel['waiting'][0]) => void,
) {
  return fc.tuple(pause, fc.nat(20)).map(([pause, place]) =>
    command(
      `${stage} request ${place} ends`,
      pause,
      (naive, real) => {
        act(naive, real, naive[stage][place % naive[stage].length]);
        real.seen.add(stage);
      },
      (naive) => naive[stage].length > 0,
    ),
  );
}

const finish = pick('executing', (naive, { server }, request) => {
  naive.finish(request);
  assert.equal(server.finish(request.id), request.additionalLatency);
});
const release = pick('lingering', (naive, { server }, request) => {
  naive.release(request);
  apf.release(server.limiter, server.config, server.now, grantOf(server, request.id));
});
const leave = pick('waiting', (naive, { server, sent }, request) => {
  naive.leave(request);
  const flow = flowFor(server.config, sent[request.id].user)!;
  assert.ok(apf.withdraw(server.limiter, server.config, server.now, request.id, flow));
});

const adjust = fc.constant(
  command('limits are adjusted', 50 * MILLISECOND, (naive, { server, seen }) => {
    const level = server.level();
    const { demands } = naive;
    const length = demands.reduce((total, [, time]) => total + time, 0);
    const average = (of: (seats: number) => number) =>
      demands.reduce((total, [seats, time]) => total + of(seats) * time, 0) / length;
    const mean = average((seats) => seats);
    const smoothed = smoothDemand(
      level.smoothedDemand,
      mean,
      Math.sqrt(average((seats) => (seats - mean) ** 2)),
    );
    assert.equal(level.peakDemand, Math.max(...demands.map(([seats]) => seats)));
    apf.adjustLimits(server.limiter, server.config, server.now);
    assert.ok(Math.abs(level.smoothedDemand - smoothed) < 1e-5, 'demand is its mean plus its deviation');
    if (level.limit !== naive.C) seen.add('a new limit');
    naive.demands = [[naive.demand, 0]];
    naive.C = level.limit;
    naive.dispatch();
  }),
);

test('a queuing level agrees with a naive one at every step, and keeps its invariants', () => {
  const pool = fc.record({
    shares: fc.integer({ min: 1, max: 5 }),
    deal: fc.constantFrom([1, 1], [2, 2], [5, 1], [5, 2], [8, 3]),
    queueLengthLimit: fc.integer({ min: 1, max: 4 }),
    lendablePercent: fc.constantFrom(0, 50, 100),
    borrowingLimitPercent: fc.constantFrom(0, 100),
  });
  const commands = fc.commands(
    [arrive, arrive, arrive, arrive, finish, finish, finish, release, leave, adjust],
    { maxCommands: 80, size: 'max' },
  );
  const seen = new Set<string>();
  fc.assert(
    fc.property(pool, commands, ({ deal: [queues, handSize], ...rest }, steps) => {
      const server = new Server(poolConfig({ queues, handSize, ...rest }));
      const model = new NaiveLevel(server.level().limit, queues, rest.queueLengthLimit);
      fc.modelRun(() => ({ model, real: { server, sent: [], seen } }), steps);
    }),
    { seed: 1, numRuns: 300 },
  );
  expect([...seen].sort()).toEqual([
    ...[
      'a blocked head',
      'a long queue',
      'a new limit',
      'accepted',
      'executing',
      'final seats cut',
      'lingering',
    ],
    ...['narrow requests waiting', 'queue-full', 'waiting', 'wider than the level'],
  ]);
});

test('the state is plain JSON, stays small with ten million queues, and changes alike as an immer draft', () => {
  const config = poolConfig({ shares: 2, queues: 10_000_000, handSize: 2 });
  const transitions = Array.from({ length: 12 }, (_, id) => (limiter: apf.Limiter) => {
    apf.admit(limiter, config, id * 1000, id, flowFor(config, `user-${id % 3}`)!, ONE_SEAT);
    if (id % 3 === 2) apf.finish(limiter, config, id * 1000, limiter.started.shift()!);
    if (id === 9) apf.withdraw(limiter, config, id * 1000, id, flowFor(config, 'user-0')!);
    if (id === 10) apf.adjustLimits(limiter, config, id * 1000);
  });
  const plain = apf.createLimiter(config, 0);
  for (const transition of transitions) transition(plain);
  expect(
    transitions.reduce((state, transition) => produce(state, transition), apf.createLimiter(config, 0)),
  ).toEqual(plain);
  expect(JSON.parse(JSON.stringify(plain))).toStrictEqual(plain);
  expect(JSON.stringify(plain).length).toBeLessThan(10_000);
});
