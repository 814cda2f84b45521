import { expect, test } from 'vitest';
import { addNodes, restartClients, steadyRequestRate } from './index.ts';
import { bench, benchOf, gaps, timeOf } from './testing/bench.ts';

test('a client that exits is started again after 1 s, then 10 s doubling to 5 m, and afresh after running 10 m', () => {
  const app = benchOf({ profile: 'kubernetes-client-python' });
  const starts = () => app.seen('process').filter(({ state }) => state === 'started');
  app.answer = () => ({ status: 500 });
  app.end('reset');
  app.run(700);
  expect(app.states()[0]).toMatchObject({ running: false, watch: null });
  expect(app.seen('process')[0]).toMatchObject({ state: 'exited', exitCode: 1, client: 'app' });
  expect(gaps([{ at: 0 }, ...starts()])).toEqual([1, 10, 20, 40, 80, 160, 300]);
  app.answer = () => undefined;
  app.run(900);
  app.end('reset');
  app.run(20);
  expect(timeOf(starts().at(-1)!)).toBe(1601);
});

test('restarting a client that is waiting to be restarted starts it once', () => {
  const app = benchOf({ profile: 'kubernetes-client-python' });
  app.end('reset');
  app.run(0.2);
  restartClients(app.world, 'another');
  app.run(0.3);
  restartClients(app.world, 'app');
  app.run(30);
  expect(app.seen('process').map((seen) => `${seen.state} ${timeOf(seen)}`)).toEqual([
    'exited 0',
    'started 0.5',
  ]);
});

test.each([
  [403, [120]],
  [200, []],
])('controller-runtime, whose first lists get %d, exits at %o', (status, exits) => {
  const app = benchOf({ profile: 'controller-runtime' });
  app.answer = () => ({ status });
  restartClients(app.world);
  app.run(125);
  expect(
    app
      .seen('process')
      .filter(({ state }) => state === 'exited')
      .map(timeOf),
  ).toEqual(exits);
});

test('per-node replicas grow with the nodes, each with its own identity and objects', () => {
  const app = benchOf({
    replicas: 'per-node',
    user: 'agent-$(INDEX)',
    groups: ['on:$(NODE_NAME)'],
    informers: [{ resource: 'pods', fieldSelector: 'spec.nodeName=$(NODE_NAME)' }, { resource: 'services' }],
  });
  addNodes(app.world, 1);
  app.run(1);
  expect(app.requests[0].caller).toMatchObject({ replica: 4, user: 'agent-4', groups: ['on:node-4'] });
  const selections = (resource: string) =>
    app
      .states()
      .flatMap(({ caller }) =>
        caller.resource === resource ? [app.world.catalog.selections[caller.selection]] : [],
      );
  expect(selections('pods').map(({ node }) => node)).toEqual([0, 1, 2, 3, 4]);
  expect(new Set(selections('services')).size).toBe(1);
});

test('the steady rate is what an undisturbed fleet sends', () => {
  const clients = [
    { name: 'ci', replicas: 5, polls: [{ resource: 'pods', interval: '5s' }] },
    {
      name: 'op',
      replicas: 3,
      leaderElection: true,
      writes: [{ resource: 'pods', verb: 'patch', interval: '1s' }],
    },
    {
      name: 'js',
      replicas: 30,
      profile: { extends: 'kubernetes-client-node', version: '2.0.2' },
      informers: [{ resource: 'pods' }],
    },
  ];
  const resources = { pods: { objects: 20, writesPerSecond: 1 }, events: { createsPerSecond: 1 } };
  const names = [
    'kubelet',
    'kube-scheduler',
    'kube-controller-manager',
    'workload',
    'event-recorder',
    'ci',
    'op',
    'js',
  ];
  const fleet = bench({ nodes: 10, resources, clients }, names);
  fleet.run(300);
  // The bench lets no watch time out, which is about 1% of this rate.
  expect(fleet.requests.length / 300 / steadyRequestRate(fleet.world)).toBeCloseTo(0.99, 1);
});
