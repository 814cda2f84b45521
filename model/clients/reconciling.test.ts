import { expect, test } from 'vitest';
import { SECOND } from '../kernel/units.ts';
import { NONE } from '../protocol.ts';
import { restartClients } from './index.ts';
import { benchOf, inTurn, timeOf } from './testing/bench.ts';

/** A controller of 6 pods whose writes take a second, and which relists a second after an error. */
function controller(verb = 'patch', profile: object = {}, client: object = {}) {
  const app = benchOf(
    {
      qps: -1,
      profile: { informer: { backoff: '1s' }, ...profile },
      informers: [{ resource: 'pods', reconcile: { verb } }],
      ...client,
    },
    { resources: { pods: { objects: 6 } } },
  );
  app.latency = ({ caller }) => (caller.purpose === 'reconcile' ? 1 : 0.001);
  return app;
}
type App = ReturnType<typeof controller>;

/** Each write as its key, `c` for a change that a list found, or `-` for an unchanged object. */
const order = (app: App) =>
  app
    .sent('reconcile')
    .map(({ object, unchanged }) => (unchanged ? '-' : object === NONE ? 'c' : object))
    .join('');
const pending = (app: App, second: number) => app.states(second * SECOND).at(-1)!.unreconciled;
const edit = (app: App, ...objects: number[]) => objects.forEach((object) => app.write('pods', object));

test.each([
  ['update', 3, 'update'],
  ['patch', 3, 'patch'],
  ['delete', 3, 'patch'],
  ['create', NONE, 'patch'],
])(
  'a controller that sends %s does so for object %i, and a %s for each that a list finds unchanged',
  (verb, object, sweep) => {
    const app = controller(verb, { requests: { timeout: '7s' } });
    edit(app, 3);
    app.end('error', 500);
    app.run(10);
    expect(app.sent('reconcile')).toMatchObject([
      { verb, object, unchanged: false, timeout: 7 * SECOND },
      ...Array(6).fill({ verb: sweep, object: NONE, unchanged: true }),
    ]);
  },
);

test('a change is unreconciled until its write is answered, and no longer', () => {
  const app = controller();
  edit(app, 0, 1, 2, 3, 4, 5);
  const counts = Array.from({ length: 7 }, () => [pending(app, 0), app.run(1)][0]);
  expect(counts).toEqual([6, 5, 4, 3, 2, 1, 0]);
});

test('a key that changes while it is being written is queued again, and a delete queues nothing', () => {
  const app = controller();
  edit(app, 1, 1, 1, 2);
  app.write('pods', 4, { deletes: true });
  expect(pending(app, 0)).toBe(3);
  app.run(1.5);
  edit(app, 1);
  app.run(5);
  expect(order(app)).toBe('1121');
});

test.each([
  [404, '1'],
  [409, '11'],
])('a key whose write gets %i is written as: %s', (status, expected) => {
  const app = controller();
  app.answer = inTurn({ status });
  edit(app, 1);
  app.run(5);
  expect([order(app), pending(app, 5)]).toEqual([expected, 0]);
});

test.each([
  [{ backoff: { steps: ['2s', '4s'] }, qps: -1 }, [0, 3, 8, 13]],
  [{ backoff: '2s', qps: 0.2, burst: 1 }, [0, 3, 6, 11]],
])('with %j, a key whose writes fail after a second is sent at %j', (workQueue, times) => {
  const app = controller('patch', { workQueue });
  app.answer = () => ({ status: 500 });
  edit(app, 1);
  app.run(13.5);
  expect(app.sent('reconcile').map(timeOf)).toEqual(times);
});

test.each([
  [false, '0123------4'],
  [true, '01234------'],
])(
  'keys from before a list come before its objects, and later ones too only with changesFirst (%s)',
  (changesFirst, expected) => {
    const app = controller('patch', { workQueue: { changesFirst } });
    edit(app, 0, 1, 2, 3);
    app.end('error', 500);
    app.run(1.5);
    edit(app, 4);
    app.run(20);
    expect(order(app)).toBe(expected);
  },
);

