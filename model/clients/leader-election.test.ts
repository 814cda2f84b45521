import { expect, test } from 'vitest';
import type { ApiRequest } from '../protocol.ts';
import { restartClients } from './index.ts';
import { benchOf, gaps, timeOf, verbs } from './testing/bench.ts';

const pair = (client: object = {}) =>
  benchOf({ replicas: 2, leaderElection: true, user: 'system:serviceaccount:ops:app', ...client });
const from = (replica: number) => (request: ApiRequest) => request.caller.replica === replica;
const changes = (app: ReturnType<typeof pair>) =>
  app.seen('leadership').map(({ caller, state }) => `${caller.replica} ${state}`);

test('the leader renews every 2 s and watches; the standby polls every 2 to 4.4 s and does nothing else', () => {
  const app = pair();
  app.run(120);
  expect(new Set(gaps(app.requests.filter(from(0))))).toEqual(new Set([2]));
  const polls = app.requests.filter(from(1));
  expect(new Set(polls.map(({ verb }) => verb))).toEqual(new Set(['get']));
  expect(gaps(polls).every((gap) => gap >= 2 && gap <= 4.4)).toBe(true);
  expect(app.world.catalog.selections[polls[0].caller.selection]).toMatchObject({
    namespace: 'ops',
    name: 'app',
  });
  expect(app.states().map(({ caller }) => caller.replica)).toEqual([0]);
  expect(changes(app)).toEqual([]);
});

test('a leader that is cut off exits, and the standby takes over once the lease has stood still for 15 s', () => {
  const app = pair({ profile: 'controller-runtime' });
  app.run(10);
  app.answer = (request) => from(0)(request) && { status: 0, cause: 'refused' };
  app.run(25);
  expect(changes(app)).toEqual(['0 lost', '1 acquired']);
  const [lost, acquired] = app.seen('leadership').map(timeOf);
  expect(lost).toSatisfy((at: number) => at >= 20 && at <= 22);
  expect(acquired).toSatisfy((at: number) => at >= 23 && at <= 34);
  expect(timeOf(app.seen('process')[0])).toBe(lost);
  expect([...app.watches].map(({ caller }) => caller.replica)).toEqual([1]);
});

test('a lease that was released is taken at the next poll', () => {
  const app = pair({ profile: { process: { restartDelay: '10s' } } });
  app.answer = (request) => from(0)(request) && app.seen('leadership').length === 0 && { status: 500 };
  app.run(17);
  expect(changes(app)).toEqual(['0 lost', '1 acquired']);
  expect(gaps(app.seen('leadership'))[0]).toBeLessThanOrEqual(4.4);
});

test('one failed update is followed by a read and a second update', () => {
  const app = pair();
  app.answer = (request) => request === app.requests.find(from(0)) && { status: 500 };
  app.run(2.1);
  expect(verbs(app.requests.filter(from(0)).slice(0, 3))).toBe('update get update');
  app.run(30);
  expect(changes(app)).toEqual([]);
});

test('after a restart nobody leads for 15 s, and then exactly one does', () => {
  const app = pair({ replicas: 20 });
  restartClients(app.world);
  app.run(14.9);
  expect(app.states()).toMatchObject([{ running: true, watch: null }]);
  app.run(30);
  expect(changes(app)).toHaveLength(1);
  expect(app.watches.size).toBe(1);
});

test.each([false, true])(
  'a new leader answers what changed since the old one stopped (standbyWatches: %s)',
  (standbyWatches) => {
    const app = pair({
      profile: { leaderElection: { standbyWatches } },
      informers: [{ resource: 'pods', reconcile: { verb: 'patch' } }],
    });
    app.answer = (request) => from(0)(request) && { status: 0, cause: 'refused' };
    app.run(13);
    app.write('pods', 1);
    app.run(30);
    expect(
      app
        .sent('reconcile')
        .filter(({ unchanged }) => !unchanged)
        .map(({ caller }) => caller.replica),
    ).toEqual([1]);
  },
);
