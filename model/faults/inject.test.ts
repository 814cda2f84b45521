import { describe, expect, test } from 'vitest';
import { COMPONENT_NAMES } from '../clients/built-in.ts';
import type { Command } from '../commands.ts';
import { isCaughtUp } from '../convergence.ts';
import { SECOND } from '../kernel/units.ts';
import { inSeconds, observe, restartOf, wait } from '../testing/clusters.ts';

const BUSY_PODS = { resources: { pods: { writesPerSecond: 5 } } };
const poller = (poll: object) => ({
  clients: [{ name: 'poller', polls: [{ resource: 'pods', interval: '1s', ...poll }] }],
});
const causes = (answers: readonly { status: number; cause: string }[]) =>
  new Set(answers.map(({ status, cause }) => `${status} ${cause}`.trim()));

describe('restarts', () => {
  test('a rolling restart waits for each server to be ready, and the balancer refuses nobody', () => {
    const { seen } = observe({}, [restartOf({ servers: 'rolling', graceful: true })]);
    const log = seen('server').filter(({ state }) => state === 'down' || state === 'ready');
    expect(log.map(({ server, state }) => `${server} ${state}`)).toEqual([
      '0 down',
      '0 ready',
      '1 down',
      '1 ready',
      '2 down',
      '2 ready',
    ]);
    const refused = seen('response').filter(({ cause }) => cause === 'refused');
    expect(new Set(refused.map(({ request }) => request.caller.client))).toEqual(new Set(COMPONENT_NAMES));
  });

  test.each([
    [false, [8, 8]],
    // Side by side at 1 MB a second, the 20 kB of services are read at once, and the 5 MB of pods in 6 s.
    [true, [1, 6]],
  ])('with bySize %s, services and pods take %j s longer', (bySize, extras) => {
    const { seen } = observe({ resources: { pods: { objects: 500, objectSize: 10_000 } } }, [
      restartOf({ servers: 0, extraFillSeconds: 8, bySize }),
    ]);
    const warmAt = (name: string) =>
      inSeconds(seen('cache').find(({ resource, state }) => resource === name && state === 'warm')!);
    expect(['services', 'pods'].map((name) => Math.round(warmAt(name) - 5))).toEqual(extras);
  });

  test('an upgraded server behaves as its new release', () => {
    const commands = [restartOf({ extraFillSeconds: 10, upgrade: true })];
    const upgraded = observe({ kubernetesVersion: '1.30' }, commands, { upgradeTo: '1.31' });
    expect(causes(upgraded.seen('response'))).toContain('429 cache-warming');
    expect(causes(observe({ kubernetesVersion: '1.30' }, commands).seen('response'))).not.toContain(
      '429 cache-warming',
    );
  });
});