test('with changesFirst, the changes that a list found come before later ones', () => {
  const app = controller('patch', { workQueue: { changesFirst: true } });
  app.end('error', 500);
  edit(app, 0, 1, 2);
  app.run(1.5);
  edit(app, 4);
  app.run(20);
  expect(order(app)).toBe('ccc4---');
});

test('a list finds no more changes than objects, none for the deletes it saw, and dates them to the last edit it saw', () => {
  const app = controller();
  app.run(3);
  app.write('pods', 5, { deletes: true });
  app.end('error', 500);
  edit(app, 0, 0, 0, 0, 0, 0, 0, 0);
  app.run(1.5);
  expect([pending(app, 2.9), pending(app, 3)]).toEqual([0, 5]);
  app.run(10);
  app.write('pods', 4, { deletes: true });
  app.end('error', 500);
  app.run(10);
  expect(order(app)).toBe('ccccc----');
});

test('a second list starts the sweep again, and keeps the changes that the first found, with their date', () => {
  const app = controller('patch', { workQueue: { changesFirst: true } });
  app.end('error', 500);
  edit(app, 0, 1, 2, 3);
  app.run(1.5);
  app.end('error', 500);
  app.run(1.2);
  expect(pending(app, 0)).toBe(3);
  app.run(20);
  expect(order(app)).toBe('cccc----');
});

test('objects from a list are tried again one by one, and unchanged ones never count as unreconciled', () => {
  const app = controller();
  const next = inTurn({ status: 500 }, { status: 500 });
  app.answer = (request) => request.caller.purpose === 'reconcile' && next(request);
  app.end('error', 500);
  app.run(3.5);
  expect(app.states(Number.MAX_SAFE_INTEGER)[0].unreconciled).toBe(0);
  app.run(20);
  expect(order(app)).toBe('--------');
});

test('a restart keeps the date of the oldest change that was waiting, and drops its timer', () => {
  const app = controller('patch', { workQueue: { backoff: '8s', changesFirst: true } });
  app.answer = inTurn({ status: 500 });
  app.run(1);
  edit(app, 1);
  app.run(2);
  edit(app, 2);
  app.run(0.5);
  restartClients(app.world);
  expect([pending(app, 0.9), pending(app, 1)]).toEqual([0, 2]);
  app.run(20);
  expect(order(app)).toBe('12cc----');
});

test('restart after restart keeps the date of the changes that a list found', () => {
  const app = controller('patch', { workQueue: { changesFirst: true } });
  app.end('error', 500);
  edit(app, 0, 1, 2, 3);
  app.run(2.5);
  restartClients(app.world);
  app.run(0.0005);
  restartClients(app.world);
  expect(pending(app, 0)).toBe(3);
});

test('a new leader takes over what the old one left unanswered, and nothing that it answered', () => {
  const app = controller(
    'patch',
    { workQueue: { changesFirst: true } },
    { replicas: 2, leaderElection: true },
  );
  edit(app, 0, 1, 2);
  app.run(4);
  app.answer = ({ caller }) => caller.replica === 0 && { status: 500 };
  edit(app, 3, 4);
  while (app.seen('leadership').length < 2) app.run(0.5);
  expect([pending(app, 3.9), pending(app, 4)]).toEqual([0, 2]);
  app.run(10);
  expect(order(app).replace(/[34]/g, '')).toBe('012cc----');
});

test.each([0.01, -1])(
  'a restarted controller owes nothing to the bucket of failed keys (%d a second)',
  (qps) => {
    const app = controller('patch', { workQueue: { qps, burst: 1 } });
    const failure = { status: 500 };
    const next = inTurn(failure, undefined, failure);
    app.answer = (request) => request.caller.purpose === 'reconcile' && next(request);
    edit(app, 1);
    app.run(3);
    restartClients(app.world);
    app.run(10);
    expect(order(app)).toBe('11-------');
  },
);
