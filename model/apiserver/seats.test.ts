import { describe, expect, test } from 'vitest';
import { SECOND } from '../kernel/units.ts';
import { restartOf } from '../testing/clusters.ts';
import { BACKEND, GADGETS, labOf, narrow, narrowLevel, START, took, type Lab } from './testing/lab.ts';

const waitsOf = (lab: Lab) => lab.all('seat-wait').map(({ outcome }) => outcome);

/** Alice's gets hold the three seats for as long as etcd is dead. */
function fullLab(outage = 60) {
  const lab = labOf({ manifests: narrowLevel() });
  lab.until(1);
  lab.outage(outage);
  return { lab, holders: [0, 1, 2].map(() => lab.send(narrow('alice'), 'get')) };
}

describe('a full level', () => {
  test('reports no wait for a request that dies in its queue with the server', () => {
    const { lab } = fullLab();
    // Otherwise the seats that the others free would start it.
    lab.level('narrow').limit = 0;
    const queued = lab.send(narrow('bob'), 'get');
    lab.inject(restartOf());
    expect(lab.answer(queued).cause).toBe('reset');
    expect(waitsOf(lab)).toEqual([]);
  });

  test('starts a waiting request when a seat is free, and reports only that wait', () => {
    const { lab, holders } = fullLab();
    const request = lab.send(narrow('bob'), 'get', { resourceVersion: 0 });
    lab.until(3);
    lab.hangUp(holders[0]);
    expect(lab.answer(request)).toMatchObject({ status: 200, at: 3 * SECOND + 1000 });
    lab.until(20);
    expect(lab.all('seat-wait')).toEqual([
      {
        kind: 'seat-wait',
        at: 3 * SECOND,
        request,
        server: 0,
        level: 'narrow',
        outcome: 'started',
        waited: 2 * SECOND,
        userSeats: 1,
        activeUsers: 2,
        limit: 3,
        nominal: 3,
        seatsInUse: 3,
        heldForCache: 0,
        heldForBackend: 0,
        heldForEvents: 0,
      },
    ]);
  });

  test('refuses a request that finds its queue full, after a round trip', () => {
    const { lab } = fullLab();
    for (const user of ['alice', 'bob']) lab.send(narrow(user), 'get');
    const answer = lab.ask(narrow('alice'), 'get');
    expect(answer).toMatchObject({ status: 429, cause: 'flow-control', retryAfter: 1 });
    expect(took(answer)).toBe(1000);
    expect(lab.all('seat-wait')).toMatchObject([
      { outcome: 'queue-full', waited: 0, userSeats: 5, activeUsers: 2 },
    ]);
  });

  test.each([
    ['get', 0, 15],
    ['get', 8, 2],
    ['watch', 100, 15],
    ['watch', 20, 15],
  ] as const)('lets a %s with a timeout of %d s wait for %d s', (verb, timeout, length) => {
    const { lab } = fullLab();
    const answer = lab.ask(narrow('bob'), verb, { timeout: timeout * SECOND });
    expect([answer.status, answer.cause, took(answer)]).toEqual([429, 'flow-control', length * SECOND]);
    expect(lab.all('seat-wait')).toMatchObject([{ outcome: 'time-out', waited: length * SECOND }]);
    expect(lab.level('narrow')).toMatchObject({ waiting: 0, seatsInUse: 3 });
  });

  test('a watch whose timeout comes first leaves the queue then', () => {
    const { lab } = fullLab();
    expect(lab.ask(narrow('bob'), 'watch', { timeout: 5 * SECOND })).toMatchObject({
      status: 503,
      at: 6 * SECOND,
    });
    expect(waitsOf(lab)).toEqual(['abandoned']);
  });

  test('a request that has started is not timed out of the queue', () => {
    const { lab, holders } = fullLab(20);
    const request = lab.send(narrow('bob'), 'get');
    lab.hangUp(holders[0]);
    expect(lab.answer(request).status).toBe(200);
  });

  test('stops counting a user whose requests have all left', () => {
    const { lab, holders } = fullLab();
    lab.hangUp(lab.send(narrow('bob'), 'get'));
    lab.hangUp(holders[0]);
    lab.send(narrow('carol'), 'get');
    lab.hangUp(lab.send(narrow('alice'), 'get'));
    expect(lab.all('seat-wait')).toMatchObject([
      { outcome: 'abandoned', userSeats: 1, activeUsers: 2 },
      { outcome: 'abandoned', userSeats: 3, activeUsers: 2 },
    ]);
  });

  test('takes back a seat that was granted in the instant in which its client left', () => {
    const { lab, holders } = fullLab();
    const [first, second] = ['bob', 'carol'].map((user) => lab.send(narrow(user), 'get'));
    for (const request of [holders[0], holders[1], first])
      lab.world.outbox.push({ kind: 'hang-up', request });
    lab.wait(0);
    expect(lab.level('narrow')).toMatchObject({ seatsInUse: 2, waiting: 0 });
    expect(lab.all('seat-wait')).toMatchObject([{ request: second, outcome: 'started' }]);
  });
});

