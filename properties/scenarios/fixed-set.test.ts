import { expect, test } from 'vitest';
import { commandSchema } from '../../harness/config/cluster/command-schema.ts';
import { parseCluster } from '../../harness/config/cluster/load.ts';
import { defaultPlan } from '../../harness/search/plan.ts';
import { subjectOf } from '../../harness/search/subject.ts';
import { COMMAND_TYPES } from '../../model/commands.ts';
import { fixedSet } from './fixed-set.ts';
import { likelihoodOf, rarityOf } from './likelihood.ts';
import { expectInRange, richSetup } from './testing/generator-checks.ts';

const scenarios = fixedSet(richSetup(), COMMAND_TYPES);
const faultsIn = (commands) => commands.filter(({ type }) => type !== 'wait');
const like = (...commands) => commands.map((command) => expect.objectContaining(command));
const CLIENTS = ['kubelet', 'kube-scheduler', 'kube-controller-manager', 'operator', 'ci'];

test.each([
  { type: 'restart-apiserver', servers: 'all' },
  { type: 'restart-apiserver', servers: 'rolling' },
  ...CLIENTS.map((client) => ({ type: 'restart-clients', client })),
  { type: 'reinitialize-cache', resource: 'pods' },
  { type: 'defragment', store: 'core' },
  { type: 'etcd-leader-change', store: 'core' },
])('%j is played by itself, as the routine event that it is', (command) => {
  const routine = scenarios.filter((commands) => likelihoodOf(commands) === 'routine');
  expect(routine.map(faultsIn)).toContainEqual(like(command));
});

test('every kind of fault opens a scenario, and so does none', () => {
  expect(new Set(scenarios.map(([{ type }]) => type))).toEqual(new Set(COMMAND_TYPES));
  expect(scenarios.map(faultsIn)).toContainEqual([]);
});

test.each([
  ...CLIENTS.map((client) => [client, { type: 'restart-apiserver', servers: 'all' }]),
  ['kubelet', { type: 'reinitialize-cache', resource: 'pods' }],
  ['ci', { type: 'reinitialize-cache', resource: 'pods' }],
  ['operator', { type: 'reinitialize-cache', resource: 'widgets.example.com' }],
])('%s starts while %j has left its cache cold', (client, cold) => {
  expect(scenarios.map(faultsIn)).toContainEqual(like(cold, { type: 'restart-clients', client }));
});

test('clients start once the restarted servers are back', () => {
  const pairs = scenarios.filter(
    (commands) =>
      commands[0].type === 'restart-apiserver' &&
      commands[0].servers === 'all' &&
      commands.at(-1).type === 'restart-clients',
  );
  expect(pairs).not.toEqual([]);
  for (const [{ downSeconds }, { seconds }] of pairs) expect(seconds).toBeGreaterThan(downSeconds);
});

test('etcd is compacted while a server is cut off from it, but not for so long that it is killed', () => {
  const cutOff = like({ type: 'partition', server: 0, seconds: 30 }, { type: 'compact' });
  expect(scenarios.map(faultsIn)).toContainEqual(cutOff);
});

test('each client is rolled out while one server is away', () => {
  const away = { type: 'restart-apiserver', servers: 0, graceful: false };
  for (const client of CLIENTS)
    expect(scenarios).toContainEqual(like(away, { type: 'restart-clients', client }));
});

test('all that meets a cut-off server comes at several paces, for everyone and for the kubelets', () => {
  const pileUps = scenarios.filter(
    ([first, , , last]) => first.type === 'partition' && first.server === 0 && last,
  );
  const steps = pileUps.flat();
  expect(new Set(steps.filter(({ type }) => type === 'wait').map(({ seconds }) => seconds)).size).toBe(4);
  const restarted = steps.filter(({ type }) => type === 'restart-clients').map(({ client }) => client);
  expect(new Set(restarted)).toEqual(new Set([undefined, 'kubelet']));
});

test('a flood meets servers that are just back, with warm caches', () => {
  const restart = { type: 'restart-apiserver', servers: 'all', downSeconds: 10, extraFillSeconds: 10 };
  const waits = [14, 30].map((seconds) => ({ type: 'wait', seconds }));
  expect(scenarios).toContainEqual(like(restart, ...waits, { type: 'list-flood', seconds: 60 }));
});

test('everyone starts while a storm meets a slow disk', () => {
  const faults = ['slow-disk', 'event-storm', 'restart-clients'].map((type) => ({ type }));
  expect(scenarios.map(faultsIn)).toContainEqual(like(...faults));
});

