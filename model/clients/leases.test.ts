import { expect, test } from 'vitest';
import { SECOND } from '../kernel/units.ts';
import type { ApiRequest } from '../protocol.ts';
import { restartClients } from './index.ts';
import { benchOf, gaps, inTurn, timeOf, trace, verbs } from './testing/bench.ts';

const candidate = (leaderElection: object = {}, client: object = {}) =>
  benchOf({
    leaderElection: true,
    informers: [],
    profile: { leaderElection, process: { restartDelay: '10s' } },
    ...client,
  });
type App = ReturnType<typeof candidate>;
const FAILURE = { status: 500 };

/** Moves events so that the first request is at 0. */
const relative = <Event extends { at: number }>(app: App, events: Event[]) =>
  events.map((event) => ({ ...event, at: event.at - app.requests[0].at }));

test.each([
  ['none', ''],
  ['update', ', 10 update'],
  ['get-then-update', ', 10 get'],
])(
  'a failing leader tries an update and a read every 2 s, and exits with 1 after 10 s (release: %s)',
  (release, last) => {
    const app = candidate({ release });
    app.answer = () => FAILURE;
    app.run(13);
    expect(trace(relative(app, app.requests))).toBe(
      [0, 2, 4, 6, 8].map((at) => `${at} update, ${at} get`).join(', ') + last,
    );
    expect(relative(app, app.seen('leadership'))).toMatchObject([{ state: 'lost', at: 10 * SECOND }]);
    expect(app.seen('process')).toMatchObject([{ state: 'exited', exitCode: 1 }]);
  },
);

test.each([
  ['update', 'update'],
  ['get-then-update', 'get update'],
])('a release by %s that succeeds sends %s, and lets the next candidate in at once', (release, sent) => {
  const app = candidate({ release });
  app.answer = () => app.seen('leadership').length === 0 && FAILURE;
  app.run(13);
  expect(verbs(app.requests.slice(10))).toBe(sent);
  app.run(10);
  expect(gaps(app.seen('leadership'))).toEqual([10]);
  restartClients(app.world);
  app.run(14);
  expect(app.seen('leadership')).toHaveLength(2);
});

test("a renewal's requests get 5 s or what is left of the deadline, and the release 5 s more", () => {
  const app = candidate({ renewDeadline: '8s' });
  app.latency = ({ timeout }) => timeout / SECOND;
  app.answer = () => ({ status: 0, cause: 'client-timeout' });
  app.run(16);
  expect(trace(relative(app, app.requests))).toBe('0 update, 5 get, 8 get');
  expect(app.requests.map(({ timeout }) => timeout / SECOND)).toEqual([5, 3, 5]);
  expect(relative(app, app.seen('process')).map(timeOf)).toEqual([13]);
});

test('a deadline between two retries is kept', () => {
  const app = candidate({ renewDeadline: '3s' });
  app.answer = () => FAILURE;
  app.run(7);
  expect(relative(app, app.seen('leadership')).map(timeOf)).toEqual([3]);
});

test.each([
  [
    'a lease that is gone is created again',
    [FAILURE, { status: 404 }],
    '0 update, 0 get, 0 create, 2 update',
  ],
  [
    'a second failed update waits for the next period',
    [FAILURE, undefined, { status: 404 }],
    '0 update, 0 get, 0 update, 2 update',
  ],
])('%s', (_, answers, expected) => {
  const app = candidate();
  app.answer = inTurn(...answers);
  app.run(4.1);
  expect(trace(relative(app, app.requests.slice(0, 4)))).toBe(expected);
});

test('each run of failures has a deadline of its own', () => {
  const app = candidate();
  app.answer = ({ at }) => at % (10 * SECOND) < 7 * SECOND && FAILURE;
  app.run(60);
  expect(app.seen('leadership')).toEqual([]);
});

test('a standby takes the lease at its first read after 15 s, and renews at once', () => {
  const app = candidate();
  restartClients(app.world);
  app.run(21);
  const taken = app.requests.findIndex(({ verb }) => verb === 'update');
  const [before, read] = relative(app, app.requests.slice(taken - 2, taken));
  expect([before.at < 15 * SECOND, read.at >= 15 * SECOND, read.timeout]).toEqual([true, true, 5 * SECOND]);
  expect(gaps(app.requests.slice(taken - 1, taken + 2))).toEqual([0, 0]);
  expect(app.seen('leadership')).toMatchObject([{ state: 'acquired' }]);
});

test('a standby that finds no lease creates it at once', () => {
  const app = candidate();
  app.answer = ({ verb }) => verb === 'get' && { status: 404 };
  restartClients(app.world);
  app.run(1);
  expect(trace(app.sent('leader-lease'))).toBe('0 get, 0 create, 0 update');
  expect(app.seen('leadership')).toMatchObject([{ state: 'acquired' }]);
});

test.each(['get', 'update'])('a standby whose every %s fails never leads, and never exits', (failing) => {
  const app = candidate();
  app.answer = ({ verb }) => verb === failing && FAILURE;
  restartClients(app.world);
  app.run(300);
  expect([app.seen('leadership'), app.seen('process').map(({ state }) => state)]).toEqual([
    [],
    ['stopped', 'started'],
  ]);
  const waits = gaps(app.requests.filter(({ verb }) => verb === 'get'));
  expect([Math.min(...waits), Math.max(...waits)]).toSatisfy(
    ([least, most]: number[]) => least >= 2 && least < 2.2 && most > 4.2 && most <= 4.4,
  );
});

test('of two standbys that both found the lease free, only the first to write leads', () => {
  const app = candidate({}, { replicas: 2 });
  app.latency = ({ verb }) => (verb === 'update' ? 4.5 : 0.001);
  restartClients(app.world);
  app.run(40);
  expect(
    new Set(app.requests.filter(({ verb }) => verb === 'update').map(({ caller }) => caller.replica)).size,
  ).toBe(2);
  expect(app.seen('leadership')).toHaveLength(1);
});

test('a leader that was replaced while it was cut off cannot renew or release', () => {
  const app = candidate({}, { replicas: 3 });
  const old = ({ caller }: ApiRequest) => caller.replica === 0;
  app.latency = (request) => (old(request) && request.verb === 'update' ? 30 : 0.001);
  app.run(60);
  expect(app.seen('leadership').map(({ state }) => state)).toEqual(['acquired', 'lost']);
  expect(verbs(app.requests.filter(old))).toMatch(/^update( get)+$/);
});

test.each([false, true])(
  'only a leader polls, and a restarted standby lists if it watches (%s), once',
  (standbyWatches) => {
    const app = candidate(
      { standbyWatches },
      { replicas: 2, informers: [{ resource: 'pods' }], polls: [{ resource: 'pods', interval: '1s' }] },
    );
    app.run(5);
    expect(app.sent('poll').map(({ caller }) => caller.replica)).toEqual([0, 0, 0, 0, 0]);
    restartClients(app.world);
    app.run(14);
    expect([app.sent('poll').length, app.watches.size]).toEqual([5, standbyWatches ? 2 : 0]);
    app.run(10);
    expect(app.sent('poll').length).toBeGreaterThan(5);
    expect(app.sent('informer')).toHaveLength(standbyWatches ? 4 : 2);
  },
);
