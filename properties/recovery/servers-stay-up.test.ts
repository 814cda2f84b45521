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
  view,
} from '../testing/history.ts';
import { serversStayUp as property } from './servers-stay-up.ts';

const down = (at: number, reason: 'out-of-memory' | 'liveness-probe' | 'restarted') =>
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

test('before any answer, many lists of the same objects outweigh as many of different ones', () => {
  const kubelets = range(9).map((id) =>
    request(1, caller(id, { client: 'kubelet', selection: 1 + id }), 'list'),
  );
  const agents = range(3).map((id) => request(1, caller(10 + id), 'list'));
  expect(offenders(judge(property, [kubelets, agents, down(2, 'out-of-memory')]))).toEqual(['agent']);
});

test('an outage of any checked store excuses the liveness probe, but never memory', () => {
  const outage = [resource('events', { store: 'events' }), fault(0, 30, outageOf('events'))];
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