describe('what seats are held for', () => {
  const heldNow = (lab: Lab) => {
    lab.hangUp(lab.send(narrow('bob'), 'get'));
    const { heldForCache, heldForBackend, heldForEvents } = lab.all('seat-wait').at(-1)!;
    return [heldForCache, heldForBackend, heldForEvents];
  };

  test('is counted for a cold cache, a backend and events, until each request ends', () => {
    const lab = labOf({ version: '1.30', apiServers: { cpu: 64 }, manifests: narrowLevel() });
    lab.outage(9);
    lab.chill('pods');
    const holders = ['pods', GADGETS, 'events'].map((resource) =>
      lab.send(narrow('alice', resource), 'list', { resourceVersion: START }),
    );
    expect(heldNow(lab)).toEqual([1, 1, 1]);
    const after = holders.map((holder) => {
      lab.hangUp(holder);
      lab.send(narrow('alice'), 'get');
      return heldNow(lab);
    });
    expect(after).toEqual([
      [0, 1, 1],
      [0, 0, 1],
      [0, 0, 0],
    ]);
  });

  test('leaves out the wait for a ready cache to be fresh', () => {
    const lab = labOf({ manifests: narrowLevel() });
    for (let sent = 0; sent < 3; sent++) lab.send(narrow('alice'), 'get', { resourceVersion: START + 9 });
    expect(heldNow(lab)).toEqual([0, 0, 0]);
  });

  test('counts a request once, though it is served again after its review', () => {
    const lab = labOf({ manifests: narrowLevel() });
    lab.inject({ type: 'slow-backend', backend: BACKEND, delaySeconds: 3, seconds: 9 });
    for (let sent = 0; sent < 3; sent++) lab.send(narrow('alice', GADGETS), 'get');
    lab.until(1);
    expect(heldNow(lab)).toEqual([0, 3, 0]);
  });
});

