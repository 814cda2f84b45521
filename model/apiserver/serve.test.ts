import { expect, test } from 'vitest';
import { labOf } from './testing/lab.ts';

test.each([
  ['deny', 403],
  ['missing-resource', 404],
] as const)('%s answers %d to every verb of one client, for one resource', (type, status) => {
  const lab = labOf();
  lab.impose({ type, client: 'alice', resource: 'pods', seconds: 5 });
  const alice = { resource: 'pods', user: 'alice' };
  expect([
    lab.ask(alice, 'watch').status,
    lab.ask(alice, 'update').status,
    lab.ask({ ...alice, resource: 'secrets' }, 'get').status,
    lab.ask({ ...alice, user: 'bob' }, 'get').status,
  ]).toEqual([status, status, 200, 200]);
  expect(lab.all('commit')).toEqual([]);
});

test('a request is authorized once, and not again after it has waited', () => {
  const lab = labOf();
  lab.outage(1);
  const request = lab.send('pods', 'get');
  lab.impose({ type: 'deny', client: 'admin', resource: 'pods', seconds: 5 });
  expect(lab.answer(request).status).toBe(200);
});
