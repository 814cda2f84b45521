import { expect, test } from 'vitest';
import { NONE } from '../protocol.ts';
import { LEASES } from './built-in.ts';
import { addNodes, restartClients } from './index.ts';
import { substitute } from './populate.ts';
import { bench, benchOf, timeOf } from './testing/bench.ts';

type Bench = ReturnType<typeof bench>;
const callers = ({ world }: Bench) =>
  world.fleet.loops.map(({ caller }) => ({
    ...caller,
    ...world.catalog.selections[caller.selection],
    resource: caller.resource,
  }));
const summary = (app: Bench, replica = 0) =>
  callers(app)
    .filter((caller) => caller.replica === replica && caller.purpose !== 'informer')
    .map(({ purpose, resource, subresource, namespace, name }) => [
      purpose,
      resource,
      subresource,
      namespace,
      name,
    ]);

test('every $(INDEX) and $(NODE_NAME) is replaced, and nothing else', () => {
  expect(substitute('$(INDEX)-$(NODE_NAME)-$(INDEX)-$(NODE_NAME)-$(X)', 3)).toBe('3-node-3-3-node-3-$(X)');
});

test.each([
  [{ namespace: 'team-$(INDEX)' }, 3],
  [{ labelSelector: 'shard=$(INDEX)', matches: '50%' }, 3],
  [{ fieldSelector: 'spec.nodeName=$(NODE_NAME)' }, 3],
  [{ namespace: 'team', labelSelector: 'shard=1', matches: '50%' }, 1],
])('three replicas that watch %j make %i selections', (target, count) => {
  const app = benchOf({ replicas: 3, informers: [{ resource: 'nodes' }, { resource: 'pods', ...target }] });
  const pods = callers(app).filter(({ resource }) => resource === 'pods');
  expect([pods.length, new Set(pods.map(({ selection }) => selection)).size]).toEqual([3, count]);
  expect(pods[2].share).toBe('matches' in target ? 0.5 : 1);
});

test('a client has a caller for each worker, poll, write and lease, all with its identity', () => {
  const app = benchOf({
    replicas: 2,
    user: 'bot-$(INDEX)',
    groups: ['bots', 'shard-$(INDEX)'],
    leaderElection: true,
    informers: [{ resource: 'pods', reconcile: { verb: 'patch', subresource: 'status', workers: 2 } }],
    polls: [{ resource: 'nodes', interval: '1s' }],
    writes: [{ resource: 'services', verb: 'update', subresource: 'status', namespace: 'a', interval: '1s' }],
  });
  expect(summary(app, 1)).toEqual([
    ['reconcile', 'pods', 'status', '', ''],
    ['reconcile', 'pods', 'status', '', ''],
    ['poll', 'nodes', '', '', ''],
    ['write', 'services', 'status', 'a', ''],
    ['leader-lease', LEASES, '', 'kube-system', 'app'],
  ]);
  expect(callers(app).slice(6)).toMatchObject(
    Array(6).fill({ client: 'app', process: 1, user: 'bot-1', groups: ['bots', 'shard-1'] }),
  );
});

test.each([
  ['system:serviceaccount:team-$(INDEX):app', 'team-0'],
  ['not-system:serviceaccount:team:app', 'kube-system'],
])('all replicas of %s contend for one lease in %s', (user, namespace) => {
  const app = benchOf({ replicas: 2, user, leaderElection: true, informers: [] });
  expect(callers(app).map((caller) => caller.namespace)).toEqual([namespace, namespace]);
});

test("a kubelet writes its own lease and its own node's status", () => {
  expect(summary(bench({}, ['kubelet']), 2)).toEqual([
    ['node-lease', LEASES, '', 'kube-node-lease', 'node-2'],
    ['write', 'nodes', 'status', '', 'node-2'],
  ]);
});

test('the node controller writes under a service account of its own, to any node or pod, and reads any lease', () => {
  const own = callers(bench({}, ['kube-controller-manager'])).filter(
    ({ user, replica }) => user !== 'system:kube-controller-manager' && replica === 0,
  );
  expect(own).toMatchObject(
    ['', '', '', 'kube-node-lease'].map((namespace) => ({
      user: 'system:serviceaccount:kube-system:node-controller',
      purpose: 'write',
      object: NONE,
      filtered: false,
      namespace,
    })),
  );
});

test.each([
  ["a rate of 0 leaves the profile's", { qps: 0, burst: 1 }, [0, 0, 0.2]],
  ["a burst of 0 leaves the profile's", { qps: 1, burst: 0 }, [0, 0, 0]],
  [
    'a profile may share one bucket among groups',
    { profile: { requests: { qps: 2, burst: 1, limitPerGroup: false } } },
    [0, 0.5, 1],
  ],
])('%s', (_, client, times) => {
  const app = benchOf({ informers: ['pods', 'nodes', LEASES].map((resource) => ({ resource })), ...client });
  restartClients(app.world);
  app.run(2);
  expect(app.requests.filter(({ verb }) => verb === 'list').map(timeOf)).toEqual(times);
});

test('polls and writes share the rate limit, and the lease is outside it', () => {
  const app = benchOf({
    qps: 0.2,
    burst: 1,
    leaderElection: true,
    informers: [],
    polls: [{ resource: 'pods', interval: '1s' }],
    writes: [{ resource: 'pods', verb: 'patch', interval: '1s' }],
  });
  app.run(19);
  expect(['poll', 'write'].map((purpose) => app.sent(purpose).length)).toEqual([2, 2]);
  expect(app.sent('leader-lease').length).toBeGreaterThanOrEqual(9);
});

test("a client's random draws do not depend on the other clients", () => {
  const polls = [{ resource: 'pods', interval: '1s' }];
  const clients = ['one', 'two'].map((name) => ({ name, replicas: 2, polls }));
  const [both, alone] = [['one', 'two'], ['two']].map((only) => bench({ clients }, only));
  for (const app of [both, alone]) app.run(1);
  const times = ({ requests }: Bench) =>
    requests.filter(({ caller }) => caller.client === 'two').map(({ at }) => at);
  expect([times(both), new Set(both.requests.map(({ at }) => at)).size]).toEqual([times(alone), 4]);
});

test('new nodes add only per-node replicas, and a new candidate is a standby', () => {
  const informers = [{ resource: 'pods' }];
  const clients = [
    { name: 'fixed', informers },
    { name: 'agent', replicas: 'per-node', leaderElection: true, informers },
  ];
  const app = bench({ clients }, ['fixed', 'agent']);
  addNodes(app.world, 2);
  app.run(20);
  expect(app.seen('process').map(({ client, replica }) => `${client} ${replica}`)).toEqual([
    'agent 4',
    'agent 5',
  ]);
  expect(new Set(app.requests.filter(({ caller }) => caller.replica >= 4).map(({ verb }) => verb))).toEqual(
    new Set(['get']),
  );
});