describe('etcd', () => {
  const outage = (mode: 'dead' | 'no-quorum', seconds: number): Command => ({
    type: 'etcd-outage',
    store: 'core',
    mode,
    seconds,
  });

  test('without quorum the caches re-initialize after half a minute; with every member dead they do not', () => {
    expect(observe({}, [outage('no-quorum', 10)]).seen('cache')).toEqual([]);
    expect(observe({}, [outage('dead', 50)]).seen('cache')).toEqual([]);
    expect(inSeconds(observe({}, [outage('no-quorum', 50)]).seen('cache')[0])).toBe(34);
  });

  test('without quorum a watch of an uncached resource is canceled after three election timeouts', () => {
    const cluster = { clients: [{ name: 'exporter', informers: [{ resource: 'events' }] }] };
    const errors = (mode: 'dead' | 'no-quorum') =>
      observe(cluster, [outage(mode, 10)])
        .seen('watch-end')
        .filter(({ how }) => how === 'error')
        .map((end) => [end.request.caller.client, end.status, inSeconds(end)]);
    expect(errors('no-quorum')).toEqual([['exporter', 500, 4]]);
    expect(errors('dead')).toEqual([]);
  });

  test('a long outage fails the liveness probe, and a server cannot start until it is over', () => {
    const reasons = (cluster: object) =>
      new Set(
        observe(cluster, [outage('dead', 120)])
          .seen('server')
          .flatMap(({ reason }) => reason || []),
      );
    expect(reasons({})).toEqual(new Set(['liveness-probe', 'store-unreachable']));
    expect(reasons({ apiServers: { livenessProbe: { exclude: ['etcd'] } } })).toEqual(new Set());
  });

  test('writes sent during an election hang for 7 s', () => {
    const lost = observe(BUSY_PODS, [{ type: 'etcd-leader-change', store: 'core' }])
      .answers('workload')
      .filter(({ cause }) => cause === 'etcd-timeout');
    expect(new Set(lost.map(({ at, request }) => at - request.at))).toEqual(new Set([7 * SECOND]));
  });

  test('a WAL sync longer than the election timeout unseats the leader', () => {
    const slow: Command = { type: 'slow-disk', store: 'core', fsyncMilliseconds: 3000, seconds: 10 };
    expect(observe(BUSY_PODS, [slow]).seen('election')[0].reason).toBe('slow-wal');
    const patient = { ...BUSY_PODS, etcd: { flags: { 'election-timeout': 5000 } } };
    expect(observe(patient, [slow]).seen('election')).toEqual([]);
    expect(observe({ ...BUSY_PODS, etcd: { members: 1 } }, [slow]).seen('election')).toEqual([]);
  });

  test('heavy packet loss delays requests and can cost an election, but loses no event', () => {
    const { seen } = observe(BUSY_PODS, [{ type: 'packet-loss', percent: 60, seconds: 30 }]);
    expect(seen('election').map(({ reason }) => reason)).toContain('lost-packets');
    expect(seen('response').some(({ at, request }) => at - request.at > SECOND)).toBe(true);
    expect(seen('final-state').every(isCaughtUp)).toBe(true);
  });

  test('compaction leaves the file as it is, and defragmentation shrinks it', () => {
    const fileAfter = (...commands: Command[]) =>
      observe(BUSY_PODS, commands).seen('sample')[1].stores[0].fileBytes;
    const compaction: Command = { type: 'compact', store: 'core' };
    expect(fileAfter(compaction)).toBe(fileAfter());
    expect(fileAfter(compaction, { type: 'defragment', store: 'core' })).toBeLessThan(fileAfter() / 10);
  });

  test.each([
    ['no compactor', {}, true],
    ['a periodic one', { 'auto-compaction-mode': 'periodic', 'auto-compaction-retention': '30s' }, false],
    [
      'one that keeps 100 revisions',
      { 'auto-compaction-mode': 'revision', 'auto-compaction-retention': '100' },
      false,
    ],
    [
      'one that reads 5m as a count',
      { 'auto-compaction-mode': 'revision', 'auto-compaction-retention': '5m' },
      true,
    ],
  ])(
    "without the apiserver's compactor and with %s, the file grows only if nothing compacts",
    (_, flags, grows) => {
      const cluster = {
        ...BUSY_PODS,
        apiServers: { flags: { 'etcd-compaction-interval': '0' } },
        etcd: { flags },
      };
      const [start, end] = observe(cluster, [wait(320)]).seen('store-size');
      expect(start.growthBytesPerSecond > 0).toBe(grows);
      expect(end.fileBytes > 1.2 * start.fileBytes).toBe(grows);
    },
  );

  test('a store that is over its quota starts with its alarm raised', () => {
    const { seen, answers } = observe(
      {
        ...BUSY_PODS,
        budgets: { convergeWithin: '10s' },
        etcd: { flags: { 'quota-backend-bytes': 1_000_000 } },
      },
      [],
    );
    expect(seen('alarm').map(inSeconds)).toEqual([0]);
    expect(causes(answers('workload'))).toEqual(new Set(['500 no-space']));
  });

  test('events expire at the rate at which they are made', () => {
    const cluster = {
      resources: { events: { createsPerSecond: 10 } },
      apiServers: { flags: { 'event-ttl': '20s' } },
    };
    const events = observe(cluster, [])
      .seen('commit')
      .filter(({ resource }) => resource === 'events');
    const deleted = events.filter(({ type }) => type === 'deleted').length;
    expect(deleted / (events.length - deleted)).toBeCloseTo(1, 1);
  });
});

