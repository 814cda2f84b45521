import { expect, test } from 'vitest';
import {
  fault,
  HELD,
  judge,
  NOT_EXERCISED,
  outageOf,
  resource,
  restartOf,
  seen,
  verdict,
  violation,
  warming,
} from '../testing/history.ts';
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

test.each([
  [['pods'], '1 built-in cache still warming (pods)'],
  [['pods', 'nodes', 'secrets'], '3 built-in caches still warming (pods, nodes, secrets)'],
])('up to three cold caches are all named: %j', (names, words) => {
  const history = [
    resource('services'),
    names.map((name) => [resource(name), warming(0, 20, name, 1)]),
    ready(5, 1),
  ];
  expect(judge(property, history).violations).toEqual([
    violation(
      5,
      'kube-apiserver',
      [names.length, 0, 'cold caches'],
      `apiserver 1 turned ready at 5 s with ${words}, so the balancer sent it reads that it could not serve from memory`,
    ),
  ]);
});

test('only turning ready is judged', () => {
  const others = ['down', 'up', 'unready'].map((state) => ({ ...ready(5), state }));
  expect(verdict(property, [resource('pods'), warming(0, 20), others])).toBe('not-exercised');
  expect(judge(property, [ready(5)])).toMatchObject({
    reached: ['an apiserver turns ready'],
    budgetUsed: undefined,
  });
});

test('a restart is no excuse', () => {
  expect(verdict(property, [resource('pods'), fault(0, 4, restartOf(0)), warming(0, 20), ready(5)])).toBe(
    'violated',
  );
});
