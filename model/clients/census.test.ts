import { expect, test } from 'vitest';
import { restartClients, steadyRequestRate } from './index.ts';
import { bench, benchOf } from './testing/bench.ts';

const QUIET = { pods: { objects: 20, writesPerSecond: 0 }, events: { createsPerSecond: 0 } };
const rateOf = (client: object, pods: object = {}) =>
  steadyRequestRate(benchOf(client, { resources: { ...QUIET, pods: { ...QUIET.pods, ...pods } } }).world);
const informer = (settings: object) => ({ profile: { informer: settings } });
const elected = { replicas: 2, leaderElection: true };
const polls = [{ resource: 'pods', interval: '4s' }];
const writes = [{ resource: 'pods', verb: 'patch', interval: '2s' }];
const reconcile = { verb: 'patch', workers: 2 };

const WATCH = 1 / 450;
/** The leader renews every 2 s, and a standby reads every 2 to 4.4 s. */
const LEASE = 1 / 2 + 1 / 3.2;

test.each([
  ['a watch is renewed after its mean timeout', {}, WATCH],
  [
    'or after the 30 to 60 minutes of the server',
    informer({ watchTimeout: { min: '0s', max: '0s' } }),
    1 / 2700,
  ],
  ['silence ends it sooner', informer({ silenceTimeout: '30s', bookmarks: false }), 1 / 30],
  ['but never later', informer({ silenceTimeout: '1h', bookmarks: false }), WATCH],
  ['bookmarks break the silence', informer({ silenceTimeout: '70s' }), WATCH],
  ['no bookmarks alone change nothing', informer({ bookmarks: false }), WATCH],
  ['a periodic relist is two requests', informer({ relistInterval: '10s' }), WATCH + 0.2],
  ['every replica polls and writes', { replicas: 2, polls, writes }, 2 * (WATCH + 0.75)],
  ['a standby only reads the lease', { ...elected, polls, writes }, LEASE + WATCH + 0.75],
  [
    'unless it watches',
    { ...elected, profile: { leaderElection: { standbyWatches: true } } },
    LEASE + 2 * WATCH,
  ],
])('steady rate: %s', (_, client, rate) => {
  expect(rateOf(client)).toBeCloseTo(rate, 9);
});

test.each([
  ['every update and create', { qps: -1 }, {}, 6],
  ['its own scheduled writes, but no poll', { qps: -1, polls, writes }, {}, 0.75 + 6.5],
  ['those of its share of the objects', {}, { fieldSelector: 'spec.nodeName=node-0' }, 1.5],
  ['those of one object if it has none', {}, { fieldSelector: 'spec.nodeName=node-99' }, 0.3],
  ['no more than its rate limit allows', { qps: 2 }, {}, 2],
  ['on the leader alone', { ...elected, qps: -1 }, {}, LEASE + 6],
])('on top of the background, a controller steadily answers %s', (_, client, target, rate) => {
  const pods = { writesPerSecond: 4, createsPerSecond: 2, deletesPerSecond: 1 };
  expect(rateOf({ ...client, informers: [{ resource: 'pods', reconcile, ...target }] }, pods)).toBeCloseTo(
    7 + WATCH + rate,
    9,
  );
});

test('a kubelet steadily sends three watches, a lease every 10.2 s and a status every 5 minutes', () => {
  const { world } = bench({ resources: QUIET }, ['kubelet', 'workload']);
  expect(steadyRequestRate(world)).toBeCloseTo(4 * (3 * WATCH + 1 / 10.2 + 1 / 300), 9);
});

test('a standby that watches is counted, but has nothing to reconcile', () => {
  const app = benchOf({
    ...elected,
    profile: { leaderElection: { standbyWatches: true } },
    informers: [{ resource: 'pods', reconcile }],
  });
  app.write('pods', 1);
  expect(app.states().map(({ unreconciled, watch }) => [unreconciled, watch !== null])).toEqual([
    [1, true],
    [0, true],
  ]);
});

test('a process that has exited is not renewing, and one that is starting has no watch', () => {
  const app = benchOf({
    profile: { informer: { reactions: [{ faults: [500], action: 'exit' }] } },
    informers: [{ resource: 'pods' }, { resource: 'nodes' }],
  });
  app.end('closed', 0, 'pods');
  app.end('error', 500);
  app.run(0.5);
  expect(app.states()).toMatchObject(Array(2).fill({ running: false, renewing: false, watch: null }));
  restartClients(app.world);
  expect(app.states()).toMatchObject(
    Array(2).fill({ running: true, renewing: false, watch: null, view: { count: 0 } }),
  );
});
