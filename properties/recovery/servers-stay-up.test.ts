import { expect, test } from 'vitest';
import {
  call,
  caller,
  fault,
  HELD,
  judge,
  NOT_EXERCISED,
  offenders,
  outageOf,
  range,
  request,
  resource,
  seen,
  verdict,
  view,
  violation,
} from '../testing/history.ts';
import { serversStayUp as property } from './servers-stay-up.ts';

const down = (at: number, reason: 'out-of-memory' | 'liveness-probe' | 'restarted' | 'startup-hook') =>
  seen('server', at, { server: 1, state: 'down', reason });

test('a kill for memory is blamed on the client that lists the most objects', () => {
  const kubelet = (id: number) => caller(id, { client: 'kubelet', selection: 1 });
  const agent = caller(9);
  const history = [
    call(0, kubelet(0), 'list', { status: 200, view: view(30) }),
    seen('initial-events', 0, { request: request(0, agent, 'watch'), revision: 1, view: view(9000) }),
    range(5).map((id) => request(1, kubelet(id), 'list')),
    range(2).map(() => request(1, agent, 'list')),
    down(2, 'out-of-memory'),
  ];
  expect(judge(property, history).violations).toMatchObject([
    {
      offender: 'agent',
      reason:
        'apiserver 1 was killed for running out of memory at 2 s, with 2 lists of pods by agent unanswered; load caused 1 kill, and may cause none',
    },
  ]);
});

test.each([
  [3, 100, 'agent'],
  [2, 100, 'kubelet'],
  [3, 125, 'kubelet'],
])(
  'after %d large lists, a kill at %d s with a small one in flight is blamed on the %s',
  (lists, at, offender) => {
    const kubelet = caller(1, { client: 'kubelet', selection: 1 });
    const history = [
      call(0, kubelet, 'list', { status: 200, items: 30, view: view(30) }),
      range(lists).map(() => call(1, caller(9), 'list', { status: 200, items: 9000, view: view(9000) })),
      request(at, kubelet, 'list'),
      down(at, 'out-of-memory'),
    ];
    expect(offenders(judge(property, history))).toEqual([offender]);
  },
);

test('before any answer, many lists of the same objects outweigh as many of different ones', () => {
  const kubelets = range(9).map((id) =>
    request(1, caller(id, { client: 'kubelet', selection: 1 + id }), 'list'),
  );
  const agents = range(3).map((id) => request(1, caller(10 + id), 'list'));
  expect(offenders(judge(property, [kubelets, agents, down(2, 'out-of-memory')]))).toEqual(['agent']);
});

test("an exit after a failed start is the apiserver's own, unless etcd was out at some time since the start", () => {
  const life = [seen('server', 100, { server: 1, state: 'up', reason: '' }), down(160, 'startup-hook')];
  expect(offenders(judge(property, [fault(0, 45, outageOf('core')), life]))).toEqual(['kube-apiserver']);
  expect(judge(property, [fault(95, 105, outageOf('core')), life])).toMatchObject(NOT_EXERCISED);
});

test('an outage of any checked store excuses the liveness probe, but never memory', () => {
  const outage = [resource('events', { store: 'events' }), fault(0, 45, outageOf('events'))];
  const probe = seen('probe-failed', 80, { server: 1, path: 'livez', stores: ['events'] });
  expect(judge(property, [outage, probe, down(90, 'liveness-probe')])).toMatchObject(NOT_EXERCISED);
  expect(offenders(judge(property, [outage, down(91, 'liveness-probe')]))).toEqual(['kube-apiserver']);
  expect(offenders(judge(property, [outage, down(10, 'out-of-memory')]))).toEqual(['kube-apiserver']);
  expect(judge(property, [probe])).toMatchObject(HELD);
});

test('holds when lists overlap and only a command stops a server', () => {
  const lists = range(2).map((id) => call(0, caller(id), 'list', { status: 200, took: 1 }));
  expect(judge(property, [lists, down(2, 'restarted')])).toMatchObject(HELD);
  expect(judge(property, [lists[0], call(0, caller(), 'get', { status: 200 })])).toMatchObject(NOT_EXERCISED);
});

test('kills are counted, and with no list in flight the server is the offender', () => {
  const answered = call(0, caller(), 'list', { status: 500 });
  expect(
    judge(property, [
      answered,
      request(1, caller(), 'get'),
      down(2, 'out-of-memory'),
      down(9, 'liveness-probe'),
    ]).violations,
  ).toEqual([
    violation(
      9,
      'kube-apiserver',
      [2, 0, 'kills'],
      'apiserver 1 was killed by its liveness probe at 9 s; load caused 2 kills, and may cause none',
    ),
  ]);
});

test('only going down is a kill', () => {
  expect(verdict(property, [{ ...down(2, 'out-of-memory'), state: 'up' }])).toBe('not-exercised');
});

test('lists exercise it only when they overlap', () => {
  const second = (at) =>
    judge(
      property,
      [0, at].map((sent) => call(sent, caller(), 'list', { status: 200, took: 1 })),
    ).reached;
  expect([second(0.5), second(2)]).toEqual([['several lists are in flight at once'], []]);
});

test('a failed liveness probe exercises it, and a failed readiness probe does not', () => {
  const reached = (path) =>
    judge(property, [seen('probe-failed', 1, { server: 1, path, stores: ['core'] })]).reached;
  expect([reached('livez'), reached('readyz')]).toEqual([['a liveness probe fails under load'], []]);
});

const asks = (client, selection, name = 'pods') => caller(0, { client, selection, resource: name });
const answered = (by, objects) => call(0, by, 'list', { status: 200, view: view(objects) });
const pending = (...callers) => callers.map((by) => request(1, by, 'list'));
const blamed = (...history) => offenders(judge(property, [history, down(2, 'out-of-memory')]));

test('earlier answers tell the size of each selection', () => {
  const [small, large] = [asks('small', 0), asks('large', 1)];
  const sizes = [answered(large, 100), answered(small, 30)];
  expect(blamed(sizes, pending(small, small, small, large))).toEqual(['large']);
  expect(blamed(sizes, pending(large, small, small, small, small))).toEqual(['small']);
});

test("unknown selections divide their resource's largest known list among them", () => {
  const known = (objects) => [
    answered(asks('a', 0), 100),
    answered(asks('a', 1), 1),
    answered(asks('known', 2, 'nodes'), objects),
  ];
  const lists = pending(asks('known', 2, 'nodes'), asks('new', 3), asks('new', 4));
  expect([blamed(known(99), lists), blamed(known(101), lists)]).toEqual([['new'], ['known']]);
});

test("a client's lists of different resources are weighed apart", () => {
  const lists = pending(asks('a', 0), asks('a', 1, 'nodes'), asks('a', 1, 'nodes'));
  expect(judge(property, [lists, down(2, 'out-of-memory')]).violations[0].reason).toContain(
    'with 2 lists of nodes by a',
  );
});
