import { expect, test } from 'vitest';
import { fault, HELD, judge, NOT_EXERCISED, outageOf, resource, seen, warming } from '../testing/history.ts';
import { readyMeansWarm as property } from './ready-means-warm.ts';

const ready = (at: number, server = 0) => seen('server', at, { server, state: 'ready', reason: '' });

test('a server that is ready before its caches is a violation', () => {
  const names = ['pods', 'nodes', 'services', 'secrets'];
  const history = [names.map((name) => [resource(name), warming(0, 20, name)]), ready(5)];
  expect(judge(property, history).violations[0].reason).toContain(
    'ready at 5 s with 4 built-in caches still warming (pods, nodes, services and others)',
  );
});

test('holds once they are warm, and for caches of CRDs or of another server', () => {
  const caches = [
    resource('pods'),
    resource('a.b.io', { servedBy: 'crd' }),
    warming(0, 20),
    warming(0, 50, 'a.b.io'),
  ];
  expect(judge(property, [caches, ready(20), ready(5, 1)])).toMatchObject(HELD);
  expect(judge(property, caches)).toMatchObject(NOT_EXERCISED);
});

test('turning ready after an etcd outage is excused', () => {
  expect(
    judge(property, [resource('pods'), fault(0, 4, outageOf('core')), warming(0, 20), ready(5)]),
  ).toMatchObject(NOT_EXERCISED);
});
