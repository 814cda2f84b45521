import { describe, expect, test } from 'vitest';
import { SECOND } from '../kernel/units.ts';
import { NONE } from '../protocol.ts';
import { observe, restartOf, smallSetup } from '../testing/clusters.ts';
import { deadlineOf } from './deadlines.ts';
import { BACKEND, GADGETS, Lab, labOf, quietSetup, START, took } from './testing/lab.ts';
import { SERVER_COST } from './costs.ts';
import { workOf } from './testing/work.ts';

const serverOf = (lab: Lab, from: object) => lab.answer(lab.sendFrom(from)).server;
const serversOf = (lab: Lab, processes: number[]) => processes.map((process) => serverOf(lab, { process }));

describe('the balancer', () => {
  test('places each process on the next server, where it stays', () => {
    expect(serversOf(labOf({ servers: 3 }), [5, 2, 5, 0, 1, 2])).toEqual([0, 1, 0, 2, 0, 1]);
  });

  test('passes over a server that is not ready, which keeps the connections that it has', () => {
    const lab = labOf({ servers: 2 });
    serversOf(lab, [0, 1]);
    lab.inject({ type: 'partition', server: 0, seconds: 5 });
    lab.until(3);
    expect(serversOf(lab, [2, 3, 0])).toEqual([1, 1, 0]);
  });

  test('moves only the processes of a server that has stopped', () => {
    const lab = labOf({ servers: 3 });
    serversOf(lab, [0, 1, 2]);
    lab.inject(restartOf({ servers: 0 }));
    expect(serversOf(lab, [2, 1, 0])).toEqual([2, 1, 1]);
  });

  test('refuses a connection after a round trip when no server is ready', () => {
    const lab = labOf({ servers: 2 });
    lab.inject(restartOf());
    expect(lab.answer(lab.sendFrom({}))).toMatchObject({
      status: 0,
      cause: 'refused',
      server: NONE,
      at: 1000,
    });
  });

  test.each(['workload', 'event-recorder', 'outsider'])(
    'spreads the requests of %s over the servers',
    (client) => {
      const clients = smallSetup().clients.filter(({ name }) => name === client);
      const lab = new Lab({ ...quietSetup({ servers: 3 }), clients });
      expect([0, 1, 2].map(() => serverOf(lab, { client }))).toEqual([0, 1, 2]);
      expect([0, 1].map(() => serverOf(lab, { client: 'other' }))).toEqual([0, 0]);
    },
  );

  test('a new connection costs the server a handshake', () => {
    const lab = labOf({ apiServers: { cpu: 1 } });
    const refusal = () => took(lab.answer(lab.sendFrom({}, 'list', { match: 'Exact' })));
    expect([refusal(), refusal()]).toEqual([workOf(SERVER_COST.handshake, 1) + 1000, 1000]);
  });
});

describe('deadlines', () => {
  test.each([
    ['get', '60s', 0, 504, 'deadline', 60],
    ['list', '20s', 0, 504, 'deadline', 20],
    ['update', '60s', 0, 504, 'deadline', 34],
    ['update', '20s', 0, 504, 'deadline', 20],
    ['get', '60s', 10, 0, 'client-timeout', 10],
    ['get', '20s', 30, 504, 'deadline', 20],
    ['watch', '20s', 30, 503, 'deadline', 30],
  ] as const)(
    'any %s that hangs, with a request timeout of %s and its own of %d s, ends as %d %s after %d s',
    (verb, requestTimeout, timeout, status, cause, length) => {
      const lab = labOf({ flags: { 'request-timeout': requestTimeout } });
      lab.until(1);
      lab.outage(70);
      const answer = lab.ask('secrets', verb, { timeout: timeout * SECOND });
      expect(answer).toMatchObject({ status, cause, server: 0 });
      expect(took(answer)).toBe(length * SECOND);
      lab.until(72);
      expect(lab.all('response')).toHaveLength(1);
    },
  );

  test.each([
    ['a write', GADGETS, 'update'],
    ['a get', GADGETS, 'get'],
    ['a long list', GADGETS, 'list'],
  ] as const)('%s that is being worked on times out too, and is never applied', (_, resource, verb) => {
    const lab = labOf({ resources: { [GADGETS]: { servedBy: 'aggregated', objects: 10_000 } } });
    lab.inject({ type: 'slow-backend', backend: BACKEND, delaySeconds: 3, seconds: 10 });
    expect(lab.ask(resource, verb, { timeout: SECOND })).toMatchObject({
      cause: 'client-timeout',
      at: SECOND,
    });
    lab.until(5);
    expect(lab.all('commit')).toEqual([]);
  });

  test('a watch with no timeout lasts between the minimum request timeout and twice that', () => {
    const lab = labOf({ flags: { 'min-request-timeout': 100 } });
    const watch = lab.watch('pods');
    lab.until(50);
    const ends = Array.from({ length: 200 }, () => deadlineOf(lab.world, lab.server, watch) / SECOND - 50);
    expect([Math.min(...ends), Math.max(...ends)]).toEqual([
      expect.closeTo(102.5, -0.7),
      expect.closeTo(197.5, -0.7),
    ]);
  });

  test('a watch that had to wait is closed cleanly at its timeout', () => {
    const lab = labOf();
    lab.outage(1);
    lab.watch('secrets', { timeout: 5 * SECOND });
    lab.until(6);
    expect(lab.all('response')).toMatchObject([{ status: 200 }]);
    expect(lab.all('watch-end')).toMatchObject([{ how: 'closed', at: 5 * SECOND }]);
  });
});

