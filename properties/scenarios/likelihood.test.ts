import { expect, test } from 'vitest';
import { atMostUsual, likelihoodOf } from './likelihood.ts';

const restart = {
  type: 'restart-apiserver',
  servers: 'rolling',
  graceful: true,
  downSeconds: 10,
  extraFillSeconds: 0,
};
const rollout = { type: 'restart-clients', client: 'agent' };
const outage = { type: 'etcd-outage', store: 'core', mode: 'dead', seconds: 15 };
const wait = { type: 'wait', seconds: 120 };

test.each([
  ['nothing', [], 'routine'],
  ['one ordinary event, however long the waits', [wait, restart, wait], 'routine'],
  ['two ordinary events', [restart, rollout], 'unlucky'],
  ['one that is unusually strong', [{ ...restart, downSeconds: 11 }], 'unlucky'],
  ['a fault that needs bad luck', [outage], 'unlucky'],
  ['a long one of those', [{ ...outage, seconds: 16 }], 'extreme'],
  ['bad luck and an ordinary event', [outage, rollout], 'extreme'],
  ['three ordinary events', [restart, rollout, rollout], 'extreme'],
])('the likelihood of %s', (_, commands, likelihood) => {
  expect(likelihoodOf(commands)).toBe(likelihood);
});

test('a command is made usual by lowering only the amounts that are not', () => {
  expect(atMostUsual({ ...restart, downSeconds: 30 })).toEqual(restart);
  expect(atMostUsual(rollout)).toEqual(rollout);
});