describe('partitions', () => {
  test('a server cut off from etcd catches up, unless what it missed was compacted', () => {
    const cut: Command = { type: 'partition', server: 0, seconds: 10 };
    const healed = observe(BUSY_PODS, [cut]);
    expect(healed.seen('cache')).toEqual([]);
    expect(healed.seen('final-state').every(isCaughtUp)).toBe(true);
    const compacted = observe(BUSY_PODS, [cut, wait(5), { type: 'compact', store: 'core' }]);
    expect(
      compacted
        .seen('cache')
        .filter(({ resource }) => resource === 'pods')
        .map(({ server, state }) => [server, state]),
    ).toEqual([
      [0, 'cold'],
      [0, 'warm'],
    ]);
    expect(compacted.seen('final-state').every(isCaughtUp)).toBe(true);
  });

  test('a client that is cut off loses its connection after 45 s, and no sooner', () => {
    const resets = (seconds: number) =>
      observe(BUSY_PODS, [{ type: 'partition', client: 'kubelet', seconds }])
        .seen('watch-end')
        .filter(({ how }) => how === 'reset');
    expect(resets(40)).toEqual([]);
    expect(new Set(resets(100).map(inSeconds))).toEqual(new Set([45]));
  });
});

test('two short partitions do not add up to a lost connection', () => {
  const cut: Command = { type: 'partition', client: 'kubelet', seconds: 20 };
  const ends = observe(BUSY_PODS, [cut, wait(30), cut]).seen('watch-end');
  expect(ends.filter(({ how }) => how === 'reset')).toEqual([]);
});

describe('the cache', () => {
  test('a watcher that reads too slowly is dropped without an error, and still ends up right', () => {
    const clients = [{ name: 'slow', watchEventsPerSecond: 50, informers: [{ resource: 'pods' }] }];
    const { seen } = observe({ clients }, [
      { type: 'write-burst', resource: 'pods', writes: 1500, seconds: 2 },
    ]);
    expect(seen('watch-end').filter(({ request }) => request.caller.client === 'slow')[0]).toMatchObject({
      how: 'closed',
      status: 0,
    });
    expect(seen('final-state').every(isCaughtUp)).toBe(true);
  });

  test('while conversion fails, a fill is tried again every second', () => {
    const resource = 'widgets.example.com';
    const { seen } = observe({ resources: { [resource]: { objects: 100, writesPerSecond: 1 } } }, [
      { type: 'failing-conversion', resource, seconds: 10.5 },
    ]);
    expect(seen('cache').filter(({ server, state }) => server === 0 && state === 'fill-failed')).toHaveLength(
      10,
    );
    expect(causes(seen('response'))).toContain('500 conversion');
  });

  test('a fill that outlasts the history of etcd never ends, unless objects are decoded concurrently', () => {
    const resource = 'widgets.example.com';
    const warms = (concurrent: boolean) => {
      const flags = {
        'etcd-compaction-interval': '5s',
        'feature-gates': `ConcurrentWatchObjectDecode=${concurrent}`,
      };
      const cluster = {
        apiServers: { flags },
        budgets: { convergeWithin: '1m' },
        resources: { [resource]: { objects: 1500, conversionTime: '10ms' } },
      };
      const { seen } = observe(cluster, [
        { type: 'reinitialize-cache', resource, servers: 0, extraFillSeconds: 0 },
      ]);
      return seen('cache').some(({ state }) => state === 'warm');
    };
    expect([warms(false), warms(true)]).toEqual([false, true]);
  });

  test('lists from etcd take memory, and enough of them kill a server', () => {
    const flood: Command = { type: 'list-flood', listsPerSecond: 50, seconds: 10 };
    const killed = (kubernetesVersion: string) =>
      observe(
        { kubernetesVersion, apiServers: { memory: '12Gi' }, resources: { pods: { objects: 20_000 } } },
        [flood],
      )
        .seen('server')
        .some(({ reason }) => reason === 'out-of-memory');
    expect([killed('1.30'), killed('1.37')]).toEqual([true, false]);
  });
});