describe('a client that is cut off', () => {
  const cutLab = (seconds: number) => {
    const lab = labOf({ servers: 2 });
    serverOf(lab, {});
    lab.until(1);
    lab.impose({ type: 'partition', client: 'admin', seconds });
    return lab;
  };

  test('has its request served when the network is back, while others are served at once', () => {
    const lab = cutLab(10);
    const request = lab.sendFrom({}, 'get', { resourceVersion: 0 });
    expect(took(lab.answer(lab.sendFrom({ client: 'other' }, 'get', { resourceVersion: 0 })))).toBe(1000);
    expect(lab.answer(request)).toMatchObject({ status: 200, at: 11 * SECOND + 1000 });
  });

  test('gives up at its own timeout, and keeps its connection', () => {
    const lab = cutLab(50);
    const answer = lab.answer(lab.sendFrom({}, 'get', { timeout: 10 * SECOND }));
    expect(answer).toMatchObject({ status: 0, cause: 'client-timeout', server: NONE, at: 11 * SECOND });
    lab.until(52);
    expect(serverOf(lab, {})).toBe(0);
  });

  test('or notices the dead connection after 45 s, and makes a new one', () => {
    const lab = cutLab(50);
    expect(lab.answer(lab.sendFrom({}))).toMatchObject({ status: 0, cause: 'reset', at: 46 * SECOND });
    lab.until(52);
    expect(serverOf(lab, {})).toBe(1);
  });

  test("has the server's whole timeout from when its request arrives", () => {
    const lab = cutLab(10);
    const request = lab.sendFrom({});
    lab.outage(75);
    expect(lab.answer(request)).toMatchObject({ status: 504, at: (11 + 60) * SECOND });
  });

  test('is sent the events that it missed when the network is back', () => {
    const lab = labOf();
    const watch = lab.watch('pods');
    lab.until(1);
    lab.impose({ type: 'partition', client: 'admin', seconds: 2 });
    lab.impose({ type: 'partition', client: 'admin', seconds: 4 });
    for (const object of [1, 2]) lab.write('pods', object);
    lab.until(60);
    expect(lab.seen('watch-event', watch)).toMatchObject([
      { at: 5 * SECOND, change: { object: 1 } },
      { at: 5 * SECOND, change: { object: 2 } },
    ]);
    expect(lab.all('watch-end')).toEqual([]);
  });

  test('does not finish reading an event meanwhile', () => {
    const lab = labOf({ clients: [{ name: 'admin', watchEventsPerSecond: 1 }] });
    lab.watch('pods');
    lab.until(1);
    lab.write('pods', 1);
    lab.inject({ type: 'partition', client: 'admin', seconds: 4 });
    lab.until(9);
    expect(lab.all('watch-event')).toMatchObject([{ at: 6 * SECOND }]);
  });
});

describe('a client that hangs up', () => {
  test('ends its request, gives back its seat, and loses its connection', () => {
    const lab = labOf({ servers: 2 });
    const request = lab.sendFrom({ user: 'alice', groups: [] }, 'update');
    lab.hangUp(request);
    expect(lab.level('global-default').seatsInUse).toBe(0);
    lab.until(1);
    expect(lab.all('response')).toMatchObject([{ status: 0, cause: 'hung-up', server: 0, at: 0 }]);
    expect(serverOf(lab, {})).toBe(1);
  });

  test('ends its watch, even if it has sent another request since', () => {
    const lab = labOf();
    const watch = lab.answer(lab.sendFrom({ id: 7 }, 'watch', { resourceVersion: START })).request;
    const other = lab.sendFrom({ id: 7 });
    lab.hangUp(watch);
    expect(lab.all('watch-end')).toMatchObject([{ request: watch, how: 'hung-up' }]);
    expect(lab.answer(other).status).toBe(200);
  });

  test('changes nothing once it has been answered', () => {
    const lab = labOf({ servers: 2 });
    lab.hangUp(lab.answer(lab.sendFrom({})).request);
    expect(lab.all('response')).toHaveLength(1);
    expect(serverOf(lab, {})).toBe(0);
  });
});