test('a flood into each priority level lasts through a restart', () => {
  const floods = scenarios.filter(([first, second]) => first.servers === 'all' && second?.seconds === 90);
  expect(floods.map(([, { type }]) => type)).toEqual(floods.map(() => 'list-flood'));
  expect(new Set(floods.map(([, { beside }]) => beside)).size).toBeGreaterThan(1);
});

test.each([
  ['meets one server that is just back', { servers: 0 }, { type: 'list-flood', seconds: 120 }],
  ['lasts a second, while everyone starts', { type: 'list-flood', seconds: 1 }, { type: 'restart-clients' }],
  ['lasts three seconds', { type: 'list-flood', seconds: 3 }],
  [
    'meets a loss that is no outage',
    { type: 'packet-loss', percent: 15 },
    { type: 'list-flood', beside: expect.any(String) },
  ],
  ['meets a very slow disk', { fsyncMilliseconds: 2000 }, { type: 'list-flood' }],
])('a flood %s', (_, ...faults) => {
  expect(scenarios.map(faultsIn)).toContainEqual(like(...faults));
});

test('a storm is under way through the shortest restart', () => {
  expect(scenarios).toContainEqual(like({ type: 'event-storm' }, { servers: 'all', downSeconds: 1 }));
});

test('a sharp burst meets disks of every slowness', () => {
  const pairs = scenarios.filter(([first, second]) => first.type === 'slow-disk' && second?.seconds === 1);
  expect(new Set(pairs.map(([{ fsyncMilliseconds }]) => fsyncMilliseconds))).toEqual(
    new Set([200, 500, 1000, 2000, 5000]),
  );
  const ofWidgets = pairs.filter(([, { resource }]) => resource === 'widgets.example.com');
  expect(new Set(ofWidgets.map(([, { writes }]) => writes))).toEqual(new Set([2000]));
});

test('a flood comes at several rates, while objects change', () => {
  const floods = scenarios.filter(
    ([first, second]) => first.type === 'list-flood' && second?.type === 'delete',
  );
  expect(new Set(floods.map(([{ listsPerSecond }]) => listsPerSecond))).toEqual(
    new Set([50, 100, 200, 500, 1000]),
  );
});

test('one flood stands for all that land in the same priority level', () => {
  const informers = [{ resource: 'pods' }];
  const clients = ['one', 'two', 'three'].map((name) => ({ name, informers }));
  const { setup } = subjectOf(parseCluster({ kubernetesVersion: '1.34', nodes: 4, clients }));
  const besides = new Set(fixedSet(setup, ['list-flood']).map(([{ beside }]) => beside));
  expect(clients.filter(({ name }) => besides.has(name))).toHaveLength(1);
});

test('a collection of ten objects takes no more than a second longer to fill', () => {
  const refills = scenarios.flat().filter((command) => command.resource === 'widgets.example.com');
  expect(Math.max(...refills.map(({ extraFillSeconds = 0 }) => extraFillSeconds))).toBe(1);
});

test('each is valid and comes once, the likeliest first', () => {
  for (const command of scenarios.flat()) {
    expect(commandSchema.parse(command)).toEqual(command);
    expectInRange(command);
  }
  expect(new Set(scenarios.map((commands) => JSON.stringify(commands))).size).toBe(scenarios.length);
  const rarities = scenarios.map(rarityOf);
  expect(rarities).toEqual(rarities.toSorted((one, other) => one - other));
});

test('only the allowed commands are used', () => {
  const used = fixedSet(richSetup(), ['restart-apiserver', 'deny']).flat();
  expect(new Set(used.map(({ type }) => type))).toEqual(new Set(['wait', 'restart-apiserver', 'deny']));
});

const subject = subjectOf(
  parseCluster({
    kubernetesVersion: '1.34',
    nodes: 400,
    resources: { 'widgets.example.com': { objects: 5000 }, 'gadgets.example.com': { objects: 9000 } },
  }),
);

test('each large cache is refilled, whether or not anyone reads it', () => {
  const refills = fixedSet(subject.setup, ['reinitialize-cache']).map(([{ resource }]) => resource);
  expect(refills).toEqual(expect.arrayContaining(['pods', 'widgets.example.com', 'gadgets.example.com']));
});

test('a search plays it first, at full size and the same on every seed', () => {
  const [one, other] = [1, 2].map((seed) => {
    const plan = defaultPlan(subject, seed, 0);
    return Array.from({ length: plan.fixedRuns }, (_, index) => plan.series(index).guide.next());
  });
  expect(one).toEqual(other);
  expect(new Set(one.map(({ seed }) => seed)).size).toBe(one.length);
  expect(one.slice(1)).toMatchObject(
    fixedSet(subject.setup, subject.commandTypes).map((commands) => ({ fleet: 400, commands })),
  );
});