describe('refusals', () => {
  test.each([
    ['deny', '403'],
    ['missing-resource', '404'],
  ] as const)('%s answers %s to one client while it lasts', (type, status) => {
    const { answers } = observe(poller({}), [{ type, client: 'poller', resource: 'pods', seconds: 10 }]);
    expect(causes(answers('poller').filter((answer) => inSeconds(answer) < 10))).toEqual(new Set([status]));
    expect(causes(answers('poller').filter((answer) => inSeconds(answer) > 11))).toEqual(new Set(['200']));
  });

  test('a write by a client that names no namespace still matches a rule for namespaces', () => {
    const [apiVersion, metadata] = ['flowcontrol.apiserver.k8s.io/v1', { name: 'closed' }];
    const limited = {
      nominalConcurrencyShares: 0,
      borrowingLimitPercent: 0,
      limitResponse: { type: 'Queue', queuing: {} },
    };
    const rule = {
      subjects: [{ kind: 'User', user: { name: 'writer' } }],
      resourceRules: [{ verbs: ['*'], apiGroups: ['*'], resources: ['*'], namespaces: ['*'] }],
    };
    const manifests = [
      { apiVersion, kind: 'PriorityLevelConfiguration', metadata, spec: { type: 'Limited', limited } },
      {
        apiVersion,
        kind: 'FlowSchema',
        metadata,
        spec: { priorityLevelConfiguration: metadata, rules: [rule] },
      },
    ];
    const outcomes = (resource: string) => {
      const clients = [{ name: 'writer', user: 'writer', writes: [{ resource, interval: '10s' }] }];
      return causes(observe({ manifests, clients }, []).answers('writer'));
    };
    expect([outcomes('pods'), outcomes('nodes')]).toEqual([new Set(['429 flow-control']), new Set(['200'])]);
  });

  test('a command that names what the cluster lacks does nothing', () => {
    const absent: Command[] = [
      restartOf({ servers: 7 }),
      { type: 'compact', store: 'events' },
      { type: 'restart-clients', client: 'nobody' },
      { type: 'delete', resource: 'widgets.example.com', objects: 1 },
    ];
    expect(observe({}, absent).all).toEqual(observe({}, []).all);
  });
});

describe('an aggregated server', () => {
  const resource = 'gadgets.example.com';
  const cluster = {
    ...poller({ resource }),
    resources: { [resource]: { objects: 50, servedBy: 'aggregated', writesPerSecond: 1 } },
  };

  test('keeps its objects out of the core store', () => {
    const { seen } = observe(cluster, []);
    const touched = [...seen('scan'), ...seen('commit')].filter(
      (observation) => observation.resource === resource,
    );
    expect(new Set(touched.map(({ store }) => store))).toEqual(new Set(['example.com']));
  });

  test('gives 503 while it is dead, or slower than its availability probe', () => {
    const refused = (command: Command) =>
      causes(observe(cluster, [command]).answers('poller')).has('503 backend-unavailable');
    expect(refused({ type: 'backend-outage', backend: 'example.com', seconds: 5 })).toBe(true);
    expect(refused({ type: 'slow-backend', backend: 'example.com', delaySeconds: 8, seconds: 60 })).toBe(
      true,
    );
    expect(refused({ type: 'slow-backend', backend: 'example.com', delaySeconds: 2, seconds: 60 })).toBe(
      false,
    );
  });

  test('fails its requests when flow control refuses its access reviews', () => {
    const metadata = { name: 'starved' };
    const apiVersion = 'flowcontrol.apiserver.k8s.io/v1';
    const limited = {
      nominalConcurrencyShares: 0,
      borrowingLimitPercent: 0,
      limitResponse: { type: 'Queue', queuing: {} },
    };
    const rule = {
      subjects: [{ kind: 'Group', group: { name: '*' } }],
      resourceRules: [
        { verbs: ['create'], apiGroups: ['authorization.k8s.io'], resources: ['*'], clusterScope: true },
      ],
    };
    const manifests = [
      { apiVersion, kind: 'PriorityLevelConfiguration', metadata, spec: { type: 'Limited', limited } },
      {
        apiVersion,
        kind: 'FlowSchema',
        metadata,
        spec: { matchingPrecedence: 50, priorityLevelConfiguration: metadata, rules: [rule] },
      },
    ];
    expect(causes(observe({ ...cluster, manifests }, []).answers('poller'))).toEqual(
      new Set(['500 authorization-failed']),
    );
  });
});