test.each([
  [true, 'reset', 1],
  [false, 'closed', 0],
])('a watch dropped with reset %s is %s, and its process is then on server %d', (reset, how, server) => {
  const lab = labOf({ servers: 2 });
  lab.answer(lab.sendFrom({}, 'watch'));
  lab.inject({ type: 'drop-watches', reset });
  expect(lab.all('watch-end')).toMatchObject([{ how }]);
  expect(serverOf(lab, {})).toBe(server);
});

describe('a watch that is waiting for a cold cache when its client is cut off', () => {
  const cutFor = (seconds: number) => {
    const lab = labOf({ version: '1.30' });
    lab.chill('pods', 4);
    const watch = lab.sendFrom({}, 'watch', { resourceVersion: 0 });
    lab.impose({ type: 'partition', client: 'admin', seconds });
    const { status, cause, at } = lab.answer(watch);
    return { status, cause, second: Math.floor(at / SECOND) };
  };

  test('opens only when the partition ends', () => {
    expect(cutFor(20)).toEqual({ status: 200, cause: '', second: 20 });
  });

  test('is reset if that takes 45 s more', () => {
    expect(cutFor(90)).toEqual({ status: 0, cause: 'reset', second: 5 + 45 });
  });
});

test('a watch whose client is cut off while etcd reads for it costs one scan', () => {
  const lab = labOf();
  const watch = lab.sendFrom({ resource: 'secrets' }, 'watch');
  lab.impose({ type: 'partition', client: 'admin', seconds: 10 });
  expect(lab.answer(watch)).toMatchObject({ status: 200, at: 10 * SECOND });
  expect(lab.seen('scan', watch)).toHaveLength(1);
});

test('a client that is cut off hears of an expired version only when the partition ends', () => {
  const lab = labOf();
  const watch = lab.sendFrom({}, 'watch', { resourceVersion: START - 1 });
  lab.impose({ type: 'partition', client: 'admin', seconds: 30 });
  lab.until(31);
  expect(lab.seen('watch-end', watch)).toMatchObject([{ status: 410, at: 30 * SECOND }]);
});

describe('a client that bypasses the balancer', () => {
  const answerOfUnready = (apiServers: object, client: string) => {
    const { bypassBalancer } = smallSetup({ apiServers });
    const lab = new Lab({ ...quietSetup({ version: '1.37' }), bypassBalancer }).restartSlowly({ pods: 30 });
    lab.until(10);
    return lab.answer(lab.sendFrom({ client })).status;
  };

  test.each([
    [{}, 'kube-controller-manager', 200],
    [{}, 'kube-scheduler', 200],
    [{}, 'kubelet', 0],
    [{ count: 1 }, 'kubelet', 200],
    [{ count: 1, bypassBalancer: [] }, 'kube-scheduler', 0],
    [{ bypassBalancer: ['kubelet'] }, 'kubelet', 200],
  ])('with %j, %s gets %d from a server that is not ready', (apiServers, client, status) => {
    expect(answerOfUnready(apiServers, client)).toBe(status);
  });

  test.each([
    ['4s', { status: 200, server: 0 }],
    ['20s', { cause: 'reset', at: 11 * SECOND }],
  ])('waits for a server that takes %s to start, for at most 10 s', (startupTime, answer) => {
    const lab = labOf({ apiServers: { startupTime } }).restartSlowly();
    lab.until(1);
    expect(lab.answer(lab.sendFrom({ client: 'kube-scheduler' }))).toMatchObject(answer);
  });

  test('has no other server than its own', () => {
    const lab = labOf({ servers: 2 }).restartSlowly();
    const from = (replica: number) => lab.sendFrom({ client: 'kube-scheduler', replica, process: replica });
    expect([0, 1, 2].map((replica) => lab.answer(from(replica)).status)).toEqual([0, 200, 0]);
  });

  test('a controller manager that keeps its lease marks the nodes that the balancer keeps out', () => {
    const resources = { pods: { objects: 100, objectSize: 800_000 } };
    const lostWith = (apiServers: object) =>
      observe({ apiServers, resources }, [restartOf({ extraFillSeconds: 70, bySize: true })]).seen(
        'node-lost',
      );
    expect([lostWith({}).length > 0, lostWith({ bypassBalancer: [] }).length]).toEqual([true, 0]);
  });
});