describe('the price of a request', () => {
  const RESOURCES = { pods: { objects: 300 }, [GADGETS]: { objects: 300, servedBy: 'aggregated' } };
  const token = {
    revision: START,
    offset: 0,
    keys: 300,
    view: { count: 300, digest: 0, deletes: 0, edits: 0 },
  };

  // Before 1.34 a seat is 100 objects, and each from etcd counts twice.
  test.each([
    ['from the cache', {}, { resourceVersion: 0 }, 3],
    ['exact', {}, { resourceVersion: START, match: 'Exact' }, 6],
    ['a page from etcd', {}, { resourceVersion: START, limit: 100 }, 2],
    ['a later page', {}, { limit: 100, continue: token }, 2],
    ['a page with a selector', { labelSelector: 'a=b' }, { resourceVersion: START, limit: 100 }, 4],
    ['one name', { fieldSelector: 'metadata.name=web' }, { resourceVersion: 0 }, 1],
    ['of an aggregated server', { resource: GADGETS }, {}, 1],
  ] as const)('a list of 300 objects, %s', (_, target, options, seats) => {
    const lab = labOf({ version: '1.33', resources: RESOURCES });
    lab.send({ resource: 'pods', user: 'alice', ...target }, 'list', options);
    expect(lab.level('global-default').seatsInUse).toBe(seats);
  });

  test('from 1.34 a seat is 100 kB, also of a streaming list', () => {
    const lab = labOf({ resources: { pods: { objects: 10, objectSize: 40_000 } } });
    lab.send({ resource: 'pods', user: 'alice' }, 'watch', {
      sendInitialEvents: true,
      match: 'NotOlderThan',
    });
    expect(lab.level('global-default').seatsInUse).toBe(4);
  });

  test.each(['pods', 'secrets'])(
    'a write to %s holds a seat for each ten watches, until 5 ms after it',
    (resource) => {
      const lab = labOf();
      for (let opened = 0; opened < 30; opened++) lab.send(resource, 'watch', { resourceVersion: START });
      lab.until(1);
      const request = lab.send({ resource, user: 'alice' }, 'update');
      while (lab.seen('response', request).length === 0) lab.wait(100);
      const { at } = lab.answer(request);
      lab.wait(at + 4999 - lab.world.now);
      expect(lab.level('global-default').seatsInUse).toBe(3);
      lab.wait(1);
      expect(lab.level('global-default').seatsInUse).toBe(0);
    },
  );
});

describe('classification', () => {
  const ALICE = { kind: 'User', user: { name: 'alice' } };
  test.each([
    [{ verbs: ['list'] }, 'list', 'pods', '', 1],
    [{ verbs: ['list'] }, 'get', 'pods', '', 0],
    [
      { apiGroups: ['coordination.k8s.io'], resources: ['leases'] },
      'get',
      'leases.coordination.k8s.io',
      '',
      1,
    ],
    [{ resources: ['pods/status'] }, 'patch', 'pods', 'status', 1],
    [{ resources: ['pods/status'] }, 'patch', 'pods', '', 0],
    [{ clusterScope: false }, 'get', 'pods', '', 1],
    [{ clusterScope: false }, 'list', 'pods', '', 0],
    [{ clusterScope: false }, 'watch', 'pods', '', 0],
    [{ clusterScope: false }, 'get', 'nodes', '', 0],
  ] as const)('a rule of %j and a %s of %s %s', (rule, verb, resource, subresource, seats) => {
    const lab = labOf({ manifests: narrowLevel(ALICE, rule) });
    lab.sendFrom({ user: 'alice', groups: [], resource, subresource }, verb);
    expect(lab.level('narrow').seatsInUse).toBe(seats);
  });

  test('goes by the namespace that a request names', () => {
    const lab = labOf({ manifests: narrowLevel(ALICE, { namespaces: ['a'], clusterScope: false }) });
    for (const namespace of ['a', 'b']) lab.send({ resource: 'pods', user: 'alice', namespace }, 'list');
    expect(lab.level('narrow').seatsInUse).toBe(1);
  });

  test('follows a caller from one verb to another and back', () => {
    const lab = labOf({ apiServers: { cpu: 64 }, manifests: narrowLevel(ALICE, { verbs: ['list'] }) });
    const seats = (['list', 'get', 'list', 'list', 'get'] as const).map((verb) => {
      lab.sendFrom({ id: 3, user: 'alice', groups: [] }, verb);
      return lab.level('narrow').seatsInUse;
    });
    expect(seats).toEqual([1, 1, 2, 3, 3]);
    expect(lab.level('global-default').seatsInUse).toBe(2);
  });
});

test('with flow control off, a full counter refuses at once, and watches pass it by', () => {
  const lab = labOf({ flags: { 'enable-priority-and-fairness': false, 'max-requests-inflight': 1 } });
  const alice = { resource: 'pods', user: 'alice' };
  lab.outage(5);
  lab.send(alice, 'get');
  expect(lab.ask(alice, 'get')).toMatchObject({ status: 429, retryAfter: 1 });
  expect(lab.all('seat-wait')).toMatchObject([{ level: 'read-only', outcome: 'concurrency-limit' }]);
  expect(lab.ask(alice, 'watch', { resourceVersion: START }).status).toBe(200);
});
